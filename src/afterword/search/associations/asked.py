"""What an associative signal is given. It answers with a value from 0 to 1 for each memory or turn that it favours."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from afterword.home import Home
from afterword.records import Hit
from afterword.search import layout as layouts
from afterword.search.candidates import Query, allowed_slots
from afterword.search.hits import LONGEST_HIT, memory_hit, turn_hit
from afterword.store import archive, memories, usage
from afterword.store.index import Pool
from afterword.store.memories import Scope

Values = dict[str, float]
_SEEDS = 5
_MOST_TRIED = 500


class TooLittleData(Exception):
    """The signal has nothing to go by. The search goes on without it, and says so."""


@dataclass(frozen=True)
class Asked:
    home: Home
    query: Query
    scope: Scope
    pools: Sequence[Pool]
    hits: list[Hit]  # best first

    @property
    def seeds(self) -> Values:
        """The best few hits, each relative to the first."""
        return scaled({hit.id: hit.score for hit in self.hits[:_SEEDS]})

    def admit(self, ids: Sequence[str], most: int) -> list[Hit]:
        """The first of these that the search's filters allow, as hits with no score yet."""
        db, ids = self.home.db, ids[:_MOST_TRIED]
        found: dict[str, Hit] = {}
        with db.snapshot():
            for pool in self.pools if ids else ():
                layout = layouts.load(self.home, pool)
                allowed = set(layout.owner[allowed_slots(self.home, layout, self.scope)].tolist())
                numbers = [number for number in usage.numbers_of(db, pool, ids) if number in allowed][:most]
                if pool == "memory":
                    hits = [memory_hit(memory, {}) for memory in memories.by_number(db, numbers).values()]
                else:
                    hits = [
                        turn_hit(t, {}, t.text[:LONGEST_HIT]) for t in archive.turns_by_number(db, numbers).values()
                    ]
                found |= {hit.id: hit for hit in hits}
        # What is only associated with poor answers is no better than they are.
        weak = all(hit.weak for hit in self.hits)
        return [replace(found[one], weak=weak) for one in ids if one in found][:most]


def scaled(values: Mapping[str, float]) -> Values:
    """The positive values, with the largest at 1."""
    largest = max(values.values(), default=0.0)
    return {one: value / largest for one, value in values.items() if value > 0}
