"""Whose events are whose, and which of this machine's projects they belong to."""

from __future__ import annotations

from typing import NamedTuple

from afterword.store import projects
from afterword.store.database import Database
from afterword.store.ledger import Event, Stream


class Origin(NamedTuple):
    project: str
    author: str
    vouched: int  # events up to this position are the user's own


def of(db: Database, stream: Stream) -> Origin | None:
    """None for a stream that was written here alone."""
    sql = "SELECT project, author, vouched FROM origins WHERE replica = ? AND visibility = ? AND key = ?"
    return next(map(Origin._make, db.rows(sql, *stream)), None)


def keep(db: Database, stream: Stream, origin: Origin) -> None:
    db.run("INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?)", *stream, *origin)


def placed(db: Database, events: list[Event]) -> tuple[list[Event], dict[str, str]]:
    """The events under the name that their project has here, and the author of each one that is a teammate's."""
    known = {stream: of(db, stream) for stream in {event.stream for event in events}}
    names = {
        stream: origin.project if origin else projects.canonical(db, stream.project) for stream, origin in known.items()
    }
    authors = {e.id: origin.author for e in events if (origin := known[e.stream]) and e.position > origin.vouched}
    return [e if e.project == names[e.stream] else e._replace(project=names[e.stream]) for e in events], authors
