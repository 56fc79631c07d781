"""How much a memory is in use. It is computed on reading, orders results, and never hides or changes anything."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime

from afterword.english.tone import tone
from afterword.home import Home
from afterword.records import Memory
from afterword.store import usage
from afterword.store.usage import Usage

RETIRED = "retired"  # in a memory's data
_IMPORTANT = 0.7
# What is left after an hour: half-lives of about 14 hours and 14 days.
_ORDINARY_HOUR, _IMPORTANT_HOUR = 0.95, 0.998
_YOUNG_HOURS = 4
_UNUSED = Usage()

# How much longer than a note about code one of each domain stays of interest.
_LIFETIMES = {"decisions": 1.5, "errors": 0.7, "dependencies": 1.2}


def heat(home: Home, memories: Sequence[Memory]) -> list[float]:
    """From 0 to 1 for each: 1 when just written, from 0.7 hot, under 0.05 cold. A stale memory has half."""
    now, used = home.now(), usage.of(home.db, (memory.id for memory in memories))
    return [
        (_heat(memory, used.get(memory.id, _UNUSED), now) if _cools(home, memory) else 1.0) / (2 if memory.stale else 1)
        for memory in memories
    ]


def effective_confidence(home: Home, memories: Sequence[Memory]) -> list[float]:
    """The slower curve, for choosing what to inject: confidence halves in an idle week, and later with each use."""
    now, used = home.now(), usage.of(home.db, (memory.id for memory in memories))
    values = []
    for memory in memories:
        use = used.get(memory.id, _UNUSED)
        times = use.uses + use.helpful + len(memory.repeats)
        half_life = 7 + 7 * (min(times, 4) + 2.5 * math.log1p(max(0, times - 4)))
        idle = _hours(max(_last_stated(memory), use.last_used or memory.observed), now) / 24
        left = 2 ** (-idle / half_life) if _cools(home, memory) else 1.0
        values.append(min(1.0, memory.confidence * left * rating(use)))
    return values


def rating(use: Usage) -> float:
    """A factor: 1 if unrated, two thirds after one `wrong`, and up to 1.2 if helpful. Being returned is no rating."""
    return (use.helpful + 2) / (use.helpful + use.wrong + 2) * (1 + 0.2 * use.helpful / (use.helpful + 1))


def is_retired(memory: Memory) -> bool:
    """Left out of briefings, though every search still finds it."""
    return bool(memory.data.get(RETIRED)) and not memory.pinned


def unretired(memory: Memory) -> dict[str, object]:
    """Its data without that mark."""
    return {name: value for name, value in memory.data.items() if name != RETIRED}


def _cools(home: Home, memory: Memory) -> bool:
    lasting = memory.kind == "constraint" or (memory.kind == "note" and memory.key)
    return home.settings.upkeep.cooling and not (memory.pinned or memory.protected or lasting)


def _last_stated(memory: Memory) -> datetime:
    return max([memory.observed, *(repeat.time for repeat in memory.repeats if repeat.time)])


def _hours(then: datetime, now: datetime) -> float:
    return max(0.0, (now - then).total_seconds() / 3600)


def _heat(memory: Memory, use: Usage, now: datetime) -> float:
    wording = tone(memory.text)
    loss = 1 - (_IMPORTANT_HOUR if memory.salience > _IMPORTANT else _ORDINARY_HOUR)
    hourly = 1 - loss / (
        (1 + 0.5 * abs(wording.valence)) * (1 + 0.1 * memory.confidence) * _LIFETIMES.get(wording.domain, 1.0)
    )
    value = hourly ** _hours(_last_stated(memory), now)
    value += 0.2 * max(0.0, 1 - _hours(memory.observed, now) / _YOUNG_HOURS)
    if use.last_used:
        value += min(1.0, 0.1 * use.uses + 0.5 * use.helpful) * hourly ** _hours(use.last_used, now)
    return float(min(1.0, value))
