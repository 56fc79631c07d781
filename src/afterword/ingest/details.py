"""Everything that is known about one conversation."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from afterword.hosts.registry import HOSTS
from afterword.records import Committed, Conversation, Point, Source
from afterword.store import chronicle
from afterword.store import digests as stored
from afterword.store.database import Database

_MOST_POINTS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class ConversationDetails:
    type: Literal["conversation"] = "conversation"
    id: str
    source: Source
    project: str
    title: str
    text: str  # the title and the outcome, as a memory and a turn have a text
    asked: str
    outcome: str
    open: list[str]
    points: list[Point]  # the weightiest that still stand or were taken back, in order
    branch: str | None
    files: list[str]  # those changed, from the project's root
    commits: list[str]  # hashes
    committed: list[Committed]
    tickets: list[str]
    pull_requests: list[str]
    fate: str  # what git says became of the work, such as "not merged into main"
    started: datetime | None
    updated: datetime | None
    turns: int
    command: str | None  # for a shell: it continues the conversation in its own program


def details(db: Database, found: Conversation) -> ConversationDetails:
    from afterword.ingest.digests import of

    digest = of(db, found)
    weightiest = sorted((point for point in digest.points if point.kind != "result"), key=lambda point: point.weight)
    return ConversationDetails(
        id=found.id,
        source=Source(name="conversation", host=found.host, conversation=found.id, time=found.started),
        project=found.project,
        title=digest.title,
        text=f"{digest.title}\n{digest.outcome}".strip(),
        asked=digest.asked,
        outcome=digest.outcome,
        open=list(digest.open),
        points=[point for point in digest.points if point in weightiest[-_MOST_POINTS:]],
        branch=digest.branch,
        files=list(digest.files),
        commits=[commit.hash for commit in digest.commits if commit.hash],
        committed=list(digest.commits),
        tickets=list(digest.tickets),
        pull_requests=list(digest.pull_requests),
        fate=stored.fate(db, found.number),
        started=found.started,
        updated=found.updated,
        turns=chronicle.sizes(db, found.number)[0],
        command=_command(found),
    )


def _command(found: Conversation) -> str | None:
    """Hosts look for a conversation among those of the folder where it began."""
    if found.host not in HOSTS:
        return None
    command = shlex.join([*HOSTS[found.host].resume, found.id])
    return f"cd {shlex.quote(found.folder)} && {command}" if found.folder and Path(found.folder).is_dir() else command
