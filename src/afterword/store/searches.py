"""Reading the log of recent searches."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from afterword.store.database import Database
from afterword.times import from_ms


class Searched(NamedTuple):
    time: datetime
    query: str
    top: str | None  # the best hit, or None if nothing fitted


def recent(db: Database, project: str | None) -> list[Searched]:
    """Oldest first."""
    rows = db.rows("SELECT time, query, top FROM searches WHERE ?1 IS NULL OR project = ?1 ORDER BY number", project)
    return [Searched(from_ms(time), query, top) for time, query, top in rows]
