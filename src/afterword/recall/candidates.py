"""The turns or memories that are worth scoring for a query, and what the signals need to know about them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from afterword.home import Home
from afterword.recall import layout as layouts
from afterword.recall.embedding import Floats
from afterword.recall.layout import Layout
from afterword.recall.matching import MOST_TERMS, Matching, Postings, rarity
from afterword.recall.periods import Period, periods_in
from afterword.recall.pool import Ints, Mask
from afterword.records import Memory
from afterword.store import archive, index, memories
from afterword.store.memories import Scope
from afterword.text.terms import terms

_SEEDS = 60
_SCANNED = 600
_LONGEST_QUERY = 4000


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]
    vector: Floats | None
    periods: list[Period]
    now: datetime


def understand(home: Home, text: str) -> Query:
    text = text[:_LONGEST_QUERY]
    found = list(dict.fromkeys(terms(text)))
    embedder = home.embedder() if found else None
    now = home.now()
    return Query(
        text, found[: 2 * MOST_TERMS], embedder.embed([text])[0] if embedder else None, periods_in(text, now), now
    )


class Candidates:
    """Slots of one pool. Every signal gives one number for each."""

    def __init__(self, query: Query, matching: Matching, slots: Ints) -> None:
        self.query, self.matching, self.slots = query, matching, slots
        self.layout = matching.layout
        self.are_memories = self.layout.pool.name == "memory"

    @cached_property
    def passages(self) -> Ints:
        """The row of each slot's best passage. A cue can find a memory, but is not what it says."""
        rows, starts = self.layout.rows_of(self.slots)
        fit = (
            self.matching.words_in_rows(rows)
            + self.matching.similarity_of_rows(rows)
            - 9 * self.layout.pool.is_cue[rows]
        )
        return rows[np.lexsort((-fit, np.repeat(np.arange(len(starts)), self.layout.rows[self.slots])))[starts]]

    @cached_property
    def texts(self) -> list[str]:
        return self.texts_of(self.passages)

    def texts_of(self, rows: Ints) -> list[str]:
        numbers = self.layout.pool.number[rows].tolist()
        found = index.texts(self.matching.db, self.layout.pool.name, numbers)
        return [found[number] for number in numbers]

    @cached_property
    def memories(self) -> list[Memory]:
        numbers = self.layout.owner[self.slots].tolist()
        found = memories.by_number(self.matching.db, numbers)
        return [found[number] for number in numbers]


def gather(home: Home, query: Query, scope: Scope, pools: tuple[index.Pool, ...]) -> list[Candidates]:
    """Call within a snapshot. Both pools weigh a term by its rarity in all that is stored, so their scores compare."""
    postings = [Postings(home.db, layouts.load(home, name), query.terms) for name in pools]
    total = sum(len(found.layout.owner) for found in postings)
    spreads = {term: sum(found.spread[term] for found in postings) for term in query.terms}
    # A word that nothing holds cannot tell results apart, and counts for little.
    weights = {term: rarity(total, spread) * (1 if spread else 0.25) for term, spread in spreads.items()}
    weights = dict(sorted(weights.items(), key=lambda pair: -pair[1])[:MOST_TERMS])
    gathered = []
    for found in postings:
        layout = found.layout
        allowed = (
            layouts.memory_mask(home, layout, scope)
            if layout.pool.name == "memory"
            else _turn_mask(home, layout, scope)
        )
        if not allowed.any():
            continue
        matching = Matching(home.db, found, weights, query.vector, allowed)
        seeds = np.union1d(matching.best_by_words(_SEEDS), matching.best_by_vector(_SEEDS, _SCANNED))
        # The answer often shares no word with the question, and follows the turn that does.
        first, stop = layout.around(seeds, 1, 2)
        slots = np.unique(np.concatenate([np.minimum(first + step, stop - 1) for step in range(4)]))
        if allowed[slots].any():
            gathered.append(Candidates(query, matching, slots[allowed[slots]]))
    return gathered


def _turn_mask(home: Home, layout: Layout, scope: Scope) -> Mask:
    starts = layout.conversation_starts
    wanted = archive.conversation_numbers(home.db, scope.project, scope.host, scope.file)
    allowed = np.repeat(np.isin(layout.conversation[starts[:-1]], wanted), np.diff(starts))
    if scope.branch is not None:
        allowed &= np.isin(layout.owner, archive.turns_on_branch(home.db, scope.branch))
    if scope.since is not None:
        allowed &= layout.time >= scope.since
    for limit in (scope.until, scope.as_of):
        if limit is not None:
            allowed &= (layout.time >= 0) & (layout.time <= limit)
    return allowed
