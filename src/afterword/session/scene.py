"""A moment together with where it happens, and what must be written down because of it."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

import msgspec

from afterword import projects
from afterword.errors import AfterwordError
from afterword.files import write_atomically
from afterword.home import Home
from afterword.hosts.moment import Moment
from afterword.memory import staleness
from afterword.projects import Project
from afterword.records import Memory, new_id
from afterword.search import rules
from afterword.store import archive, attempts, injections, jobs, transcripts, usage
from afterword.store.attempts import Attempt
from afterword.store.injections import Logged

MENTION_WINDOW = timedelta(minutes=10)
_PATIENCE = 0.1
_MOST_SPOOLED = 2000


@dataclass
class Notes:
    """All that one hook writes. It is plain data, so that it can wait in the spool while the store is locked."""

    time: datetime
    conversation: str
    project: str
    folder: str | None = None  # set to register the project and the session
    source: str = ""
    ended: bool = False
    mute: bool = False
    transcript: str | None = None
    jobs: list[tuple[str, str]] = field(default_factory=list)
    logged: list[Logged] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    mentions: dict[str, int] = field(default_factory=dict)
    fired: list[str] = field(default_factory=list)
    attempt: Attempt | None = None

    def apply(self, home: Home) -> None:
        db = home.db
        if self.folder:
            projects.of_folder(db, Path(self.folder), register=True)
            injections.open_session(db, self.conversation, self.project, self.source)
        if self.ended:
            injections.close_session(db, self.conversation, self.time)
        if self.mute:
            archive.mute(db, self.conversation)
        if self.transcript:
            transcripts.watch(db, Path(self.transcript))
        for kind, subject in self.jobs:
            jobs.request(db, kind, self.time, subject)
        injections.add(db, self.logged)
        usage.note_used(db, self.used, self.time)
        injections.add_mentions(db, self.project, self.mentions, self.time, self.time - MENTION_WINDOW)
        injections.add_firings(db, self.fired, self.time)
        if self.attempt:
            attempts.add(db, self.project, self.attempt, is_approach=False)


class Scene:
    def __init__(self, home: Home, moment: Moment) -> None:
        self.home, self.db, self.moment, self.now = home, home.db, moment, home.now()
        known = injections.project_of(home.db, moment.conversation)
        self.project: Project = projects.of_folder(home.db, Path(moment.folder))
        # Without git, only the conversation itself says that a subfolder still belongs to its project.
        if known and known != self.project.key and self.project.key.startswith("dir:"):
            began = projects.by_key(home.db, known)
            self.project = (
                began if began.root and Path(moment.folder).resolve().is_relative_to(began.root) else self.project
            )
        self.notes = Notes(self.now, moment.conversation, self.project.key)
        if known is None or moment.kind == "start":
            self.notes.folder = str(self.project.root)
            self.notes.source = moment.source if moment.kind == "start" else ""

    @cached_property
    def seen(self) -> set[str]:
        if self.notes.source in ("compact", "clear"):
            return set()
        return injections.in_context(self.db, self.moment.conversation, self.moment.agent)

    @cached_property
    def files(self) -> list[str]:
        """Those that the tool touches, as memories name them."""
        return [self.project.relative(file, self.moment.folder) for file in self.moment.files[:50]]

    @cached_property
    def rules(self) -> list[rules.Rule]:
        return rules.in_force(self.home, self.project, self.moment.folder, self.files)

    def checked(self, found: list[Memory]) -> list[Memory]:
        """Those that the user's filters let through, with `stale` as the disk has it now."""
        kept = [memory for memory in found if rules.allows(self.rules, memory)]
        return staleness.refresh(self.home, self.project, kept) if any(memory.file_hashes for memory in kept) else kept

    def write(self) -> None:
        """Never waits long: what cannot be written now goes to the spool."""
        notes = self.notes
        if notes == Notes(self.now, notes.conversation, notes.project):
            return
        try:
            with self.db.write(patience=_PATIENCE):
                notes.apply(self.home)
        except AfterwordError:
            with contextlib.suppress(AfterwordError, OSError):
                spool = self.home.path / "spool"
                spool.mkdir(0o700, exist_ok=True)
                if notes.mute or len(os.listdir(spool)) < _MOST_SPOOLED:  # noqa: PTH208
                    write_atomically(spool / f"{self.now:%Y%m%d%H%M%S%f}-{new_id()}.json", msgspec.json.encode(notes))


def drain_spool(home: Home) -> None:
    for path in sorted((home.path / "spool").glob("*.json")):
        with contextlib.suppress(msgspec.DecodeError, FileNotFoundError), home.db.write():
            msgspec.json.decode(path.read_bytes(), type=Notes).apply(home)
            path.unlink()
        path.unlink(missing_ok=True)
