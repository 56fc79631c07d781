"""Finding alike memories without comparing each with every other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from afterword.home import Home
from afterword.records import Memory
from afterword.search import embedding
from afterword.store import index
from afterword.text.terms import overlap, terms

# A memory meets at most this many others, which keeps a pass linear.
_RAREST_TERMS, _PER_TERM = 4, 8


class Neighbours:
    """Similarity is the cosine of first passages, or without a model the overlap of terms."""

    def __init__(self, home: Home, memories: Sequence[Memory]) -> None:
        self._memories = memories
        self._position = {memory.id: at for at, memory in enumerate(memories)}
        self._terms = [set(terms(memory.text)) for memory in memories]
        self._spread = Counter(term for own in self._terms for term in own)
        self._holding: dict[str, list[int]] = defaultdict(list)
        self._rank: list[dict[str, int]] = []
        for at, own in enumerate(self._terms):
            rarest = sorted(
                (term for term in own if self._spread[term] > 1), key=lambda term: (self._spread[term], term)
            )
            self._rank.append({term: len(self._holding[term]) for term in rarest[:_RAREST_TERMS]})
            for term in own:
                self._holding[term].append(at)
        texts = [index.memory_texts(memory)[0] for memory in memories]
        vectors = embedding.of_texts(home, texts)
        self._vectors = np.stack([vectors[text] for text in texts]) if vectors.keys() >= set(texts) and texts else None

    def of(self, memory: Memory) -> list[tuple[Memory, float]]:
        """Among those that share one of its rarest terms and were saved about when it was. Closest first."""
        at = self._position[memory.id]
        sharing = {
            other
            for term, rank in self._rank[at].items()
            for other in self._holding[term][max(0, rank - _PER_TERM) : rank + _PER_TERM + 1]
        }
        return self._scored(at, sorted(sharing - {at}))

    def closest_of_all(self, memory: Memory, count: int) -> list[tuple[Memory, float]]:
        """Whatever their words. This looks at every memory, so it is for a few."""
        at = self._position[memory.id]
        if self._vectors is None:
            return self.of(memory)[:count]
        order = np.argsort(-(self._vectors @ self._vectors[at]), kind="stable")
        return self._scored(at, list(islice((int(other) for other in order if other != at), count)))

    def are_a_series(self, one: Memory, other: Memory) -> bool:
        """Whether only their numbers differ."""
        differing = self._terms[self._position[one.id]] ^ self._terms[self._position[other.id]]
        return bool(differing) and not any(term.isalpha() for term in differing)

    def _scored(self, at: int, others: list[int]) -> list[tuple[Memory, float]]:
        if self._vectors is None:
            scores = [overlap(self._terms[at], self._terms[other]) for other in others]
        else:
            scores = (self._vectors[others] @ self._vectors[at]).tolist()
        return sorted(zip((self._memories[other] for other in others), scores, strict=True), key=lambda pair: -pair[1])
