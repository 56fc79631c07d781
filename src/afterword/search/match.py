"""How one query matches one pool: BM25 over any range of slots, and exact similarity for the slots that matter."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from afterword.search.embedding import Floats
from afterword.search.layout import Layout, Range
from afterword.search.pool import Ints, Mask
from afterword.store import index
from afterword.store.database import Database

_K1, _B = 1.2, 0.6
# A term with more occurrences than this says little and costs much, so only its newest are read.
_MOST_POSTINGS = 12_000
MOST_TERMS = 32


def _numbers(joined: str) -> Ints:
    return np.fromstring(joined, dtype=np.int32, sep=",") if joined else np.zeros(0, dtype=np.int32)


class Postings:
    """Where a query's terms occur in a pool."""

    def __init__(self, db: Database, layout: Layout, terms: Sequence[str]) -> None:
        self.layout = layout
        self.rows: dict[str, Ints] = {}
        self.slots: dict[str, Ints] = {}  # sorted, one for each occurrence
        self.spread: dict[str, float] = {}  # how many slots hold the term
        pool = layout.pool
        for term in terms:
            rows = pool.rows_of(
                _numbers(index.postings(db, pool.name, term, _MOST_POSTINGS)) if len(pool.number) else pool.number
            )
            covered = 1.0
            if len(rows) == _MOST_POSTINGS:
                covered = (int(rows[-1]) + 1) / len(pool.number)
                rows = pool.rows_of(_numbers(index.newest_postings(db, pool.name, term, _MOST_POSTINGS))[::-1])
            self.rows[term], self.slots[term] = rows, np.sort(layout.slot_of_row[rows])
            self.spread[term] = min(
                len(layout.owner), (np.count_nonzero(np.diff(self.slots[term])) + bool(len(rows))) / covered
            )


def rarity(total: float, holding: float) -> float:
    return float(np.log(1 + (total - holding + 0.5) / (holding + 0.5)))


def _saturated(frequency: Ints, relative_length: Floats) -> Floats:
    return (frequency / (frequency + _K1 * (1 - _B + _B * relative_length))).astype(np.float32)


class Matching:
    """Word scores are shares of the most that the query could score, so they lie in [0, 1) for any query."""

    def __init__(
        self, db: Database, postings: Postings, weights: dict[str, float], vector: Floats | None, allowed: Mask
    ) -> None:
        self.db, self.postings, self.layout = db, postings, postings.layout
        self.vector, self.allowed = vector, allowed
        total = sum(weights.values()) or 1
        self.weights = {term: weight / total for term, weight in weights.items()}
        self._similarity: dict[int, float] = {}

    @cached_property
    def mean_length(self) -> float:
        return max(1.0, float(self.layout.terms_before[-1]) / max(1, len(self.layout.owner)))

    def counts(self, span: Range) -> Ints:
        """Occurrences, term by range."""
        first, stop = (edge.astype(np.int32) for edge in span)
        found = [
            slots.searchsorted(stop) - slots.searchsorted(first)
            for slots in map(self.postings.slots.__getitem__, self.weights)
        ]
        return np.array(found, dtype=np.int32).reshape(len(self.weights), len(first))

    def words_in(self, span: Range, usual_slots: float = 1) -> Floats:
        length = self.layout.terms_before[span[1]] - self.layout.terms_before[span[0]]
        return self.weighted(
            _saturated(self.counts(span), (length / (usual_slots * self.mean_length)).astype(np.float32))
        )

    def coverage(self, slots: Ints) -> Floats:
        return self.weighted(self.counts((slots, slots + 1)) > 0)

    def has_vector(self, slots: Ints) -> Mask:
        return (self.layout.pool.vector[self.layout.first_row[slots]] > 0) & (self.vector is not None)

    def weighted(self, by_term: Floats | Mask) -> Floats:
        return np.array(list(self.weights.values()), dtype=np.float32) @ by_term

    def words_in_rows(self, rows: Ints) -> Floats:
        held = (self.postings.rows[term] for term in self.weights)
        counts = np.array([found.searchsorted(rows, "right") - found.searchsorted(rows) for found in held])
        usual = max(1.0, float(self.layout.terms_before[-1]) / max(1, len(self.layout.pool.number)))
        lengths = (self.layout.pool.length[rows] / usual).astype(np.float32)
        return self.weighted(_saturated(counts.reshape(len(self.weights), len(rows)), lengths))

    def best_by_words(self, count: int) -> Ints:
        found: list[Ints] = [np.zeros(0, dtype=np.int32)]
        scores: list[Floats] = [np.zeros(0, dtype=np.float32)]
        before = self.layout.terms_before
        for term, weight in self.weights.items():
            slots = self.postings.slots[term]
            slots, frequency = np.unique(slots[self.allowed[slots]], return_counts=True)
            found.append(slots)
            scores.append(weight * _saturated(frequency, (before[slots + 1] - before[slots]) / self.mean_length))
        slots, which = np.unique(np.concatenate(found), return_inverse=True)
        return best(slots, np.bincount(which, np.concatenate(scores)), count)

    def best_by_vector(self, count: int, scanned: int) -> Ints:
        """`scanned` passages, chosen by their sign bits, are scored exactly."""
        if self.vector is None:
            return np.zeros(0, dtype=np.int32)
        allowed_rows = (
            self.allowed[self.layout.slot_of_row]
            if not self.allowed.all()
            else np.ones(len(self.layout.pool.number), dtype=bool)
        )
        rows = self.layout.pool.nearest(self.vector, allowed_rows, scanned)
        slots = self.layout.slot_of_row[best(rows, self.similarity_of_rows(rows), len(rows))]
        return slots[np.sort(np.unique(slots, return_index=True)[1])[:count]]

    def similarity_of_rows(self, rows: Ints) -> Floats:
        """Cosine, or 0 where there is no vector."""
        wanted = rows.tolist()
        missing = [row for row in dict.fromkeys(wanted) if row not in self._similarity]
        if missing and self.vector is not None:
            matrix = self.layout.pool.vectors(self.db, np.array(missing))
            if matrix.shape[1] == len(self.vector):
                self._similarity.update(zip(missing, np.einsum("ij,j->i", matrix, self.vector).tolist(), strict=True))
        return np.array([self._similarity.get(row, 0.0) for row in wanted], dtype=np.float32)

    def similarity(self, slots: Ints) -> Floats:
        """Of each slot's closest passage."""
        rows, starts = self.layout.rows_of(slots)
        return (
            np.maximum.reduceat(self.similarity_of_rows(rows), starts) if len(slots) else np.zeros(0, dtype=np.float32)
        )


def best(candidates: Ints, scores: Floats | Ints, count: int) -> Ints:
    """Highest first. Of equals, the later comes first."""
    if len(candidates) > 4 * count:
        kept = scores >= np.partition(scores, -count)[-count]
        candidates, scores = candidates[kept], scores[kept]
    return candidates[np.argsort(scores, kind="stable")[::-1][:count]]
