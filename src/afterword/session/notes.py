"""What must be written down because of a moment."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.projects import Project
from afterword.settings.sections import Capture, Inject
from afterword.store import archive, attempts, injections, jobs, requests, transcripts, usage
from afterword.store.attempts import Attempt
from afterword.store.injections import Logged

MENTION_WINDOW = timedelta(minutes=10)


def fired_key(host: str) -> str:
    """Where the store's meta has the time at which a host's hook last fired."""
    return f"hook fired {host}"


def is_switched_on(switch: Capture | Inject, project: Project, folder: str) -> bool:
    return switch.enabled and not (switch.exclude and projects.is_excluded(switch.exclude, project, folder))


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
    host: str = ""  # set to record that its hooks fire
    unchecked: str | None = None  # the folder of a hook that could not find out whether capture is on there
    request: int | None = None  # notes with the same one are applied once

    @property
    def is_empty(self) -> bool:
        return self == Notes(self.time, self.conversation, self.project, request=self.request)

    def parted(self) -> tuple[Notes, Notes]:
        """What holds in any case, and what holds only if the host is given the hook's output."""
        shown = Notes(self.time, self.conversation, self.project, logged=self.logged, used=self.used, fired=self.fired)
        return replace(self, logged=[], used=[], fired=[]), shown

    def apply(self, home: Home) -> None:
        """Call within a write."""
        db = home.db
        if self.request is not None and not requests.claim(db, self.request):
            return
        if self.folder:
            projects.of_folder(db, Path(self.folder), register=True)
            injections.open_session(db, self.conversation, self.project, self.source)
        if self.ended:
            injections.close_session(db, self.conversation, self.time)
        if self.mute or (self.unchecked and not _is_captured(home, self.unchecked)):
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
        if self.host:
            db.set_meta(fired_key(self.host), self.time)


def _is_captured(home: Home, folder: str) -> bool:
    return is_switched_on(home.settings.capture, projects.of_folder(home.db, Path(folder)), folder)
