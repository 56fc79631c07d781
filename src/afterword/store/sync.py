"""Saved sync targets, and the ledger stream by stream."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from afterword.store import ledger, replica
from afterword.store.database import Database, as_json
from afterword.store.ledger import Event, Stream
from afterword.times import from_ms, to_ms

_IN_STREAM = "replica = ? AND visibility = ? AND project = ?"


@dataclass(frozen=True, slots=True)
class Target:
    address: str
    personal: bool
    projects: dict[str, str | None]  # each with its name at the target, if that is not its own
    number: int = 0  # 0 until it is saved
    last_success: datetime | None = None
    error: str | None = None
    set_aside: list[str] = field(default_factory=list)


def targets(db: Database) -> list[Target]:
    """Personal ones first, so that the user's other machines are known before a team's target shows their events."""
    return [
        Target(
            os.fsdecode(address),
            bool(personal),
            dict(db.rows("SELECT project, key FROM sync_projects WHERE target = ?", number)),
            number,
            from_ms(last_success) if last_success else None,
            error,
            msgspec.json.decode(set_aside),
        )
        for number, address, personal, last_success, error, set_aside in db.rows(
            "SELECT * FROM sync_targets ORDER BY personal DESC, number"
        )
    ]


def save_target(db: Database, target: Target) -> int:
    sql = "INSERT INTO sync_targets (address, personal) VALUES (?, ?) RETURNING number"
    number: int = target.number or db.value(sql, os.fsencode(target.address), target.personal)
    db.run("DELETE FROM sync_projects WHERE target = ?", number)
    db.run_many("INSERT INTO sync_projects VALUES (?, ?, ?)", [(number, *named) for named in target.projects.items()])
    return number


def remove_target(db: Database, number: int) -> None:
    db.run("DELETE FROM sync_targets WHERE number = ?", number)
    for table in ("sync_projects", "sync_files"):
        db.run(f"DELETE FROM {table} WHERE target = ?", number)


def note_success(db: Database, number: int, now: datetime, set_aside: list[str]) -> None:
    sql = "UPDATE sync_targets SET last_success = ?, error = NULL, set_aside = ? WHERE number = ?"
    db.run(sql, to_ms(now), as_json(set_aside), number)


def note_failure(db: Database, number: int, error: str) -> None:
    db.run("UPDATE sync_targets SET error = ? WHERE number = ?", error, number)


def marks(db: Database, target: int) -> dict[Stream, int]:
    rows = db.rows("SELECT replica, visibility, key, position FROM sync_marks WHERE target = ?", target)
    return {Stream(*row[:3]): row[3] for row in rows}


def set_mark(db: Database, target: int, stream: Stream, position: int) -> None:
    db.run("INSERT OR REPLACE INTO sync_marks VALUES (?, ?, ?, ?, ?)", *stream, target, position)


def published(db: Database, stream: Stream) -> int:
    """How much of a stream has reached any target."""
    sql = "SELECT max(position) FROM sync_marks WHERE replica = ? AND visibility = ? AND key = ?"
    return int(db.value(sql, *stream) or 0)


def file_summaries(db: Database, target: int) -> dict[str, bytes]:
    rows = db.rows("SELECT path, summary FROM sync_files WHERE target = ?", target)
    return {os.fsdecode(path): summary for path, summary in rows}


def set_file_summary(db: Database, target: int, path: str, summary: bytes | None) -> None:
    db.run("DELETE FROM sync_files WHERE target = ? AND path = ?", target, os.fsencode(path))
    if summary is not None:
        db.run("INSERT INTO sync_files VALUES (?, ?, ?)", target, os.fsencode(path), summary)


def events_between(db: Database, stream: Stream, after: int, through: int) -> list[Event]:
    clause = f"WHERE {_IN_STREAM} AND position > ? AND position <= ? ORDER BY position"
    return list(ledger.select(db, clause, *stream, after, through))


def hash_at(db: Database, stream: Stream, position: int) -> str:
    return str(db.value(f"SELECT hash FROM events WHERE {_IN_STREAM} AND position = ?", *stream, position) or "")


def known_events(db: Database, identifiers: list[str]) -> set[str]:
    return set(db.column("SELECT id FROM events WHERE id IN (SELECT value FROM json_each(?))", as_json(identifiers)))


def erasures(db: Database) -> list[tuple[str, Stream, int]]:
    """The subject, stream and position of every erasure."""
    rows = db.rows("SELECT subject, replica, visibility, project, position FROM events WHERE type = 'erased'")
    return [(row[0], Stream(*row[1:4]), row[4]) for row in rows]


def await_erasures(db: Database, subjects: set[str]) -> None:
    db.run_many("INSERT OR IGNORE INTO erasures_awaited VALUES (?)", [(subject,) for subject in subjects])


def branch_off(db: Database, stream: Stream, keep: int) -> None:
    """Move the events after position `keep`, which never left this store, to the stream of a new replica."""
    moving = events_between(db, stream, keep, ledger.head(db, stream).position)
    writer, previous = replica.start_anew(db), ""
    for position, old in enumerate(moving, 1):
        event = old._replace(replica=writer, position=position, previous=previous).sealed()
        sql = "UPDATE events SET replica = ?, position = ?, previous = ?, hash = ? WHERE id = ?"
        db.run(sql, writer, position, previous, event.hash, event.id)
        ledger.set_head(db, event)
        previous = event.hash
    db.run(f"DELETE FROM heads WHERE {_IN_STREAM}", *stream)
    for last in events_between(db, stream, keep - 1, keep):
        ledger.set_head(db, last)
