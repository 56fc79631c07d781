"""A search, from the query to its hits: gather, score, rerank, adjust, and keep the varied best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from afterword.home import Home
from afterword.recall import embedding
from afterword.recall.associations import associate
from afterword.recall.candidates import Candidates, gather, understand
from afterword.recall.hits import memory_hit, turn_hit, with_share
from afterword.recall.signals import SIGNALS, WEIGHTS
from afterword.recall.standing import standing
from afterword.recall.variety import varied
from afterword.records import Hit
from afterword.store import archive, index, memories
from afterword.store.memories import Scope

RERANKED = 20
# Below this cosine, and with no word in common, a text has nothing to do with the query.
_UNRELATED = 0.22
# A memory has no neighbours to earn points from, and someone judged it worth keeping. This offsets its standing.
_MEMORY_BOOST = 1.3


@dataclass
class Scored:
    found: Candidates
    at: int
    shares: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.shares.values())


def search(
    home: Home,
    text: str,
    scope: Scope,
    limit: int,
    *,
    pools: tuple[index.Pool, ...] = index.POOLS,
    rerank: bool = True,
    using: Sequence[str] = (),
) -> list[Hit]:
    query = understand(home, text)
    if not query.terms:
        return []
    reranker = home.reranker() if rerank else None
    with home.db.snapshot():
        scored = first_pass(gather(home, query, scope, pools), max(3 * limit, 2 * RERANKED))
        hits = _as_hits(home, scored)
        shown = [for_reranker(entry) for entry in scored[:RERANKED]]
    if reranker and hits:
        logits = embedding.in_parallel(partial(reranker.score, query.text), shown, share=4)
        fit = np.clip((logits + 12) / 24, 0, 1).tolist()
        fit += [min(fit)] * (len(hits) - len(fit))
        hits = [with_share(hit, "reranker", WEIGHTS["reranker"] * value) for hit, value in zip(hits, fit, strict=True)]
    hits = associate(home, query, scope, _with_standing(home, hits), using)
    return varied(_newer_first(_with_conflicts(home, hits)), limit)


def first_pass(gathered: list[Candidates], count: int) -> list[Scored]:
    scored = []
    for found in gathered:
        values = {name: signal(found) for name, signal in SIGNALS.items()}
        related = (values["neighbours"] > 0) | (values["vectors"] >= _UNRELATED)
        total = sum(WEIGHTS[name] * value for name, value in values.items()) * related
        for at in np.argsort(total, kind="stable")[::-1][: min(count, np.count_nonzero(related))].tolist():
            scored.append(Scored(found, at, {name: WEIGHTS[name] * float(value[at]) for name, value in values.items()}))
    return sorted(scored, key=lambda entry: -entry.score)[:count]


def for_reranker(entry: Scored) -> str:
    return entry.found.texts[entry.at]


def _as_hits(home: Home, scored: list[Scored]) -> list[Hit]:
    numbers = [int(entry.found.layout.owner[entry.found.slots[entry.at]]) for entry in scored]
    turns = archive.turns_by_number(
        home.db, [n for n, entry in zip(numbers, scored, strict=True) if not entry.found.are_memories]
    )
    return [
        memory_hit(entry.found.memories[entry.at], entry.shares, entry.found.texts[entry.at])
        if entry.found.are_memories
        else turn_hit(turns[number], entry.shares, entry.found.texts[entry.at])
        for number, entry in zip(numbers, scored, strict=True)
    ]


def _with_standing(home: Home, hits: list[Hit]) -> list[Hit]:
    found = memories.get_many(home.db, (hit.id for hit in hits if hit.type == "memory"))
    factors = dict(zip(found, standing(home, list(found.values())), strict=True))
    adjusted = []
    for hit in hits:
        for name, factor in factors.get(hit.id, {}).items():
            hit = with_share(hit, name, hit.score * (factor * (_MEMORY_BOOST if name == "standing" else 1) - 1))
        adjusted.append(hit)
    return adjusted


def _with_conflicts(home: Home, hits: list[Hit]) -> list[Hit]:
    rivals = memories.conflicts(home.db, [hit.id for hit in hits if hit.type == "memory"])
    return [replace(hit, conflicts=rivals[hit.id]) if hit.id in rivals else hit for hit in hits]


def _newer_first(hits: list[Hit]) -> list[Hit]:
    """Of memories that disagree, or versions of one, the newer stands just above the older. Neither is dropped."""
    by_id = {hit.id: hit for hit in hits}
    for old in sorted(
        (hit for hit in hits if hit.conflicts or hit.superseded_by), key=lambda hit: str(hit.source.time)
    ):
        for other in (*old.superseded_by, *old.conflicts):
            new = by_id.get(other)
            if new and (other in old.superseded_by or str(new.source.time) > str(old.source.time)):
                lead = by_id[old.id].score - new.score
                by_id[other] = with_share(new, "newer", lead + 0.001) if lead >= 0 else new
    return list(by_id.values())
