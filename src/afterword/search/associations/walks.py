"""Signals that walk the entity graph, from text to thing to text."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from afterword.search.associations.asked import Asked, Values, scaled
from afterword.search.graph.network import Network, load
from afterword.search.pool import Ints
from afterword.store import memories

_DAMPING, _ROUNDS = 0.85, 30
_HOPS = 2
# A thing that more texts name than this is too general to lead from one of them to another.
_WIDEST = 50
_KEPT = 200


def pagerank(asked: Asked) -> Values:
    """Where a random walk spends its time when it keeps restarting from the query's things and the best hits."""
    network = load(asked.home, asked.scope.project)
    texts, things, starts, ends = _arrays(asked, network)
    restart = np.zeros(len(texts) + len(things))
    for seeds in (
        {things[key]: 1 / len(network.sources[key]) for key in network.named_in(asked.query.text)},
        {texts[one]: value for one, value in asked.seeds.items() if one in texts},
    ):
        restart[list(seeds)] += np.array(list(seeds.values())) / (sum(seeds.values()) or 1)
    if not restart.any():
        return {}
    degree, rank = np.bincount(starts, minlength=len(restart)), restart
    for _ in range(_ROUNDS):
        arrived = np.bincount(ends, rank[starts] / degree[starts], len(restart))
        rank = (1 - _DAMPING) * restart + _DAMPING * arrived
    # Only what arrives by a link counts, so that a best hit is not paid for being one.
    ids, best = list(texts), np.argsort(-arrived[: len(texts)], kind="stable")[:_KEPT].tolist()
    return scaled({ids[at]: float(arrived[at]) for at in best})


def _arrays(asked: Asked, network: Network) -> tuple[dict[str, int], dict[str, int], Ints, Ints]:
    """A number for each text and each thing, and every link in both directions."""
    held, arrays = asked.home.cache.get("network arrays", (None, None))
    if held is not network:
        texts = {source: at for at, source in enumerate(network.of_source)}
        things = {key: at for at, key in enumerate(network.things, len(texts))}
        pairs = [(texts[source], things[key]) for source, keys in network.of_source.items() for key in keys]
        pairs += [(things[start], things[end]) for start, _, end in network.links]
        one, other = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        arrays = (texts, things, np.concatenate([one, other]), np.concatenate([other, one]))
        asked.home.cache["network arrays"] = (network, arrays)
    texts, things, starts, ends = arrays
    return texts, things, starts, ends


def spreading(asked: Asked) -> Values:
    """The best hits pass half of their activation to texts that share a thing or a link with them, for two hops."""
    network = load(asked.home, asked.scope.project)
    received: Values = defaultdict(float)
    for seed, strength in asked.seeds.items():
        active, seen = {seed: strength}, {seed}
        for _ in range(_HOPS):
            reached: Values = defaultdict(float)
            for one, activation in active.items():
                for other, closeness in _next_to(asked, network, one).items():
                    if other not in seen:
                        reached[other] = max(reached[other], activation * closeness / 2)
            seen.update(reached)
            for other, activation in reached.items():
                received[other] += activation
            active = dict(sorted(reached.items(), key=lambda pair: -pair[1])[:_WIDEST])
    return scaled(received)


def _next_to(asked: Asked, network: Network, one: str) -> Values:
    """A rarer shared thing makes two texts closer."""
    near: Values = defaultdict(float)
    for key in network.of_source.get(one, ()):
        sources = network.sources[key]
        for other in sources if len(sources) <= _WIDEST else ():
            near[other] = min(1.0, near[other] + (2 / len(sources)) ** 0.5)
    for link in memories.links_of(asked.home.db, one):
        near[link.other if link.memory == one else link.memory] = link.weight
    return near
