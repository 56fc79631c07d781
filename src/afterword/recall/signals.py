"""The signals. Each gives every candidate a number from 0 to 1, and the score is their weighted sum."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from afterword.recall.candidates import Candidates
from afterword.recall.embedding import Floats


def words(found: Candidates) -> Floats:
    """BM25 of the turn or memory."""
    return found.matching.words_in((found.slots, found.slots + 1))


def vectors(found: Candidates) -> Floats:
    """Cosine of its closest passage."""
    return np.maximum(found.matching.similarity(found.slots), 0)


def neighbours(found: Candidates) -> Floats:
    """BM25 of the turn with the two before it and the one after."""
    return found.matching.words_in(found.layout.around(found.slots, 2, 1), 4)


SIGNALS: dict[str, Callable[[Candidates], Floats]] = {
    signal.__name__: signal for signal in (words, vectors, neighbours)
}
WEIGHTS = {"words": 0.25, "vectors": 0.25, "neighbours": 0.25, "reranker": 0.25}
