"""From a commit, a file or a line to the conversations behind it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from afterword.errors import BadInput
from afterword.home import Home
from afterword.ingest import digests, git
from afterword.ingest.git import Commit
from afterword.projects import Project
from afterword.records import GIT, Conversation
from afterword.store import archive
from afterword.store import digests as stored
from afterword.store.digests import FULL, Clue
from afterword.text.references import SHORT_HASH, tickets_in

_MOST = 10
# Work is often committed by hand, some time after the conversation that did it.
_COMMITTED_WITHIN = timedelta(days=3)


@dataclass(frozen=True, slots=True, kw_only=True)
class Blamed:
    conversation: str
    commit: str | None
    title: str
    time: datetime | None
    reason: str
    explanation: str  # what it said of that file, or else what came of it


class _Search:
    def __init__(self, home: Home, project: Project) -> None:
        self._db, self._project = home.db, project

    def _led_to(self, clue: Clue) -> list[Conversation]:
        """Latest first. Only those that changed a file count for it."""
        numbers = [
            number for number, weight in stored.led_to(self._db, self._project.key, clue).items() if weight == FULL
        ]
        found = [one for one in archive.conversations_by_number(self._db, numbers) if one.host != GIT]
        return sorted(found, key=lambda one: str(one.updated or ""), reverse=True)

    def by_hash(self, name: str) -> Iterator[tuple[Conversation, str | None, str]]:
        yield from ((one, name, "made this commit") for one in self._led_to(("commit", name[:SHORT_HASH])))

    def by_commit(self, commit: Commit) -> Iterator[tuple[Conversation, str | None, str]]:
        yield from self.by_hash(commit.hash)
        subjects = [
            re.sub(r" \(#\d+\)$", "", commit.subject),
            *re.findall(r"^\* (.+)", commit.message, re.MULTILINE)[:20],
        ]
        for one in (one for subject in subjects for one in self._led_to(("subject", subject))):
            if one.spans(commit.time) or len(commit.subject) >= 25 or len(subjects) > 1:
                yield one, commit.hash, "made this commit before it was rebased or squashed"
        for ticket in tickets_in(commit.subject)[:2]:
            yield from ((one, commit.hash, f"worked on {ticket}") for one in self._led_to(("ticket", ticket))[:3])
        editors = [one for file in commit.files[:20] for one in self._led_to(("file", file))]
        begun = [one for one in editors if one.started and one.started <= commit.time]
        before = [one for one in begun if one.updated and commit.time <= one.updated + _COMMITTED_WITHIN]
        for one in sorted(dict.fromkeys(before), key=lambda one: (before.count(one), str(one.updated)), reverse=True)[
            :3
        ]:
            yield one, commit.hash, "edited its files shortly before"

    def by_file(self, file: str) -> Iterator[tuple[Conversation, str | None, str]]:
        yield from ((one, None, "says why this file is as it is") for one in self._led_to(("explains", file)))
        yield from ((one, None, "edited this file") for one in self._led_to(("file", file)))


def blame(home: Home, project: Project, given: str, folder: str) -> list[Blamed]:
    """Likeliest first."""
    digests.refresh(home)
    search, root = _Search(home, project), project.root or Path("/")
    path, line = (found[1], found[2]) if (found := re.fullmatch(r"(.+):(\d{1,9})", given)) else (given, "")
    file = project.relative(path, folder if Path(folder, path).exists() else None)
    if Path(root, file).is_dir():
        raise BadInput(f"{path} is a folder. Give a file, or use `afterword conversations --file {path}`.")
    about_file = [*search.by_file(file)]
    if Path(root, file).is_file() or about_file:
        commits = _commit_of_line(root, file, int(line)) if line else []
        leads = [*(lead for commit in commits for lead in search.by_commit(commit)), *about_file]
        leads += [
            lead for commit in (git.log(root, 5, "--", file) if not leads else []) for lead in search.by_commit(commit)
        ]
    elif commits := [] if given.startswith("-") else git.log(root, 1, "--no-walk", f"{given}^{{commit}}", "--"):
        leads = [*search.by_commit(commits[0])]
    elif not (leads := [*search.by_hash(given.lower())] if re.fullmatch(r"[0-9a-fA-F]{7,40}", given) else []):
        raise BadInput(f"{given!r} is neither a commit nor a file of {project.name}.{_nearest(root, path, file)}")
    first = {one.number: (one, commit, reason) for one, commit, reason in reversed(leads)}
    return [_blamed(home, *first[number], file) for number in dict.fromkeys(one.number for one, _, _ in leads)][:_MOST]


def _commit_of_line(root: Path, file: str, line: int) -> list[Commit]:
    """Nothing for a line that is not committed yet."""
    lines = len((root / file).read_bytes().splitlines()) if (root / file).is_file() else line
    if not 1 <= line <= lines:
        raise BadInput(f"{file} has lines 1 to {lines:,}, and no line {line:,}.")
    name = git.ask(root, "blame", "--porcelain", "--no-textconv", "-w", f"-L{line},{line}", "--", file).partition(" ")[
        0
    ]
    return git.log(root, 1, "--no-walk", name, "--") if name.strip("0") else []


def _blamed(home: Home, conversation: Conversation, commit: str | None, reason: str, file: str) -> Blamed:
    digest = digests.of(home.db, conversation)
    said = [point.text for point in digest.points if file in point.files and not point.taken_back]
    made = next((one.hash for one in reversed(digest.commits) if one.hash), None)
    return Blamed(
        conversation=conversation.id,
        commit=commit or made,
        title=digest.title,
        time=conversation.updated,
        reason=reason,
        explanation=said[-1] if said else digest.outcome,
    )


def _nearest(root: Path, typed: str, file: str) -> str:
    if re.fullmatch(r"[0-9a-f]{4,40}", typed):
        known = git.ask(root, "log", "--all", "--max-count=2000", "--format=%H").split()
        near = [name[:10] for name in known if name.startswith(typed)][:5]
        near = (
            near
            or [name[:10] for name in known if difflib.SequenceMatcher(None, typed, name[: len(typed)]).ratio() >= 0.7][
                :3
            ]
        )
    else:
        known = git.ask(root, "ls-files").splitlines()[:20_000]
        near = [name for name in known if Path(name).name == Path(file).name][:3] or difflib.get_close_matches(
            file, known
        )
    return f" Nearest: {', '.join(near)}." if near else " Give a commit's hash, FILE or FILE:LINE."
