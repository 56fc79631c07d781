"""Reading the current rules, workflows, triggers, reminders and checkpoints."""

from __future__ import annotations

import msgspec

from afterword.records import Item
from afterword.store.database import Database

_decode = msgspec.json.Decoder(Item).decode


def get(db: Database, identifier: str) -> Item | None:
    record = db.value("SELECT record FROM items WHERE id = ?", identifier)
    return _decode(record) if record else None


def listed(db: Database, family: str, project: str, limit: int = -1) -> list[Item]:
    """The project's and the global ones, newest first."""
    sql = "SELECT record FROM items WHERE family = ? AND project IN (?, '') ORDER BY clock DESC LIMIT ?"
    return [_decode(record) for record in db.column(sql, family, project, limit)]


def every(db: Database, project: str | None) -> list[Item]:
    sql = "SELECT record FROM items WHERE ?1 IS NULL OR project IN (?1, '') ORDER BY clock"
    return [_decode(record) for record in db.column(sql, project)]
