"""What `doctor` asks of the store: how far it has come with each host, and which SQLite runs it."""

from __future__ import annotations

from datetime import datetime

from afterword.store.database import Database
from afterword.times import from_ms


def sqlite_version(db: Database) -> str:
    return str(db.value("SELECT sqlite_version()"))


def latest(db: Database, host: str) -> datetime | None:
    """When the last thing was said that the archive has from this host."""
    time = db.value("SELECT max(updated) FROM conversations WHERE host = ?", host)
    return from_ms(time) if time else None
