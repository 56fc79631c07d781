"""The turns or memories that are worth scoring for a query, and what the signals need to know about them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from afterword.english.periods import periods_in
from afterword.home import Home
from afterword.records import CHAT, Memory
from afterword.search import layout as layouts
from afterword.search.embedding import Floats
from afterword.search.layout import Layout
from afterword.search.match import MOST_TERMS, Matching, Postings, rarity
from afterword.search.pool import Ints, Mask
from afterword.store import archive, digests, index, memories
from afterword.store.database import Database
from afterword.store.memories import Scope
from afterword.text.terms import terms
from afterword.times import Period, to_ms

T = TypeVar("T")
_SEEDS = 50
_SCANNED = 600
_COSINE_OF_A_FULL_MATCH = 0.65
_LONGEST_QUERY = 4000


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]
    vector: Floats | None
    periods: list[Period]
    now: datetime
    names: frozenset[str] = frozenset()  # the terms that name a speaker


def understand(home: Home, text: str, *, speakers: bool = True) -> Query:
    """Speakers call themselves "I", and it is the others who say their names. So the vector is of the first person."""
    text = personal = text[:_LONGEST_QUERY]
    found, names = list(dict.fromkeys(terms(text))), set[str]()
    for speaker in filter(None, layouts.load(home, "turn").speakers if speakers else ()):
        if (own := set(terms(speaker))) and own < set(found):
            names |= own
            personal = re.sub(
                rf"\b{re.escape(speaker)}(['’]s)?\b", lambda m: "my" if m[1] else "I", personal, flags=re.IGNORECASE
            )
    embedder, now = home.embedder() if found else None, home.now()
    vector = embedder.embed([personal])[0] if embedder else None
    return Query(text, found[: 2 * MOST_TERMS], vector, periods_in(text, now), now, frozenset(names))


class Candidates:
    """Slots of one pool. Every signal gives one number for each."""

    def __init__(self, home: Home, query: Query, matching: Matching, slots: Ints) -> None:
        self._home, self.query, self.matching, self.slots = home, query, matching, slots
        self.layout = matching.layout
        self.are_memories = self.layout.pool.name == "memory"

    @cached_property
    def similarity(self) -> Floats:
        return self._similarity(self.slots)

    def _similarity(self, slots: Ints) -> Floats:
        """Words stand in where there is no vector yet, so that a fresh turn is not buried under embedded ones."""
        guessed = _COSINE_OF_A_FULL_MATCH * self.matching.coverage(slots)
        return np.where(self.matching.has_vector(slots), np.maximum(self.matching.similarity(slots), 0), guessed)

    def similarity_at(self, step: int) -> Floats:
        """Of the turn that many places on, or 0 where there is none."""
        first, stop = self.layout.around(self.slots, -step, step)
        found = np.zeros(len(self.slots), dtype=np.float32)
        found[first < stop] = self._similarity(first[first < stop])
        return found

    @cached_property
    def lengths(self) -> Ints:
        return self.layout.terms_before[self.slots + 1] - self.layout.terms_before[self.slots]

    @cached_property
    def by_user(self) -> Mask:
        return self.layout.by_user[self.slots] | self.are_memories

    @cached_property
    def in_chat(self) -> Mask:
        chats = [] if self.are_memories else archive.conversation_numbers(self.matching.db, None, CHAT, None)
        return np.isin(self.layout.conversation[self.slots], chats)

    @cached_property
    def times(self) -> Ints:
        if self.are_memories:
            return np.array([to_ms(memory.observed) for memory in self.memories])
        return self.layout.time[self.slots]

    @cached_property
    def ordinariness(self) -> Floats:
        """Each best passage's mean cosine with a sample of the pool."""
        pool, db = self.layout.pool, self.matching.db
        own, usual = pool.vectors(db, self.passages), pool.average(db)
        if own.shape[1] != len(usual):
            return np.zeros(len(own), dtype=np.float32)
        # A passage that awaits its vector is taken to be ordinary.
        return np.where(own.any(axis=1), np.einsum("ij,j->i", own, usual), usual @ usual)

    @cached_property
    def labels(self) -> list[tuple[frozenset[str], frozenset[str]]]:
        """The terms of each one's title or tags, and of its files."""
        if self.are_memories:
            return [(_terms_of([*memory.tags, memory.key or ""]), _terms_of(memory.files)) for memory in self.memories]
        first, stop = self.layout.conversation_of(self.slots)
        keys = list(zip(self.layout.conversation[self.slots].tolist(), (stop - first).tolist(), strict=True))
        return self._of_conversations("labels", keys, partial(_labels, self.matching.db))

    @cached_property
    def point_weights(self) -> Floats:
        """Of the decision or diagnosis that its conversation's digest found in each turn, or 0."""
        keys = digests.lengths(self.matching.db, np.unique(self.layout.conversation[self.slots]).tolist())
        found = self._of_conversations("points", keys, partial(digests.point_weights, self.matching.db))
        weights = {turn: weight for points in found for turn, weight in points.items()}
        return np.array([weights.get(turn, 0) for turn in self.layout.owner[self.slots].tolist()], dtype=np.float32)

    def _of_conversations(self, name: str, keys: list[tuple[int, int]], read: Callable[[int], T]) -> list[T]:
        """A key is a conversation and its length. What is read of it is kept for later searches."""
        held, known = self._home.cache.get(name, (None, {}))
        if held != self.layout.pool.version[0] or len(known) > 4000:
            known = {}
            self._home.cache[name] = (self.layout.pool.version[0], known)
        known |= {key: read(key[0]) for key in set(keys) - known.keys()}
        return [known[key] for key in keys]

    @cached_property
    def said_before(self) -> list[str]:
        """The last passage of the turn before, or nothing."""
        first, _ = self.layout.around(self.slots, 1, 0)
        texts = self.texts_of(self.layout.first_row[first] + self.layout.rows[first] - 1)
        return [text if before < own else "" for text, before, own in zip(texts, first, self.slots, strict=True)]

    def share_of_query(self, held: Sequence[frozenset[str]]) -> Floats:
        shares = {
            found: sum(weight for term, weight in self.matching.weights.items() if term in found) for found in set(held)
        }
        return np.array([shares[found] for found in held], dtype=np.float32)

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


