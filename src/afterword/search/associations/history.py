"""Signals from when things were learned and looked up."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

from afterword.search.associations.asked import Asked, TooLittleData, Values, scaled
from afterword.store import memories, usage

# Searches further apart than this belong to different sessions.
_PAUSE = timedelta(minutes=30)
_CAPACITY, _FADING = 12, 0.9
_FEWEST_MOVES, _DISCOUNT, _STEPS = 20, 0.9, 20
_BOOST, _HALF_LIFE, _FLOOR = 0.5, timedelta(hours=6), 0.25
_MOST_MEMORIES = 5000


def working_set(asked: Asked) -> Values:
    """Favours, among the hits, the twelve that this session's searches have found. The weakest unpinned one leaves first."""
    session, later = [], asked.query.now
    for searched in reversed(usage.recent(asked.home.db, asked.scope.project)):
        if later - searched.time > _PAUSE:
            break
        session += [searched.top] if searched.top else []
        later = searched.time
    pinned = {memory.id for memory in memories.get_many(asked.home.db, session).values() if memory.pinned}
    held: Values = {}
    for top in reversed(session):
        held = {one: strength * _FADING for one, strength in held.items()}
        held[top] = held.get(top, 0.0) + 1
        if len(held) > _CAPACITY:
            del held[min(held, key=lambda one: (one in pinned, held[one]))]
    return {hit.id: min(1.0, held[hit.id]) for hit in asked.hits if hit.id in held}


def navigation(asked: Asked) -> Values:
    """What tends to be needed after the best hits: their rows of the successor representation, `(I - 0.9 T)⁻¹ - I`."""
    moves: dict[str, Counter[str]] = defaultdict(Counter)
    found = [(one.time, one.top) for one in usage.recent(asked.home.db, asked.scope.project) if one.top]
    for (then, first), (now, second) in pairwise(found):
        if first != second and now - then <= _PAUSE:
            moves[first][second] += 1
    if (total := sum(onward.total() for onward in moves.values())) < _FEWEST_MOVES:
        raise TooLittleData(f"{total} of {_FEWEST_MOVES} moves")
    here = asked.seeds
    visits: Values = defaultdict(float)
    for _ in range(_STEPS):
        there: Values = defaultdict(float)
        for one, weight in here.items():
            onward = moves.get(one, Counter())
            share = _DISCOUNT * weight / (onward.total() or 1)
            for other, times in onward.items():
                there[other] += share * times
                visits[other] += share * times
        here = there
    return scaled(visits)


def time_links(asked: Asked) -> Values:
    """What was learned or said in the same stretch of work as the best hits, the nearest in time first."""
    times = {memory.id: memory.observed for memory in memories.listed(asked.home.db, asked.scope, _MOST_MEMORIES)}
    times |= {hit.id: hit.source.time for hit in asked.hits if hit.source.time}
    values: Values = defaultdict(float)
    for group in _stretches(times):
        for seed, strength in asked.seeds.items():
            for other in group - {seed} if seed in group else ():
                values[other] = max(values[other], strength * 0.5 ** (abs(times[other] - times[seed]) / _HALF_LIFE))
    return values


def _stretches(times: dict[str, datetime]) -> list[set[str]]:
    """Each text joins the latest group and excites it. Once that has worn off, the next text opens a new one."""
    groups: list[set[str]] = []
    excitability, last = 0.0, None
    for one, time in sorted(times.items(), key=lambda pair: pair[1]):
        excitability *= 0.5 ** ((time - (last or time)) / _HALF_LIFE)
        if excitability < _FLOOR:
            groups.append(set())
            excitability = 0.0
        groups[-1].add(one)
        excitability, last = min(1.0, excitability + _BOOST), time
    return groups
