"""Earlier work in a project, and what a later conversation is told of it."""

import json
import subprocess
import uuid

import pytest

from afterword import Moment


def edit(file):
    return "Edit", {"file_path": str(file)}, "ok", False


def ran(command, output="ok", failed=False):
    return "Bash", {"command": command}, output, failed


class Work:
    def __init__(self, user, memory):
        self.user, self.memory, self.folder = user, memory, user.folder

    def talk(self, *steps, day=1, branch="main", cwd=None, session=None, change=None, **fields):
        """A conversation on a day of June. Texts are by turns the person's and the agent's. Returns its id."""
        session, turns, role = session or str(uuid.uuid4()), [], "user"
        for step in steps:
            turns.append((role, step) if isinstance(step, str) else step)
            role = "user" if turns[-1][0] == "assistant" else "assistant"
        path = self.user.talk(*turns, session=session, cwd=cwd, day=f"2026-06-{day:02}")
        records = [json.loads(line) | {"gitBranch": branch} | fields for line in path.read_text().splitlines()]
        if change:
            change(records)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        self.memory.ingest(path)
        return session

    def other_work(self):
        """So that the right conversation is neither the only one nor the last."""
        for day, subject in enumerate(("logo on the login page", "typo in the changelog", "colour of the footer"), 10):
            self.talk(f"Fix the {subject}.", edit(self.folder / "site.html"), f"The {subject} is fixed.", day=day)

    def told(self, kind, *, cwd=None, session=None, **fields):
        where = {"conversation": session or str(uuid.uuid4()), "folder": str(cwd or self.folder)}
        return self.memory.respond(Moment(kind=kind, host="claude", **where, **fields)).context

    def texts(self, **where):
        return [found.text for found in self.memory.memories(**where)]

    def git(self, *arguments, day=None, cwd=None):
        dates = {f"GIT_{whose}_DATE": f"2026-06-{day:02}T09:00:05Z" for whose in ("AUTHOR", "COMMITTER")} if day else {}
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, arguments)]
        options = {"cwd": cwd or self.folder, "env": self.user.env | dates, "capture_output": True, "text": True}
        return subprocess.run(command, check=True, **options).stdout.strip()

    def commit(self, message, *files, day=1):
        """Returns the short hash."""
        for file in files:
            (self.folder / file).write_text(f"{uuid.uuid4()}\n")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, day=day)
        return self.git("rev-parse", "--short", "HEAD")

    def commit_in_talk(self, subject, file, *, day, branch="main"):
        """A conversation that edits a file and commits it. Returns its id and the commit's."""
        name = self.commit(subject, file, day=day)
        made = ran(f"git commit -am '{subject}'", f"[{branch} {name}] {subject}\n 1 file changed")
        steps = (
            f"Please do this: {subject}.",
            edit(self.folder / file),
            made,
            f"{subject}: that is in place in {file}.",
        )
        return self.talk(*steps, day=day, branch=branch), name


@pytest.fixture
def work(user, plain):
    user.git("-C", user.folder, "symbolic-ref", "HEAD", "refs/heads/main")
    return Work(user, plain)
