"""The calls and tokens spent on the LLM."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.store.database import Database


@dataclass(frozen=True, slots=True)
class Spent:
    calls: int = 0
    failures: int = 0
    tokens: int = 0


def add(db: Database, day: str, task: str, spent: Spent) -> None:
    db.run(
        "INSERT INTO llm_spending VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET calls = calls + ?3, failures = failures + ?4, tokens = tokens + ?5",
        *(day, task, spent.calls, spent.failures, spent.tokens),
    )


def since(db: Database, day: str = "") -> Spent:
    sums = db.rows("SELECT total(calls), total(failures), total(tokens) FROM llm_spending WHERE day >= ?", day)
    return Spent(*map(int, sums[0]))
