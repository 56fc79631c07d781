"""A search, from the query to its hits: gather, score, rerank, adjust, and keep the varied best."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from afterword.home import Home
from afterword.records import Hit
from afterword.search import associations, rules
from afterword.search.candidates import Candidates, gather, understand
from afterword.search.hits import memory_hit, turn_hit, with_share
from afterword.search.merit import merit
from afterword.search.rerank import LIKELY, RERANKED, excerpt, is_worth_it, within_budget
from afterword.search.rerank import fit as reranker_fit
from afterword.search.signals import FROM_VECTORS, measure
from afterword.search.variety import varied
from afterword.search.weights import WEIGHTS
from afterword.store import archive, index, memories
from afterword.store.memories import Scope

# With no word in common, a text is unrelated to the query below this cosine.
_UNRELATED = 0.2
# A turn earns about this much from a well-matching conversation around it. A memory has none, and was judged worth keeping.
_MEMORY_BONUS = 0.07
# Scores differ by a few hundredths between good hits, so a memory's record moves only this share of its score.
_MERIT_SHARE = 0.25
# The merit of an ordinary new memory. It neither gains nor loses against a turn.
_USUAL_MERIT = 0.8


@dataclass
class _Scored:
    found: Candidates
    at: int
    shares: dict[str, float]
    weak: bool


def search(
    home: Home,
    text: str,
    scope: Scope,
    limit: int,
    *,
    pools: tuple[index.Pool, ...] = index.POOLS,
    rerank: bool | None = None,
    using: Sequence[str] = (),
    in_force: Sequence[rules.Rule] = (),
) -> list[Hit]:
    """With `rerank` None, the reranker runs only where it may change the answer."""
    associations.check(using)
    query = understand(home, text, speakers="turn" in pools)
    if not query.terms:
        return []
    with home.db.snapshot():
        scope = rules.narrowed(home, scope, in_force)
        # A rule may refuse or lift any candidate, so with rules all are kept until those have run.
        scored = _first_pass(gather(home, query, scope, pools))[: None if in_force else max(2 * limit, 40)]
        hits = _as_hits(home, scored)
        origins = {hit.id: entry for hit, entry in zip(hits, scored, strict=True)}
        hits = rules.applied(home, in_force, _with_merit(home, hits))
        hits.sort(key=lambda hit: -hit.score)
        best = (origins[hit.id] for hit in hits[: RERANKED if (is_worth_it(hits) if rerank is None else rerank) else 0])
        excerpts = within_budget([excerpt(entry.found, entry.at) for entry in best])
    if excerpts and (reranker := home.reranker()):
        hits = _reranked(hits, reranker_fit(reranker, query.text, excerpts).tolist())
    hits = associations.associate(home, query, scope, hits, using, pools)
    return varied(_newer_first(_with_conflicts(home, hits)), limit)


def _first_pass(gathered: list[Candidates]) -> list[_Scored]:
    scored = []
    for found, values in zip(gathered, measure(gathered), strict=True):
        related = (values["neighbours"] > 0) | (values["neighbour_vectors"] >= _UNRELATED)
        fit = values["vectors"] + values["coverage"] / 2
        weak = fit < _by_chance(len(found.layout.owner))
        shares = {name: WEIGHTS[name] * value for name, value in values.items()}
        if found.are_memories:
            shares["memory"] = _MEMORY_BONUS * np.clip((fit - _by_chance(10_000)) / 0.3, 0, 1)
        guessed = ~found.matching.has_vector(found.slots)
        for name in FROM_VECTORS:
            shares["words"], shares[name] = shares["words"] + shares[name] * guessed, shares[name] * ~guessed
        rows = np.stack(list(shares.values()), axis=1).tolist()
        for at in np.flatnonzero(related).tolist():
            scored.append(_Scored(found, at, dict(zip(shares, rows[at], strict=True)), bool(weak[at])))
    # Of equals the later comes first.
    return sorted(scored, key=lambda entry: sum(entry.shares.values()))[::-1]


def _by_chance(texts: int) -> float:
    """How well the best of so many texts matches a query that none of them answers.

    Among 10,000 turns of coding history, 95% of off-topic questions stayed below this, and 95% of real ones above.
    """
    return 0.25 + 0.07 * math.log10(texts + 10)


def _as_hits(home: Home, scored: list[_Scored]) -> list[Hit]:
    numbers = [int(entry.found.layout.owner[entry.found.slots[entry.at]]) for entry in scored]
    wanted = [number for number, entry in zip(numbers, scored, strict=True) if not entry.found.are_memories]
    turns, hits = archive.turns_by_number(home.db, wanted), []
    for number, entry in zip(numbers, scored, strict=True):
        found, passage = entry.found, entry.found.texts[entry.at]
        if found.are_memories:
            hit = memory_hit(found.memories[entry.at], entry.shares, passage)
        else:
            hit = turn_hit(turns[number], entry.shares, passage)
        hits.append(replace(hit, weak=True) if entry.weak else hit)
    return hits


def _reranked(hits: list[Hit], fits: list[float]) -> list[Hit]:
    """Those that the reranker did not read get its lowest mark, so they stay below those that it did."""
    fits += [min(fits)] * (len(hits) - len(fits))
    marked = (with_share(hit, "reranker", WEIGHTS["reranker"] * fit) for hit, fit in zip(hits, fits, strict=True))
    return [replace(hit, weak=False) if fit >= LIKELY else hit for hit, fit in zip(marked, fits, strict=True)]


def _with_merit(home: Home, hits: list[Hit]) -> list[Hit]:
    found = memories.get_many(home.db, (hit.id for hit in hits if hit.type == "memory"))
    factors = dict(zip(found, merit(home, list(found.values())), strict=True))
    adjusted = []
    for hit in hits:
        movable = _MERIT_SHARE * hit.score
        for name, factor in factors.get(hit.id, {}).items():
            hit = with_share(hit, name, movable * (factor - (_USUAL_MERIT if name == "standing" else 1)))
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
