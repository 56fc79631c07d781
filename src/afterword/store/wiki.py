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
_OWN = "FROM wiki_records WHERE wiki = ? AND family = ?"


@dataclass(frozen=True, slots=True)
class WikiPlace:
    id: str
    project: str
    folder: Path
    compiled: datetime


def places(db: Database, project: str | None = None) -> list[WikiPlace]:
    """Oldest first."""
    rows = db.rows("SELECT * FROM wikis WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid", project)
    return [WikiPlace(wiki, key, Path(os.fsdecode(folder)), from_ms(compiled)) for wiki, key, folder, compiled in rows]


def put_place(db: Database, place: WikiPlace) -> None:
    sql = "INSERT INTO wikis VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET folder = ?3"
    with db.write():
        db.run(sql, place.id, place.project, os.fsencode(place.folder), to_ms(place.compiled))


def note_compiled(db: Database, project: str, time: datetime) -> None:
    with db.write():
        db.run("UPDATE wikis SET compiled = ? WHERE project = ?", to_ms(time), project)


def drop_records(db: Database, wiki: str) -> None:
    with db.write():
        db.run("DELETE FROM wiki_records WHERE wiki = ?", wiki)


def conversation_states(db: Database, project: str) -> list[tuple[int, str, str]]:
    """Number, id, and enough to see that a conversation has changed without reading it. Commits count too."""
    return db.rows(
        """SELECT number, id, json_array(c.length, c.title, fate, r.title) FROM conversations c
        LEFT JOIN fates f ON f.conversation = number LEFT JOIN retellings r ON r.conversation = number
        WHERE project = ? AND (NOT subagent OR host = 'git')""",
        project,
    )


def erased(db: Database, prefixes: Iterable[str]) -> set[str]:
    """The id prefixes that name an erased memory or an emptied turn. One that this store never held is not among them."""
    sql = """SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM memories m WHERE m.id >= value AND m.id < value || 'g' AND +status = 'erased')
        OR EXISTS (SELECT 1 FROM turns t WHERE t.id >= value AND t.id < value || 'g' AND text = '')"""
    return set(db.column(sql, as_json(list(prefixes))))


class Records(Generic[T]):
    """One wiki's records of one family, by key."""

    def __init__(self, db: Database, wiki: str, family: str, kind: type[T]) -> None:
        self._db, self._scope, self._kind = db, (wiki, family), kind

    def stamps(self) -> dict[str, int]:
        return dict(self._db.rows(f"SELECT key, stamp {_OWN}", *self._scope))

    def all(self) -> dict[str, T]:
        rows = self._db.rows(f"SELECT key, record {_OWN} ORDER BY key", *self._scope)
        return {key: msgspec.json.decode(record, type=self._kind) for key, record in rows}

    def get(self, key: str) -> T | None:
        record = self._db.value(f"SELECT record {_OWN} AND key = ?", *self._scope, key)
        return None if record is None else msgspec.json.decode(record, type=self._kind)

    def put(self, key: str, record: T, stamp: int = 0) -> None:
        sql = "INSERT OR REPLACE INTO wiki_records VALUES (?, ?, ?, ?, ?)"
        with self._db.write():
            self._db.run(sql, *self._scope, key, stamp, msgspec.json.encode(record))

    def drop(self, keys: Iterable[str]) -> None:
        if listed := [(*self._scope, key) for key in keys]:
            with self._db.write():
                self._db.run_many(f"DELETE {_OWN} AND key = ?", listed)
