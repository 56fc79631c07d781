"""The entity graph's tables: what each memory and conversation names, and the links that it gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from afterword.records import Memory
from afterword.store import index, memories
from afterword.store.database import Database, as_json

_AMONG = "IN (SELECT value FROM json_each(?))"
# A tool's result arrives after its call and adds nothing to the length, so the newest calls that await one count too.
_STAMP = """length * 100 + (SELECT count(*) FROM tool_calls t
    WHERE t.conversation = c.number AND position >= length - 50 AND failed IS NULL)"""


class Mentioned(NamedTuple):
    project: str
    conversation: int
    source: str
    part: int
    position: int
    kind: str
    name: str
    how: str
    time: int | None
    recorded: int | None


class Linked(NamedTuple):
    project: str
    conversation: int
    source: str
    start: str
    relation: str
    end: str
    stated: bool
    time: int | None
    recorded: int | None


class Progress(NamedTuple):
    """Equal values mean an equal graph."""

    generation: int  # of the index that it was read under
    event: int  # the last one read
    writes: int


def progress(db: Database) -> Progress:
    return Progress(*db.meta("graph", (0, 0, 0)))


def clear(db: Database) -> None:
    """Drop every name. The graph is built again when it is next read."""
    for table in ("graph_mentions", "graph_links", "graph_read"):
        db.run(f"DELETE FROM {table}")
    db.set_meta("graph", (index.generation(db), 0, progress(db).writes + 1))


def changed_subjects(db: Database, after: int, limit: int) -> list[tuple[int, str]]:
    return db.rows("SELECT number, subject FROM events WHERE number > ? ORDER BY number LIMIT ?", after, limit)


def unread_conversations(db: Database, project: str | None) -> list[tuple[int, int]]:
    """Each with its present stamp, newest first."""
    return db.rows(
        f"SELECT number, {_STAMP} AS now FROM conversations c LEFT JOIN graph_read r ON r.conversation = c.number "
        "WHERE (?1 IS NULL OR project = ?1) AND stamp IS NOT now ORDER BY updated DESC",
        project,
    )


def replace_memories(db: Database, ids: Sequence[str], event: int, rows: Sequence[Mentioned | Linked]) -> None:
    for table in ("graph_mentions", "graph_links"):
        db.run(f"DELETE FROM {table} WHERE conversation = 0 AND source {_AMONG}", as_json(ids))
    _add(db, rows, event)


def replace_conversations(db: Database, stamps: Sequence[tuple[int, int]], rows: Sequence[Mentioned | Linked]) -> None:
    for table in ("graph_mentions", "graph_links"):
        db.run(f"DELETE FROM {table} WHERE conversation {_AMONG}", as_json([number for number, _ in stamps]))
    db.run_many("INSERT OR REPLACE INTO graph_read VALUES (?, ?)", stamps)
    _add(db, rows, progress(db).event)


def _add(db: Database, rows: Sequence[Mentioned | Linked], event: int) -> None:
    for table, shape in (("graph_mentions", Mentioned), ("graph_links", Linked)):
        marks = ", ".join("?" * len(shape._fields))
        db.run_many(f"INSERT INTO {table} VALUES ({marks})", (row for row in rows if isinstance(row, shape)))
    before = progress(db)
    db.set_meta("graph", (before.generation, event, before.writes + 1))


def mentions(db: Database, project: str | None, most: int) -> list[Mentioned]:
    """Those of all memories and the newest `most` of conversations, in an order that a rebuild repeats."""
    within = "project IN (?1, '')" if project is not None else "?1 IS NULL"
    rows = db.rows(
        f"SELECT * FROM graph_mentions WHERE conversation = 0 AND {within} UNION ALL SELECT * FROM "
        f"(SELECT * FROM graph_mentions WHERE conversation > 0 AND {within} ORDER BY time DESC, source, position LIMIT ?2) "
        "ORDER BY time, source, position",
        *(project, most),
    )
    return [*map(Mentioned._make, rows)]


def memories_holding(db: Database, project: str, name: str) -> list[Memory]:
    return memories.select(db, "WHERE project IN (?, '') AND instr(lower(record), lower(?))", project, name)


def links(db: Database, project: str | None) -> Iterable[Linked]:
    sql = (
        "SELECT * FROM graph_links WHERE ?1 IS NULL OR project IN (?1, '') ORDER BY time, source, start, relation, end"
    )
    return map(Linked._make, db.rows(sql, project))
