"""A repository's history as a source: the commits that give a reason, and what became of each conversation's work."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from afterword import projects
from afterword.english.conclusions import kinds_of
from afterword.home import Home
from afterword.hosts.entries import Called, Entry, Said, Thread
from afterword.ingest import digests, git
from afterword.ingest.archiver import Archiver
from afterword.ingest.commits import commit_text, message_in
from afterword.ingest.fates import Fates
from afterword.ingest.git import Commit
from afterword.projects import Project
from afterword.records import COMMIT, GIT
from afterword.store import archive
from afterword.store import digests as stored
from afterword.store.database import hash64
from afterword.text.references import SHORT_HASH

MOST_COMMITS = 1000
_MOST_FILES = 20
_MOST_JUDGED = 2000
_BATCH = 50


def read(home: Home, project: Project) -> int:
    """Returns how many commits were new. With no git, or no commit, there is nothing to do."""
    db, root, capture = home.db, project.root, home.settings.capture
    if root is None or not capture.enabled or projects.is_excluded(capture.exclude, project, str(root)):
        return 0
    head = git.ask(root, "rev-parse", "--verify", "--quiet", "HEAD").strip() if (root / ".git").exists() else ""
    if not head:
        return 0
    trunk, tips = _trunk(root)
    digests.refresh(home)
    # Conversations count too, since a new one may have a fate already.
    stamp = (f"git read {hash64(str(root))}", f"{head} {tips} {archive.count_conversations(db, project.key)}")
    if db.meta(stamp[0]) == stamp[1]:
        return 0
    on_trunk = git.log(root, MOST_COMMITS, *tips, "--") if tips else []
    own = git.log(root, MOST_COMMITS, head, *(f"^{tip}" for tip in tips), "--")
    new = [one for one in (*own, *on_trunk) if _gives_a_reason(one) and not _is_known(home, project, one)][::-1]
    archiver = Archiver(home, project)
    for start in range(0, len(new), _BATCH):
        with archiver.writing([entry for one in new[start : start + _BATCH] for entry in _entries(one, root)]):
            pass
    digests.refresh(home)
    fates = Fates(trunk, on_trunk, own, is_whole=len(on_trunk) < MOST_COMMITS and not (root / ".git/shallow").exists())
    judged = ((one, stored.latest(db, one.number)) for one in archive.conversations(db, project.key, _MOST_JUDGED))
    found = {one.number: fates.of(one, digest) for one, digest in judged if digest}
    with db.write():
        stored.set_fates(db, found)
        db.set_meta(*stamp)
    return archiver.turns


def _trunk(root: Path) -> tuple[str, list[str]]:
    """Its name, and its local and remote tips: work is merged once it is in either."""
    default = git.ask(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD").strip().partition("/")[2]
    for name in filter(None, (default, "main", "master", "trunk", "develop")):
        refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        if tips := git.ask(root, "for-each-ref", "--format=%(objectname)", *refs).split():
            return name, tips
    return "", []


def _gives_a_reason(commit: Commit) -> bool:
    """A paragraph of explanation counts in any language. A list of what changed does not."""
    if not commit.files or "[bot]" in commit.author:
        return False
    message = message_in(commit_text("", commit.message))
    lines = [line for line in message.body.splitlines() if not line.startswith("This reverts commit")]
    explained = sum(len(line) for line in lines if not re.match(r"\s|[-*+#] |\d+\. ", line))
    subject = re.sub(r"^\S+: ", "", message.subject)
    return explained >= 60 or bool(kinds_of(" ".join(lines).strip())) or "finding" in kinds_of(subject)


def _is_known(home: Home, project: Project, commit: Commit) -> bool:
    """A conversation that made it says more. A rebase changes the hash and keeps the subject."""
    if stored.led_to(home.db, project.key, ("commit", commit.hash[:SHORT_HASH]), 1):
        return True
    same = archive.conversations_by_number(
        home.db, [*stored.led_to(home.db, project.key, ("subject", commit.subject), 20)]
    )
    return any(one.spans(commit.time) for one in same)


def _entries(commit: Commit, root: Path) -> Iterator[Entry]:
    thread = Thread(GIT, commit.hash, agent=COMMIT)
    text = commit_text(commit.hash[:10], commit.message)
    yield Said(thread, commit.hash, COMMIT, text, commit.time, str(root), id_is_global=True)
    for file in commit.files[:_MOST_FILES]:
        yield Called(thread, f"{commit.hash} {file}", COMMIT, "", file, changes_file=True, time=commit.time)
