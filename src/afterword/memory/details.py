"""Everything that is known about one memory or one turn."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal

from afterword.home import Home
from afterword.records import Memory, Turn
from afterword.search.heat import heat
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
    heat: float


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnDetails(Turn):
    type: Literal["turn"] = "turn"
    before: list[Turn]
    after: list[Turn]


def earlier_versions(db: Database, memory: Memory) -> list[Memory]:
    """What it was saved in place of, the repeats that were folded into it, and the losers of its conflicts."""
    beaten, found = memories.replaced_by(db), {memory.id: memory}
    waiting = [memory.id]
    for newer in waiting:
        links = memories.links_of(db, newer)
        replaced = [link.other for link in links if link.relation == "supersedes" and link.memory == newer]
        for identifier in (*replaced, *beaten.get(newer, ())):
            if identifier not in found and (older := memories.get(db, identifier)):
                found[identifier] = older
                waiting.append(identifier)
    return list(found.values())[1:]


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
        heat=round(heat(home, [found])[0], 3),
    )
