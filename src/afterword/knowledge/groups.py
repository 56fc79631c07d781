"""Grouping texts by their words and vectors, in time and memory that grow about as their number does.

Each text is joined to its few nearest, and groups merge along those links. Nothing is random and every choice is local,
so one more text changes only the groups near it.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from afterword.search.embedding import Floats
from afterword.search.pool import Ints

Bag = Mapping[str, float]  # a text's terms, each with its weight
_Links = list[dict[int, float]]

_NEAREST = 4
# A common term compares a text with only so many others on each side of it in time.
_WINDOW = 6
_TERMS_COMPARED = 24
# Vectors are compared exactly within blocks of at most this many, cut in several ways.
_BLOCK, _CUTS = 256, 2
# Unrelated texts reach this cosine.
_CHANCE = 0.25
_WEAKEST_LINK = 0.03


def groups(bags: Sequence[Bag], vectors: Floats) -> list[list[int]]:
    """Positions, in order within each group. A text with no vector has a row of zeros, and one like no other stays alone."""
    links = _links(bags, vectors)
    smallest = 2 if len(bags) < 40 else 3
    return _absorb_small(_merge(links), links, smallest)


def _links(bags: Sequence[Bag], vectors: Floats) -> _Links:
    weighted = _by_rarity(bags)
    by_vector = _nearest_by_vector(vectors)
    links: _Links = [{} for _ in bags]
    for one, by_words in enumerate(_nearest_by_words(weighted)):
        others = sorted({*by_words, *by_vector[one]})
        own = weighted[one]
        scored = []
        for other, cosine in zip(others, (vectors[others] @ vectors[one]).tolist(), strict=True):
            theirs = weighted[other]
            shared = math.fsum(own[term] * theirs[term] for term in own.keys() & theirs.keys())
            scored.append((round(shared + max(0.0, cosine - _CHANCE), 4), other))
        for weight, other in heapq.nlargest(_NEAREST, scored):
            if weight >= _WEAKEST_LINK:
                # Squared, so that one close neighbour outweighs several faint ones.
                links[one][other] = links[other][one] = weight**2
    return links


def _by_rarity(bags: Sequence[Bag]) -> list[dict[str, float]]:
    """TF-IDF, to unit length. The total is rounded and the counts are padded, so that one more text moves them little."""
    spread = Counter(term for bag in bags for term in bag)
    total = 2 ** len(bags).bit_length()
    weighted = []
    for bag in bags:
        weights = {term: weight * math.log(total / (spread[term] + 3) + 1) for term, weight in bag.items()}
        length = math.hypot(*weights.values())
        weighted.append({term: weight / length for term, weight in weights.items() if spread[term] > 1})
    return weighted


def _nearest_by_words(weighted: Sequence[Bag]) -> Iterator[list[int]]:
    postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
    places = []
    for one, bag in enumerate(weighted):
        strongest = heapq.nlargest(_TERMS_COMPARED, bag, key=bag.__getitem__)
        places.append([(term, len(postings[term])) for term in strongest])
        for term in strongest:
            postings[term].append((one, bag[term]))
    for one, bag in enumerate(weighted):
        scores: dict[int, float] = defaultdict(float)
        for term, place in places[one]:
            for other, weight in postings[term][max(0, place - _WINDOW) : place + _WINDOW + 1]:
                scores[other] += bag[term] * weight
        scores.pop(one, None)
        yield heapq.nlargest(2 * _NEAREST, scores, key=scores.__getitem__)


def _nearest_by_vector(vectors: Floats) -> list[set[int]]:
    nearest: list[set[int]] = [set() for _ in vectors]
    embedded = np.flatnonzero(vectors.any(axis=1))
    for cut in range(_CUTS if len(embedded) > _BLOCK else min(1, len(embedded))):
        for block in _blocks(vectors, embedded, cut):
            order = np.argpartition(-(vectors[block] @ vectors[block].T), min(_NEAREST, len(block) - 1), axis=1)
            for one, others in zip(block.tolist(), block[order[:, : _NEAREST + 1]].tolist(), strict=True):
                nearest[one].update(other for other in others if other != one)
    return nearest


def _blocks(vectors: Floats, rows: Ints, cut: int) -> Iterator[Ints]:
    """Halves the rows by which of two old members each is closer to, so that new rows seldom move the cut."""
    if len(rows) <= _BLOCK:
        yield rows
        return
    part = vectors[rows]
    first = part[cut]
    second = part[np.argmin(part[:32] @ first)]
    leaning = part @ (first - second)
    side = leaning > np.median(leaning[:_BLOCK])
    if not 0.1 < side.mean() < 0.9:
        side = np.argsort(np.argsort(leaning, kind="stable")) >= len(rows) // 2
    yield from _blocks(vectors, rows[side], cut)
    yield from _blocks(vectors, rows[~side], cut)


def _merge(links: _Links) -> list[list[int]]:
    """Merges the two groups that are most tightly linked for their size, while that is well above what chance gives."""
    between = dict(enumerate(map(dict, links)))
    degree = {one: sum(near.values()) for one, near in between.items()}
    members = {one: [one] for one in between}
    # Chosen by reading the topics of 120 notes. A small collection has too few links to ask so much of.
    floor = min(max(1.0, math.sqrt(len(links)) / 2.5), 4.4) / (sum(degree.values()) or 1)

    def pairs(one: int) -> Iterator[tuple[float, int, int]]:
        for other, weight in between[one].items():
            if other < one and (tightness := weight / (degree[one] * degree[other])) > floor:
                yield -tightness, one, other

    queue = sorted(pair for one in between for pair in pairs(one))
    merged = len(links)
    while queue:
        _, one, other = heapq.heappop(queue)
        if one not in between or other not in between:
            continue
        near: dict[int, float] = defaultdict(float)
        for part in (one, other):
            for neighbour, weight in between.pop(part).items():
                if neighbour not in (one, other):
                    near[neighbour] += weight
                    del between[neighbour][part]
        for neighbour, weight in near.items():
            between[neighbour][merged] = weight
        between[merged], degree[merged] = near, degree[one] + degree[other]
        members[merged] = members.pop(one) + members.pop(other)
        for pair in pairs(merged):
            heapq.heappush(queue, pair)
        merged += 1
    return list(members.values())


def _absorb_small(found: list[list[int]], links: _Links, smallest: int) -> list[list[int]]:
    """A group too small to be a topic joins the larger one that it is most linked to, if there is one."""
    group_of = {one: group for group in found if len(group) >= smallest for one in group}
    kept = {group[0]: list(group) for group in found}
    for group in (group for group in found if len(group) < smallest):
        pull: dict[int, float] = defaultdict(float)
        for other, weight in (link for one in group for link in links[one].items() if link[0] in group_of):
            pull[group_of[other][0]] += weight
        if pull:
            kept[max(pull, key=pull.__getitem__)] += kept.pop(group[0])
    return sorted(map(sorted, kept.values()))
