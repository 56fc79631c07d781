"""Letting the cross-encoder read the best few results beside the query."""

from __future__ import annotations

from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from afterword.records import CHAT, Hit
from afterword.search import embedding
from afterword.search.candidates import Candidates
from afterword.search.embedding import Floats
from afterword.text.split import sentences
from afterword.text.terms import terms

if TYPE_CHECKING:
    from afterword.models.encoder import Encoder

RERANKED = 20
_LOOKED_AT = 3
# The model's time grows with what it reads, and this much of a passage is enough to judge it.
_EXCERPT = 520
# It reads the best results until it has had this much. Reading more takes longer and finds next to nothing more.
_BUDGET = 6000
# A short reply often cannot be understood without what it answers.
_SHORT = 400
_LOWEST_LOGIT, _HIGHEST_LOGIT = -12, 12
LIKELY = 0.5  # the fit of a logit of 0


def is_worth_it(hits: list[Hit]) -> bool:
    """It helps among memories and in plain talk. Among an agent's turns it finds nothing more, unless all fit poorly."""
    best = hits[:_LOOKED_AT]
    return any(hit.type == "memory" or hit.source.host == CHAT for hit in best) or all(hit.weak for hit in best)


def excerpt(found: Candidates, at: int) -> str:
    """What the reranker reads of a candidate: who said it, and the stretch with most of the query."""
    text, weights = found.texts[at], found.matching.weights
    if len(text) > _EXCERPT:
        parts = sentences(text)
        held = [weights.keys() & terms(part) for part in parts]
        ends = np.cumsum([len(part) + 1 for part in parts])
        stops = np.searchsorted(ends, np.concatenate([[0], ends[:-1]]) + _EXCERPT) + 1
        worth = [sum(map(weights.__getitem__, set().union(*held[start:stop]))) for start, stop in enumerate(stops)]
        text = " ".join(parts[int(np.argmax(np.round(worth, 6))) :])[:_EXCERPT]
    elif len(text) < _SHORT and not found.are_memories and found.said_before[at]:
        text += f" (in reply to: {found.said_before[at][-120:]})"
    speaker = found.layout.speakers[found.layout.speaker[found.slots[at]]]
    return f"{speaker}: {text}" if speaker else text


def within_budget(excerpts: list[str]) -> list[str]:
    return [text for text, total in zip(excerpts, accumulate(map(len, excerpts)), strict=True) if total <= _BUDGET]


def fit(reranker: Encoder, query: str, excerpts: list[str]) -> Floats:
    """From 0 to 1."""
    logits = embedding.in_parallel(partial(reranker.score, query), excerpts, share=4)
    return np.clip((logits - _LOWEST_LOGIT) / (_HIGHEST_LOGIT - _LOWEST_LOGIT), 0, 1)
