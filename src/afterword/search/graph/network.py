"""A project's graph in memory, with each thing under one key however it was spelled."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, pairwise

from afterword.errors import StoreBusy
from afterword.home import Home
from afterword.projects import is_inside
from afterword.search.graph.extract import namings, update
from afterword.store import graph, index
from afterword.store.graph import Linked, Mentioned
from afterword.text.entities import ENTITY_KINDS, Entity, entities
from afterword.text.terms import terms

# About a year of one team's work. Older conversations are left out, and memories never are.
_MOST_MENTIONS = 200_000
# A longer list of things, such as a directory listing, says nothing about any two of them.
_MOST_TOGETHER = 12
Place = tuple[str, int]  # a source and a part of it


class Network:
    """It never changes, so threads share it."""

    def __init__(self, mentions: list[Mentioned], links: Iterable[Linked]) -> None:
        self._aliases = _file_aliases(mentions)
        self.mentions: dict[str, list[Mentioned]] = {}  # oldest first
        for mention in mentions:
            self.mentions.setdefault(self.key(mention.name), []).append(mention)
        self.things = {key: _entity(key, found) for key, found in self.mentions.items()}
        self.links: dict[tuple[str, str, str], list[Linked]] = {}
        for link in links:
            start, end = self.key(link.start), self.key(link.end)
            if start != end and start in self.things and end in self.things:
                self.links.setdefault((start, link.relation, end), []).append(link)

    def key(self, name: str) -> str:
        folded = name.casefold()
        return self._aliases.get(folded, folded)

    def named_in(self, text: str) -> list[str]:
        """The known things in a question, where they are often typed in lower case."""
        words = re.findall(r"[\w./@-]*\w", text)
        names = [
            *(entity.name for entity in entities(text)),
            *words,
            *map(" ".join, pairwise(words)),
        ]
        return [key for key in dict.fromkeys(map(self.key, names)) if key in self.things]

    @cached_property
    def of_source(self) -> dict[str, list[str]]:
        """The things of each memory and turn."""
        found: dict[str, list[str]] = defaultdict(list)
        for key, sources in self.sources.items():
            for source in sources:
                found[source].append(key)
        return dict(found)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """The memories and turns of each thing."""
        return {key: list(dict.fromkeys(m.source for m in found)) for key, found in self.mentions.items()}

    @cached_property
    def _places(self) -> dict[Place, dict[str, None]]:
        places: dict[Place, dict[str, None]] = defaultdict(dict)
        for key, found in self.mentions.items():
            for mention in found:
                places[mention.source, mention.part][key] = None
        return places

    def together(self, key: str) -> dict[str, list[Mentioned]]:
        """What a thing occurs with, and its own mention in each source where it does."""
        found: dict[str, dict[str, Mentioned]] = defaultdict(dict)
        for mention in self.mentions[key]:
            others = self._places[mention.source, mention.part]
            for other in others if len(others) <= _MOST_TOGETHER else ():
                if other != key:
                    found[other].setdefault(mention.source, mention)
        return {other: list(by_source.values()) for other, by_source in found.items()}

    @cached_property
    def linked(self) -> dict[str, list[tuple[str, str, str]]]:
        """The typed links at each thing, in both directions."""
        found: dict[str, list[tuple[str, str, str]]] = {key: [] for key in self.things}
        for link in self.links:
            found[link[0]].append(link)
            found[link[2]].append(link)
        return found


def occasion(mention: Mentioned) -> int | str:
    """Its conversation or memory: a thing that one conversation names fifty times has come up once."""
    return mention.conversation or mention.source


def load(home: Home, project: str | None) -> Network:
    db = home.db
    try:
        update(db, project)
    except StoreBusy:
        # Behind a long write, what was read before is better than an error. An empty graph would mislead.
        if not graph.mentions(db, project, 1):
            raise
    with db.snapshot():
        progress = graph.progress(db)
        if progress.generation != index.generation(db):
            return Network([], [])
        held, network = home.cache.get("network", (None, None))
        if held != (project, progress):
            network = Network(graph.mentions(db, project, _MOST_MENTIONS), graph.links(db, project))
            home.cache["network"] = ((project, progress), network)
    assert isinstance(network, Network)
    return network


def about(home: Home, project: str, *names: str) -> Network:
    """The graph, with every mention of those of the names that are plain words."""
    network, more = load(home, project), list[Mentioned]()
    for name in names:
        thing = network.things.get(key := network.key(name), Entity("name", name))
        if re.fullmatch(r"[^\W_]+(?:[ -][^\W_]+)?", name) and terms(name) and thing.kind not in ("file", "error"):
            known = {(one.source, one.part) for one in network.mentions.get(key, ())}
            more += [one for one in namings(home.db, project, thing) if (one.source, one.part) not in known]
    if not more:
        return network
    mentions = sorted(
        chain(more, *network.mentions.values()), key=lambda one: (one.time or 0, one.source, one.position)
    )
    return Network(mentions, chain(*network.links.values()))


def _entity(key: str, found: list[Mentioned]) -> Entity:
    spellings = Counter(mention.name for mention in found if mention.name.casefold() == key)
    kinds = Counter(mention.kind for mention in found)
    # One odd sentence does not make a person of a word that a hundred others use as a plain name.
    likely = [kind for kind, times in kinds.items() if times * 4 >= max(kinds.values())]
    return Entity(min(likely, key=ENTITY_KINDS.index), spellings.most_common(1)[0][0])


def _file_aliases(mentions: list[Mentioned]) -> dict[str, str]:
    """`cart.py` and `/home/x/shop/src/cart.py` are `src/cart.py`, unless the project has two files that would fit."""
    files: dict[str, dict[str, bool]] = defaultdict(dict)
    for name, how in dict.fromkeys((m.name.casefold(), m.how) for m in mentions if m.kind == "file"):
        paths = files[name.rpartition("/")[2]]
        paths[name] = paths.get(name, False) or (how in ("changed", "cited") and is_inside(name))
    aliases = {}
    for paths in files.values():
        inside = [path for path in paths if is_inside(path)]
        real = [path for path in inside if paths[path]] or [
            path for path in inside if not any(other.endswith(f"/{path}") for other in inside)
        ]
        for path in paths.keys() - real:
            longer = [other for other in real if other.endswith(f"/{path}")]
            shorter = [other for other in real if path.endswith(f"/{other}") and not is_inside(path)]
            if len(longer) == 1 or shorter:
                aliases[path] = max(longer or shorter, key=len)
    return aliases
