"""How far a memory's own record moves it: relevance admits a result, and this only scales it."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.home import Home
from afterword.records import Memory
from afterword.search.heat import heat, rating
from afterword.store import usage

# Small, because being returned warms a memory: heat settles near-ties and must not let a popular memory beat a fitting one.
_HEAT_SHARE = 0.05
_STALE = 0.75


def urgency(home: Home, memory: Memory) -> float:
    if memory.deadline is None:
        return 0.35
    return 1 / (1 + max(0.0, (memory.deadline - home.now()).total_seconds() / 86_400) / 7)


def merit(home: Home, memories: Sequence[Memory]) -> list[dict[str, float]]:
    """For each memory, named factors near or under 1 that its relevance is multiplied by."""
    factors, used = [], usage.of(home.db, (memory.id for memory in memories))
    for memory, warmth in zip(memories, heat(home, memories), strict=True):
        recency = 1 / (1 + max(0.0, (home.now() - memory.observed).total_seconds() / 86_400) / 30)
        provenance = memory.source.authority * (1 if memory.source.verified else 0.65)
        record = 0.25 * recency + 0.2 * memory.salience + 0.2 * memory.confidence + 0.25 * provenance
        named = {
            "heat": 1 - _HEAT_SHARE * (1 - warmth),
            "rating": rating(used[memory.id]) if memory.id in used else 1,
            "stale": _STALE if memory.stale else 1,
        }
        moved = {name: factor for name, factor in named.items() if factor != 1}
        factors.append({"standing": 0.55 + 0.45 * (record + 0.1 * urgency(home, memory))} | moved)
    return factors
