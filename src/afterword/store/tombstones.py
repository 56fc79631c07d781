"""Keeping erased wording out of the store."""

from __future__ import annotations

import msgspec

from afterword.store.database import Database
from afterword.text.erased import Tombstone


def of(db: Database, project: str | None) -> list[Tombstone]:
    """Those that hold in a project. None: in any."""
    sql = "SELECT digest, salt, words, hint FROM tombstones WHERE ?1 IS NULL OR project IN (?1, '')"
    return [*map(Tombstone._make, db.rows(sql, project))]


def count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM tombstones"))


def add(db: Database, tombstones: list[Tombstone], project: str) -> None:
    db.run_many("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?, ?)", [(*one, project) for one in tombstones])


def in_payload(content: dict[str, object]) -> list[Tombstone]:
    try:
        return msgspec.convert(content.get("tombstones"), list[Tombstone])
    except msgspec.ValidationError:
        return []
