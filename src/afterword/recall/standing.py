"""How far a memory's own record moves it: relevance admits a result, and this only scales it."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.home import Home
from afterword.records import Memory


def urgency(home: Home, memory: Memory) -> float:
    if memory.deadline is None:
        return 0.35
    return 1 / (1 + max(0.0, (memory.deadline - home.now()).total_seconds() / 86_400) / 7)


def standing(home: Home, memories: Sequence[Memory]) -> list[dict[str, float]]:
    """For each memory, named factors of at most 1 that its relevance is multiplied by."""
    factors = []
    for memory in memories:
        recency = 1 / (1 + max(0.0, (home.now() - memory.observed).total_seconds() / 86_400) / 30)
        provenance = memory.source.authority * (1 if memory.source.verified else 0.65)
        record = 0.25 * recency + 0.2 * memory.salience + 0.2 * memory.confidence + 0.25 * provenance
        factors.append({"standing": 0.55 + 0.45 * (record + 0.1 * urgency(home, memory))})
    return factors
