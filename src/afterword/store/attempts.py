"""Successes and failures: of commands in the archive, of those that hooks saw first, and of reported approaches."""

from __future__ import annotations

from typing import NamedTuple

from afterword.store.database import Database, hash64
from afterword.text.shell import command_shape

_KEPT = 5000
_ARCHIVED = "FROM tool_calls t CROSS JOIN conversations c ON c.number = t.conversation"


class Attempt(NamedTuple):
    what: str
    failed: bool
    error: str
    time: int


class Failure(NamedTuple):
    number: int
    conversation: int
    position: int
    output: str
    command: str
    time: int


def shape_of(command: str) -> int:
    return hash64(command_shape(command))


def add(db: Database, project: str, attempt: Attempt, *, is_approach: bool) -> None:
    row = (project, shape_of(attempt.what), is_approach, *attempt)
    added = db.run("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", *row).lastrowid or 0
    db.run("DELETE FROM attempts WHERE rowid <= ? AND NOT is_approach", added - _KEPT)


def archived(db: Database, project: str, shape: int, limit: int) -> list[Attempt]:
    """Newest first."""
    sql = f"SELECT summary, failed, output, coalesce(time, 0) {_ARCHIVED} WHERE shape = ? AND project = ? AND failed NOT NULL"
    return [
        *map(
            Attempt._make,
            db.rows(f"{sql} AND name != '' ORDER BY time DESC, t.number DESC LIMIT ?", shape, project, limit),
        )
    ]


def reported(db: Database, project: str, shape: int, limit: int) -> list[Attempt]:
    """Newest first."""
    sql = "SELECT what, failed, error, time FROM attempts WHERE shape = ? AND +project = ? ORDER BY time DESC, rowid DESC LIMIT ?"
    return [*map(Attempt._make, db.rows(sql, shape, project, limit))]


def approaches(db: Database, project: str) -> list[str]:
    return db.column("SELECT DISTINCT what FROM attempts WHERE project = ? AND is_approach", project)


def failing_shapes(db: Database, project: str, limit: int) -> list[int]:
    """Of what has failed, most recently first."""
    return db.column(
        f"SELECT shape FROM (SELECT shape, time {_ARCHIVED} WHERE failed AND shape AND project = ?1 "
        "UNION ALL SELECT shape, time FROM attempts WHERE failed AND project = ?1) GROUP BY shape ORDER BY max(time) DESC LIMIT ?2",
        *(project, limit),
    )


def failures(db: Database, project: str, limit: int) -> list[Failure]:
    """Of shell commands, newest first."""
    sql = f"SELECT t.number, t.conversation, position, output, summary, coalesce(time, 0) {_ARCHIVED} WHERE failed AND shape"
    return [
        *map(
            Failure._make, db.rows(f"{sql} AND output != '' AND project = ? ORDER BY time DESC LIMIT ?", project, limit)
        )
    ]
