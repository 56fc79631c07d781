"""How memories are used on this machine, and the recent searches. None of it enters the ledger."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from afterword.store.database import Database, as_json
from afterword.store.index import Pool
from afterword.times import from_ms, to_ms

_ERASED, _UNNOTED = "last erasure", 3_600_000
_SEARCHES_KEPT = 5000


@dataclass(frozen=True, slots=True)
class Usage:
    uses: int = 0
    last_used: datetime | None = None
    helpful: int = 0
    wrong: int = 0


def of(db: Database, memories: Iterable[str]) -> dict[str, Usage]:
    """Only memories that have been used or rated appear."""
    rows = db.rows("SELECT * FROM usage WHERE memory IN (SELECT value FROM json_each(?))", as_json(list(memories)))
    return {memory: Usage(uses, last and from_ms(last), helpful, wrong) for memory, uses, last, helpful, wrong in rows}


def note_used(db: Database, memories: Iterable[str], now: datetime) -> None:
    db.run_many(
        "INSERT INTO usage (memory, uses, last_used) VALUES (?1, 1, ?2) "
        "ON CONFLICT DO UPDATE SET uses = uses + 1, last_used = ?2",
        [(memory, to_ms(now)) for memory in memories],
    )


def note_rated(db: Database, memory: str, helpful: bool, now: datetime) -> None:
    """Only a helpful rating counts as a use."""
    db.run(
        "INSERT INTO usage (memory, last_used, helpful, wrong) VALUES (?1, ?2, ?3, NOT ?3) ON CONFLICT DO UPDATE "
        "SET last_used = coalesce(?2, last_used), helpful = helpful + ?3, wrong = wrong + (NOT ?3)",
        *(memory, to_ms(now) if helpful else None, helpful),
    )


def note_erasure(db: Database, now: datetime) -> None:
    db.set_meta(_ERASED, to_ms(now))


def note_search(db: Database, project: str, query: str, top: str | None, now: datetime) -> None:
    """Not soon after an erasure, when people search for the erased words to see that they are gone."""
    if 0 <= to_ms(now) - db.meta(_ERASED, 0) < _UNNOTED:
        return
    sql = "INSERT INTO searches (time, project, query, top) VALUES (?, ?, ?, ?) RETURNING number"
    db.run("DELETE FROM searches WHERE number <= ?", db.value(sql, to_ms(now), project, query, top) - _SEARCHES_KEPT)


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
