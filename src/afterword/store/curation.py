"""The questions that saving and consolidating ask of the store."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from afterword.records import Memory
from afterword.store import fold, ledger, memories
from afterword.store.database import Database, as_json
from afterword.times import from_ms, to_ms


def ended_numbers(db: Database, project: str | None) -> list[int]:
    sql = "SELECT number FROM memories WHERE project = ? AND status IN ('superseded', 'fulfilled', 'forgotten')"
    return db.column(sql, project or "")


def ever_with_key(db: Database, project: str | None, key: str) -> list[Memory]:
    """In any status, oldest first."""
    return memories.select(db, "WHERE key = ? AND +project = ? ORDER BY clock", key, project or "")


def active_in(db: Database, project: str | None) -> list[Memory]:
    """The project's own, without the global ones. Oldest first."""
    return memories.select(db, "WHERE project = ? AND status = 'active' ORDER BY clock, id", project or "")


def claiming(db: Database, project: str | None) -> list[Memory]:
    """Active memories with a claim: of a project and the global ones, or of every project. Oldest first."""
    clause = (
        "WHERE claim_key IS NOT NULL AND +status = 'active' AND (?1 IS NULL OR +project IN (?1, '')) ORDER BY clock"
    )
    return memories.select(db, clause, project)


def stated_after(db: Database, event: int) -> set[str]:
    """The memories that were saved or repeated since the ledger had this size."""
    sql = "SELECT subject FROM events WHERE number > ? AND type IN (?, ?)"
    return set(db.column(sql, event, fold.SAVED, fold.REPEATED))


def all_of_run(db: Database, event: int, run: str) -> bool:
    """Whether nothing but this run has written since the ledger had this size."""
    return not db.value("SELECT 1 FROM events WHERE number > ? AND run != ?", event, run)


def linked_pairs(db: Database) -> set[frozenset[str]]:
    return {frozenset(pair) for pair in db.rows("SELECT memory, other FROM links")}


def has_happened(db: Database, memory: str, reason: str) -> bool:
    """Whether or not it was undone since: what the user has undone is not done again."""
    return any(event.content().get("reason") == reason for event in ledger.about(db, memory))


def was_undone(db: Database, memory: str, other: str) -> bool:
    """Whether the user has undone an event that tied one memory to the other."""
    events = ledger.about(db, memory)
    cancelled = ledger.undone(events)
    return any(event.id in cancelled and other in (event.payload or "") for event in events)


def busy_conversations(db: Database, project: str, calls: int, limit: int) -> list[int]:
    """The most recently active of those with at least this many tool calls."""
    enough = "SELECT 1 FROM tool_calls WHERE conversation = c.number AND name != '' LIMIT 1 OFFSET ?"
    sql = f"SELECT number FROM conversations c WHERE project = ? AND NOT subagent AND EXISTS ({enough})"
    return db.column(f"{sql} ORDER BY updated DESC, number DESC LIMIT ?", project, calls - 1, limit)


def projects_in_use(db: Database) -> list[str]:
    return db.column("SELECT project FROM memories WHERE project != '' UNION SELECT project FROM conversations")


def retired_at(db: Database, memory: str) -> datetime | None:
    """When an automatic run forgot the memory. None if the user did, or undid its save."""
    events = ledger.about(db, memory)
    cancelled = ledger.undone(events)
    endings = [event for event in events if event.type == fold.FORGOTTEN and event.id not in cancelled]
    return from_ms(endings[-1].time) if endings and all(event.run for event in endings) else None


def most_repeated(db: Database, project: str, kinds: Sequence[str], limit: int) -> list[Memory]:
    """Active ones, of the project and global."""
    where = "project IN (?, '') AND status = 'active' AND kind IN (SELECT value FROM json_each(?))"
    order = "json_array_length(record, '$.repeats') DESC, clock DESC"
    return memories.select(db, f"WHERE {where} ORDER BY {order} LIMIT ?", project, as_json(kinds), limit)


def observed_between(db: Database, project: str, start: datetime, end: datetime, limit: int) -> list[Memory]:
    where = "project IN (?, '') AND status = 'active' AND observed BETWEEN ? AND ?"
    return memories.select(db, f"WHERE {where} ORDER BY clock DESC LIMIT ?", project, to_ms(start), to_ms(end), limit)
