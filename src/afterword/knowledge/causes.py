"""What tends to lead to what. Only a link that a source states is called a cause; the rest are associations."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from afterword.knowledge import independence
from afterword.knowledge.graph import assemble, edge, typed_edge
from afterword.knowledge.records import Edge, Graph
from afterword.projects import is_inside
from afterword.search.graph.network import Network, occasion
from afterword.store.graph import Mentioned

PRECEDES = "tends_to_precede"
_REPEATS = 3
_DEPTH = 3
_HOUR = 3_600_000
_HOURS, _MOST_COLUMNS, _FEWEST_COLUMNS, _FEWEST_ROWS = 168, 25, 5, 10
_BASES = ("stated", "edits", "pc", "order")  # the best evidence first
_Found = Iterator[tuple[str, str, Edge]]


def chains(network: Network, key: str | None, limit: int) -> Graph:
    """What follows a thing and what precedes it, nearest first. With no thing, the best supported links of all."""
    events = _events(network)
    table = _by_hour(events, key)
    links: dict[tuple[str, str], Edge] = {}
    for start, end, link in (*_recorded(network), *_by_pc(network, table), *_by_order(network, events)):
        # The edits after a failed run are its repair, which `resolved_by` records.
        repair = link.basis != "stated" and start.endswith(" fails") and network.things[end].kind != "error"
        if not repair and (link.basis != "pc" or (end, start) not in links):
            links.setdefault((start, end), link)
    ranked = sorted(links, key=lambda pair: _rank(network, pair[1], links[pair]))
    if key is None:
        chosen = ranked[:limit]
        paths: dict[str, tuple[str, ...]] = {one: () for pair in chosen for one in pair}
    else:
        chosen, paths = _walk(ranked, key, limit)
    notes = [] if chosen else [f"No source states a cause, and no order of events has recurred {_REPEATS} times."]
    if not table:
        notes.append(
            f"The PC algorithm has insufficient data: it needs {_FEWEST_COLUMNS} things over {_FEWEST_ROWS} active hours."
        )
    return assemble(
        network, paths, map(links.__getitem__, chosen), focus=(key,) if key else (), note=" ".join(notes) or None
    )


def _rank(network: Network, end: str, link: Edge) -> tuple[object, ...]:
    support = link.count * (link.count / (link.out_of or link.count)) ** 0.5
    return (
        link.basis != "stated",
        network.things[end].kind != "error",
        _BASES.index(link.basis),
        -support,
        link.start,
        link.end,
    )


def _walk(
    ranked: list[tuple[str, str]], key: str, limit: int
) -> tuple[list[tuple[str, str]], dict[str, tuple[str, ...]]]:
    """Effects and causes are followed apart, and each step keeps fewer branches than the one before."""
    chosen: dict[tuple[str, str], None] = {}
    paths: dict[str, tuple[str, ...]] = {key: (key,)}
    frontier = [(key, 0), (key, 1)]
    for depth in range(_DEPTH):
        reached = []
        for one, side in frontier:
            onward = [pair for pair in ranked if pair[side] == one and pair[1 - side] not in paths]
            for pair in onward[: max(1, limit // 4) if depth == 0 else 1]:
                if len(chosen) < limit:
                    chosen[pair] = None
                    paths[pair[1 - side]] = (*paths[one], pair[1 - side])
                    reached.append((pair[1 - side], side))
        frontier = reached
    return list(chosen), paths


def _recorded(network: Network) -> _Found:
    """Causes that a source states, then failures that kept following an edit."""
    for start, relation, end in network.links:
        if relation == "caused":
            yield start, end, typed_edge(network, (start, relation, end))
    for (error, relation, file), found in network.links.items():
        if relation == "preceded_by" and len(found) >= _REPEATS:
            edits = sum(mention.how == "changed" for mention in network.mentions[file])
            yield (
                file,
                error,
                replace(edge(network, (file, PRECEDES, error), found, "edits"), out_of=max(edits, len(found))),
            )


def _events(network: Network) -> list[tuple[str, Mentioned]]:
    """Where a conversation changed files, what it did and what broke. Elsewhere, what was named."""
    worked = {m.conversation for found in network.mentions.values() for m in found if m.how == "changed"}
    return [
        (key, mention)
        for key, found in network.mentions.items()
        if (kind := network.things[key].kind) not in ("name", "person") and (kind != "file" or is_inside(key))
        for mention in found
        if mention.how == "changed" or kind == "error" or mention.conversation not in worked
    ]


def _by_order(network: Network, events: list[tuple[str, Mentioned]]) -> _Found:
    """The quick rule: one came first on at least three occasions, and more often than the other did."""
    firsts: dict[str, dict[int | str, Mentioned]] = defaultdict(dict)
    for key, mention in sorted(events, key=lambda pair: pair[1].position):
        firsts[key].setdefault(occasion(mention), mention)
    occasions: dict[int | str, list[tuple[int, str]]] = defaultdict(list)
    for key, found in firsts.items():
        for one, mention in found.items() if len(found) >= _REPEATS else ():
            occasions[one].append((mention.position, key))
    for key, found in firsts.items():
        after: dict[str, list[Mentioned]] = defaultdict(list)
        for one, mention in found.items() if len(found) >= _REPEATS else ():
            for position, other in occasions[one]:
                if position > mention.position:
                    after[other].append(firsts[other][one])
        for other, following in after.items():
            together = len(found.keys() & firsts[other].keys())
            # What happens nearly every time follows everything, so it must be at least as likely here as elsewhere.
            likelier = together * len(occasions) >= len(found) * len(firsts[other])
            if len(following) >= _REPEATS and 2 * len(following) > together and likelier:
                following.sort(key=lambda mention: mention.time or 0)
                yield key, other, replace(edge(network, (key, PRECEDES, other), following, "order"), out_of=len(found))


def _by_hour(events: list[tuple[str, Mentioned]], focus: str | None) -> dict[str, dict[int, Mentioned]]:
    """The busiest things in the latest active hours, or nothing if there are too few."""
    timed = [(key, mention.time // _HOUR, mention) for key, mention in events if mention.time is not None]
    hours = set(heapq.nlargest(_HOURS, {hour for _, hour, _ in timed}))
    seen: dict[str, dict[int, Mentioned]] = defaultdict(dict)
    for key, hour, mention in timed:
        if hour in hours:
            seen[key].setdefault(hour, mention)
    varied = [key for key in seen if _REPEATS <= len(seen[key]) < len(hours)]
    table = {key: seen[key] for key in heapq.nlargest(_MOST_COLUMNS, varied, lambda k: (k == focus, len(seen[k]), k))}
    rows = {hour for found in table.values() for hour in found}
    table = {key: found for key, found in table.items() if len(found) < len(rows)}
    return table if len(table) >= _FEWEST_COLUMNS and len(rows) >= _FEWEST_ROWS else {}


def _by_pc(network: Network, table: dict[str, dict[int, Mentioned]]) -> _Found:
    """PC finds the direct dependences. The clock overrules its directions, since nothing leads to what came before it."""
    if not table:
        return
    keys, hours = list(table), sorted({hour for found in table.values() for hour in found})
    edges = independence.discover(np.array([[hour in table[key] for key in keys] for hour in hours], dtype=np.float64))
    for (one, other), correlation in edges.items():
        start, end = table[keys[one]], table[keys[other]]
        shared = sorted(start.keys() & end.keys())
        ahead = sum((start[hour].time, start[hour].position) < (end[hour].time, end[hour].position) for hour in shared)
        enough = 2 * ahead > len(shared) if (other, one) in edges else 2 * ahead >= len(shared)
        if correlation > 0 and len(shared) >= _REPEATS and enough:
            link = edge(network, (keys[one], PRECEDES, keys[other]), [end[hour] for hour in shared], "pc")
            yield keys[one], keys[other], replace(link, out_of=len(start), correlation=round(correlation, 2))