def _labels(db: Database, conversation: int) -> tuple[frozenset[str], frozenset[str]]:
    title, paths = archive.title_and_files(db, conversation)
    return _terms_of([title]), _terms_of(paths)


def _terms_of(texts: Sequence[str]) -> frozenset[str]:
    return frozenset(terms(" ".join(texts)))


def gather(home: Home, query: Query, scope: Scope, pools: tuple[index.Pool, ...]) -> list[Candidates]:
    """Call within a snapshot. Both pools weigh a term by its rarity in all that is stored, so their scores compare."""
    postings = [Postings(home.db, layouts.load(home, name), query.terms) for name in pools]
    total = sum(len(found.layout.owner) for found in postings)
    spreads = {term: sum(found.spread[term] for found in postings) for term in query.terms}
    # A word that nothing holds cannot tell results apart, and a speaker's name has its own signal.
    weights = {
        term: rarity(total, spread) * (1 if spread and term not in query.names else 0.2)
        for term, spread in spreads.items()
    }
    weights = dict(sorted(weights.items(), key=lambda pair: -pair[1])[:MOST_TERMS])
    gathered = []
    for found in postings:
        layout = found.layout
        allowed = allowed_slots(home, layout, scope)
        if not allowed.any():
            continue
        matching = Matching(home.db, found, weights, query.vector, allowed)
        seeds = np.union1d(matching.best_by_words(_SEEDS), matching.best_by_vector(_SEEDS, _SCANNED))
        # The answer often shares no word with the question, and follows the turn that does.
        first, stop = layout.around(seeds, 1, 2)
        slots = np.unique(np.concatenate([np.minimum(first + step, stop - 1) for step in range(4)]))
        if allowed[slots].any():
            gathered.append(Candidates(home, query, matching, slots[allowed[slots]]))
    return gathered


def allowed_slots(home: Home, layout: Layout, scope: Scope) -> Mask:
    if layout.pool.name == "memory":
        return layouts.memory_mask(home, layout, scope)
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
