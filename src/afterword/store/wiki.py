"""Where each wiki lies, and what its pages were made from."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from afterword.store.database import Database, as_json
from afterword.times import from_ms, to_ms

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Place:
    id: str
    project: str
    folder: Path
    compiled: datetime


def places(db: Database, project: str | None = None) -> list[Place]:
    """Oldest first."""
    rows = db.rows("SELECT * FROM wikis WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid", project)
    return [Place(wiki, key, Path(os.fsdecode(folder)), from_ms(compiled)) for wiki, key, folder, compiled in rows]


def put_place(db: Database, place: Place) -> None:
    sql = "INSERT INTO wikis VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET folder = ?3, compiled = ?4"
    with db.write():
        db.run(sql, place.id, place.project, os.fsencode(place.folder), to_ms(place.compiled))


def drop_records(db: Database, wiki: str) -> None:
    with db.write():
        db.run("DELETE FROM wiki_records WHERE wiki = ?", wiki)


def conversation_states(db: Database, project: str) -> list[tuple[int, str, int, str | None]]:
    """Number, id, length and title: enough to see that a conversation has changed without reading it."""
    return db.rows("SELECT number, id, length, title FROM conversations WHERE project = ? AND NOT subagent", project)


def still_held(db: Database, prefixes: Iterable[str]) -> set[str]:
    """The id prefixes that name a memory which is not erased, or a turn which has its text."""
    return set(db.column(_NAMING.format("status != 'erased'", "text != ''"), as_json(list(prefixes))))


def erased(db: Database, prefixes: Iterable[str]) -> set[str]:
    """The id prefixes that name an erased memory or an emptied turn. One that this store never held is not among them."""
    return set(db.column(_NAMING.format("status = 'erased'", "text = ''"), as_json(list(prefixes))))


_NAMING = """
    SELECT value FROM json_each(?) p
    WHERE EXISTS (SELECT 1 FROM memories m WHERE m.id >= value AND m.id < value || 'g' AND {})
    OR EXISTS (SELECT 1 FROM turns t WHERE t.id >= value AND t.id < value || 'g' AND {})
"""


class Records(Generic[T]):
    """One wiki's records of one family, by key."""

    def __init__(self, db: Database, wiki: str, family: str, kind: type[T]) -> None:
        self._db, self._scope, self._kind = db, (wiki, family), kind

    def _select(self, columns: str, condition: str = "", *values: object) -> list[tuple[str, bytes]]:
        sql = f"SELECT key, {columns} FROM wiki_records WHERE wiki = ? AND family = ? {condition} ORDER BY key"
        return self._db.rows(sql, *self._scope, *values)

    def stamps(self) -> dict[str, int]:
        return dict(self._db.rows("SELECT key, stamp FROM wiki_records WHERE wiki = ? AND family = ?", *self._scope))

    def all(self) -> dict[str, T]:
        return {key: msgspec.json.decode(record, type=self._kind) for key, record in self._select("record")}

    def get(self, key: str) -> T | None:
        rows = self._select("record", "AND key = ?", key)
        return msgspec.json.decode(rows[0][1], type=self._kind) if rows else None

    def put(self, key: str, record: T, stamp: int = 0) -> None:
        sql = "INSERT OR REPLACE INTO wiki_records VALUES (?, ?, ?, ?, ?)"
        with self._db.write():
            self._db.run(sql, *self._scope, key, stamp, msgspec.json.encode(record))

    def drop(self, keys: Iterable[str]) -> None:
        if listed := [(*self._scope, key) for key in keys]:
            with self._db.write():
                self._db.run_many("DELETE FROM wiki_records WHERE wiki = ? AND family = ? AND key = ?", listed)
