"""The calls and tokens spent on the LLM, and the providers that are being left alone after a failure."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from afterword.store.database import Database
from afterword.times import from_ms, to_ms


@dataclass(frozen=True, slots=True)
class Spent:
    calls: int = 0
    failures: int = 0
    tokens: int = 0


@dataclass(frozen=True, slots=True)
class Pause:
    provider: str
    until: datetime
    failures: int  # in a row
    problem: str


def add(db: Database, day: str, task: str, spent: Spent) -> None:
    db.run(
        "INSERT INTO llm_spending VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET calls = calls + ?3, failures = failures + ?4, tokens = tokens + ?5",
        *(day, task, spent.calls, spent.failures, spent.tokens),
    )


def since(db: Database, day: str = "") -> Spent:
    sums = db.rows("SELECT total(calls), total(failures), total(tokens) FROM llm_spending WHERE day >= ?", day)
    return Spent(*map(int, sums[0]))


def pauses(db: Database) -> dict[str, Pause]:
    """Each stays, though its time may be past, until a call succeeds."""
    rows = db.rows("SELECT provider, until, failures, problem FROM llm_pauses")
    return {provider: Pause(provider, from_ms(until), *rest) for provider, until, *rest in rows}


def pause(db: Database, paused: Pause) -> None:
    sql = "INSERT OR REPLACE INTO llm_pauses VALUES (?, ?, ?, ?)"
    db.run(sql, paused.provider, to_ms(paused.until), paused.failures, paused.problem)


def resume(db: Database, provider: str | None = None) -> None:
    db.run("DELETE FROM llm_pauses WHERE ?1 IS NULL OR provider = ?1", provider)
