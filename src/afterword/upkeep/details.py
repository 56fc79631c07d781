"""Everything that is known about one memory or one turn."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal

from afterword.home import Home
from afterword.records import Memory, Turn
from afterword.store import archive, memories, usage
from afterword.store.database import Database
from afterword.store.memories import Link
from afterword.store.usage import Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryDetails(Memory):
    type: Literal["memory"] = "memory"
    conflicts: list[str]
    links: list[Link]
    versions: list[Memory]  # earlier ones, newest first
    turn: Turn | None  # the one that it came from
    usage: Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnDetails(Turn):
    type: Literal["turn"] = "turn"
    before: list[Turn]
    after: list[Turn]


def earlier_versions(db: Database, memory: Memory) -> list[Memory]:
    found: dict[str, Memory] = {}
    waiting = list(memory.supersedes)
    while waiting:
        older = memories.get(db, waiting.pop(0))
        if older and older.id not in found:
            found[older.id] = older
            waiting += older.supersedes
    return list(found.values())


def details(home: Home, found: Memory | Turn, neighbours: int) -> MemoryDetails | TurnDetails:
    db = home.db
    own: dict[str, Any] = {entry.name: getattr(found, entry.name) for entry in fields(found)}
    if isinstance(found, Turn):
        before, after = archive.neighbours(db, found.id, neighbours)
        return TurnDetails(**own, before=before, after=after)
    return MemoryDetails(
        **own,
        conflicts=memories.conflicts(db, [found.id]).get(found.id, []),
        links=memories.links_of(db, found.id),
        versions=earlier_versions(db, found),
        turn=archive.cited_turn(db, found.source),
        usage=usage.of(db, [found.id]).get(found.id, Usage()),
    )
