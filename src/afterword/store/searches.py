"""The log of recent searches, and the ids of what a search can find."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from afterword.store.database import Database, as_json
from afterword.store.index import Pool
from afterword.times import from_ms

_TABLES = {"memory": "memories", "turn": "turns"}


class Searched(NamedTuple):
    time: datetime
    query: str
    top: str | None  # the best hit, or None if nothing fitted


def recent(db: Database, project: str | None) -> list[Searched]:
    """Oldest first."""
    rows = db.rows("SELECT time, query, top FROM searches WHERE ?1 IS NULL OR project = ?1 ORDER BY number", project)
    return [Searched(from_ms(time), query, top) for time, query, top in rows]


def numbers_of(db: Database, pool: Pool, ids: Sequence[str]) -> list[int]:
    """In the order asked for, without those that the pool does not hold."""
    sql = f"SELECT number FROM json_each(?) j CROSS JOIN {_TABLES[pool]} t ON t.id = j.value ORDER BY j.key"
    return db.column(sql, as_json(ids))


def ids_of(db: Database, pool: Pool, numbers: Sequence[int]) -> list[str]:
    sql = f"SELECT t.id FROM json_each(?) j CROSS JOIN {_TABLES[pool]} t ON t.number = j.value ORDER BY j.key"
    return db.column(sql, as_json(numbers))
