"""Readable parts of the entity graph: an overview, the neighbours of a thing, and the path between two."""

from __future__ import annotations

import difflib
import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from afterword.errors import BadInput
from afterword.knowledge.records import Edge, Graph, Node
from afterword.projects import is_inside
from afterword.search.graph.network import Network, occasion
from afterword.store.graph import Linked, Mentioned
from afterword.text.sizes import one_line
from afterword.times import from_ms

TOGETHER = "occurs_with"
EMPTY = "Nothing here names a file, symbol, package or error yet. Try `afterword ingest` or `afterword remember`."
_SOURCES, _SOURCES_IN_FOCUS = 3, 200
_LONGEST_PATH = 6
Paths = Mapping[str, tuple[str, ...]]


def find(network: Network, given: str) -> str:
    """The key of the thing that a typed name means."""
    name = given.strip().strip("`").removesuffix("()").removeprefix("./")
    if not name:
        raise BadInput("The name is empty. Give a file, symbol, package, error, service or person.")
    if not network.things:
        raise BadInput(EMPTY)
    if (key := network.key(name)) in network.things:
        return key
    ending = _namesakes(network, key)
    if len(ending) == 1:
        return ending[0]
    if ending:
        raise BadInput(f"Several things are called {one_line(name, 100)!r}. Choose one: {_listed(network, ending)}.")
    names = ", ".join(network.things[other].name for other in _nearest(network, key[:200]))
    raise BadInput(f"Nothing is known as {one_line(name, 100)!r}. The nearest names: {names}.")


def _namesakes(network: Network, key: str) -> list[str]:
    return [other for other in network.things if other.endswith((f"/{key}", f".{key}")) or other == f"{key} fails"]


def _listed(network: Network, keys: list[str]) -> str:
    usual = heapq.nlargest(5, keys, key=lambda key: len(network.sources[key]))
    return ", ".join(network.things[key].name for key in usual) + (f" and {len(keys) - 5} more" if keys[5:] else "")


def _nearest(network: Network, key: str) -> list[str]:
    known = sorted(network.things, key=lambda other: -len(network.sources[other]))
    short = {re.split(r"/(?=.)", other)[-1]: other for other in reversed(known)}
    close = [short[name] for name in difflib.get_close_matches(key.rpartition("/")[2], short, 5, 0.6)]
    return list(dict.fromkeys([other for other in known if key in other][:3] + close))[:5] or known[:5]


def prominence(network: Network, key: str) -> float:
    """A memory counts for more than a conversation, and a word that is merely capitalised for less than a file."""
    occasions = {occasion(mention) for mention in network.mentions[key]}
    weight = sum(1 if isinstance(one, int) else 2 for one in occasions)
    if network.things[key].kind == "file" and not is_inside(key):
        return weight * 0.2
    return weight * {"name": 0.2, "decision": 0.2, "solution": 0.2, "symbol": 0.6}.get(network.things[key].kind, 1)


