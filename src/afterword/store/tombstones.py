"""Keeping erased wording out of the store."""

from __future__ import annotations

import msgspec

from afterword.store.database import Database
from afterword.text.erased import Tombstone


def every(db: Database) -> list[Tombstone]:
    return [Tombstone(*row) for row in db.rows("SELECT * FROM tombstones")]


def count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM tombstones"))


def add(db: Database, tombstones: list[Tombstone]) -> None:
    db.run_many("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, ?)", tombstones)


def add_from_payload(db: Database, listed: object) -> None:
    try:
        add(db, msgspec.convert(listed, list[Tombstone]))
    except msgspec.ValidationError:
        return
