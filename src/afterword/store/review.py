"""What was learned automatically, and how much of it the user has been told of or has reviewed."""

from __future__ import annotations

from collections.abc import Iterable

from afterword.records import Memory
from afterword.store import memories
from afterword.store.database import Database

KEPT, OFFERED, WITHHELD = "kept", "offered", "withheld"
# From a conversation, by a model or by rule. Imports, seeds and the summaries that consolidation writes cite no turn.
_LEARNED = (
    "project IN (?1, '') AND status = 'active' AND turn IS NOT NULL AND kind != 'episode' "
    "AND json_extract(record, '$.source.name') LIKE 'model:%' AND json_extract(record, '$.author') IS NULL "
    "AND json_extract(record, '$.privacy') != 'sensitive' "
    f"AND NOT EXISTS (SELECT 1 FROM reviewed WHERE memory = m.id AND step = '{KEPT}')"
)
_TOLD = "told_of_lessons "


def unreviewed(db: Database, project: str) -> list[Memory]:
    """The most often repeated first, then the newest."""
    order = "json_array_length(record, '$.repeats') DESC, clock DESC"
    return memories.select(db, f"WHERE {_LEARNED} ORDER BY {order}", project)


def count_unreviewed(db: Database, project: str) -> int:
    return int(db.value(f"SELECT count(*) FROM memories m WHERE {_LEARNED}", project))


def untold(db: Database, project: str) -> tuple[int, list[Memory]]:
    """How many were learned since `note_told`, and the foremost of them."""
    where, values = f"WHERE {_LEARNED} AND clock > ?2", (project, told(db, project))
    number = int(db.value(f"SELECT count(*) FROM memories m {where}", *values))
    order = "json_array_length(record, '$.repeats') DESC, observed DESC"
    return number, memories.select(db, f"{where} ORDER BY {order} LIMIT 1", *values) if number else []


def told(db: Database, project: str) -> int:
    """The ledger's clock when the user was last told."""
    return int(db.meta(_TOLD + project, 0))


def note_told(db: Database, project: str, clock: int) -> None:
    db.set_meta(_TOLD + project, clock)


def note(db: Database, identifiers: Iterable[str], step: str) -> None:
    db.run_many("INSERT OR IGNORE INTO reviewed VALUES (?, ?)", [(identifier, step) for identifier in identifiers])


def unnote(db: Database, identifiers: Iterable[str], step: str) -> None:
    db.run_many(
        "DELETE FROM reviewed WHERE memory = ? AND step = ?", [(identifier, step) for identifier in identifiers]
    )


def with_step(db: Database, step: str) -> set[str]:
    return set(db.column("SELECT memory FROM reviewed WHERE step = ?", step))