def overview(network: Network, limit: int) -> Graph:
    """The most prominent things and the heaviest links among them. Each keeps its own best link, so few stand alone."""
    chosen = dict.fromkeys(heapq.nlargest(limit, network.things, key=lambda key: prominence(network, key)))
    around = {key: [pair for pair in _edges_at(network, key) if pair[0] in chosen] for key in chosen}
    best = [edge for edges in around.values() for _, edge in edges[:1]]
    rest = sorted((edge for edges in around.values() for _, edge in edges), key=_rank)
    distinct = {(edge.start, edge.relation, edge.end): edge for edge in best + rest}
    edges = sorted(list(distinct.values())[: limit * 3 // 2], key=_rank)
    return assemble(network, dict.fromkeys(chosen, ()), edges, note=None if chosen else EMPTY)


def neighbours(network: Network, key: str, depth: int, limit: int) -> Graph:
    paths: dict[str, tuple[str, ...]] = {key: (key,)}
    edges: dict[Edge, None] = {}
    frontier, left_out = [key], set()
    for remaining in range(depth, 0, -1):
        each = max(1, (limit - len(paths)) // remaining // max(1, len(frontier)))
        reached = []
        for one in frontier:
            stop = min(limit, len(paths) + each)
            for other, edge in _edges_at(network, one):
                if other not in paths and len(paths) < stop:
                    paths[other] = (*paths[one], other)
                    reached.append(other)
                if paths.get(other, ())[:-1] == paths[one]:
                    edges[edge] = None
                left_out.add(other)
        frontier = reached
    more = len(left_out - paths.keys())
    notes = [f"The {len(paths) - 1:,} closest of {more + len(paths) - 1:,} neighbours are shown."] if more else []
    others = [other for other in _namesakes(network, key.rpartition("/")[2]) if other != key and is_inside(other)]
    notes += [f"Others have the same name: {_listed(network, others)}."] if others else []
    return assemble(network, paths, edges, focus=(key,), note=" ".join(notes) or None)


def path(network: Network, start: str, end: str) -> Graph:
    """The cheapest way, where a stated link costs least and passing through something ubiquitous costs more."""
    queue: list[tuple[float, tuple[str, ...]]] = [(0.0, (start,))]
    seen = set()
    while queue:
        cost, way = heapq.heappop(queue)
        if (one := way[-1]) == end:
            steps = (_edges_at(network, a, only=b)[0][1] for a, b in pairwise(way))
            return assemble(network, {key: way[: at + 1] for at, key in enumerate(way)}, steps, focus=(start, end))
        if one in seen or len(way) > _LONGEST_PATH:
            continue
        seen.add(one)
        costs = {other: 1 + 1 / len(found) for other, found in network.together(one).items()}
        costs |= {other: 1.0 for link in network.linked[one] for other in (link[0], link[2])}
        toll = math.log(len(network.sources[one])) / 4
        for other in costs.keys() - seen:
            heapq.heappush(queue, (cost + toll + costs[other], (*way, other)))
    note = f"Nothing links {network.things[start].name} and {network.things[end].name}."
    return assemble(network, {start: (start,), end: ()}, [], focus=(start, end), note=note)


def _edges_at(network: Network, key: str, only: str | None = None) -> list[tuple[str, Edge]]:
    """Each with the key at its other end, best first. Two things with a typed link are not also said to occur together."""
    typed = [(link[2] if link[0] == key else link[0], link) for link in network.linked[key]]
    found = [(other, typed_edge(network, link)) for other, link in typed if only in (None, other)]
    linked = {other for other, _ in typed}
    for other, mentions in network.together(key).items():
        if other not in linked and only in (None, other):
            found.append((other, edge(network, (min(key, other), TOGETHER, max(key, other)), mentions, "together")))
    vague = {other for other, _ in found if network.things[other].kind == "name"}
    return sorted(found, key=lambda pair: (_rank(pair[1])[0] / (3 if pair[0] in vague else 1), _rank(pair[1])))


def _rank(one: Edge) -> tuple[float, str, str, str]:
    return -one.count * {"stated": 4, "edits": 1.5}.get(one.basis, 1), one.start, one.end, one.relation


def typed_edge(network: Network, link: tuple[str, str, str]) -> Edge:
    found = network.links[link]
    stated = [one for one in found if one.stated]
    return edge(network, link, stated or found, "stated" if stated else "edits")


def edge(network: Network, link: tuple[str, str, str], found: Sequence[Mentioned | Linked], basis: str) -> Edge:
    times = [one.time for one in found if one.time is not None]
    recorded = [one.recorded for one in found if one.recorded is not None]
    return Edge(
        start=network.things[link[0]].name,
        relation=link[1],
        end=network.things[link[2]].name,
        count=len(found),
        basis=basis,
        first=from_ms(min(times)) if times else None,
        last=from_ms(max(times)) if times else None,
        recorded=from_ms(max(recorded)) if recorded else None,
        sources=sources_of(found),
    )


def sources_of(found: Sequence[Mentioned | Linked], most: int = _SOURCES) -> tuple[str, ...]:
    """Memories before turns, and the newest first."""
    ordered = sorted(found, key=lambda one: not one.conversation)
    return tuple(dict.fromkeys(one.source for one in reversed(ordered)))[:most]


def assemble(
    network: Network, paths: Paths, edges: Iterable[Edge], *, focus: tuple[str, ...] = (), note: str | None = None
) -> Graph:
    def names(keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(network.things[key].name for key in keys)

    return Graph(
        nodes=[
            replace(_node(network, key, _SOURCES_IN_FOCUS if key in focus else _SOURCES), path=names(way))
            for key, way in paths.items()
        ],
        edges=list(edges),
        focus=names(focus),
        totals=dict(Counter(thing.kind for thing in network.things.values()).most_common()),
        note=note,
    )


def _node(network: Network, key: str, sources: int) -> Node:
    thing, mentions = network.things[key], len(network.sources[key])
    return Node(
        name=thing.name,
        kind=thing.kind,
        mentions=mentions,
        depth="deep" if mentions >= 5 else "medium" if mentions >= 2 else "shallow",
        sources=sources_of(network.mentions[key], sources),
    )
