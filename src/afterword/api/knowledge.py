"""The library: the graph, topics, the story and gaps."""

from __future__ import annotations

from pathlib import PurePath

from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.knowledge.records import Graph
from afterword.projects import Folder, Project
from afterword.text.cleaning import clean

_MOST_SHOWN = 1000


class Knowledge(Base):
    def graph(
        self,
        thing: str | None = None,
        to: str | None = None,
        *,
        project: Folder = None,
        depth: int = 1,
        limit: int = 25,
    ) -> Graph:
        """An overview of the entity graph, the neighbours of a `thing`, or the path from it `to` another.

        `limit` bounds the nodes. An unknown name raises `BadInput`, which lists the nearest ones.
        """
        from afterword.knowledge import graph
        from afterword.recall.graph.network import load

        _check_range("limit", limit, _MOST_SHOWN)
        _check_range("depth", depth, 3)
        if thing is None and to is not None:
            raise BadInput("A path needs two ends. Name the thing that it starts from.")
        place = self._project(project)
        network = load(self._home, place.key)
        if thing is None:
            return graph.overview(network, limit)
        start = graph.find(network, _name(place, thing))
        if to is None:
            return graph.neighbours(network, start, depth, limit)
        return graph.path(network, start, graph.find(network, _name(place, to)))

    def causes(self, thing: str | None = None, *, project: Folder = None, limit: int = 20) -> Graph:
        """What tends to follow and precede a thing, three steps deep; with no thing, the best supported of all.

        An edge is an association unless its `basis` is `stated`. `limit` bounds the edges.
        """
        from afterword.knowledge import causes, graph
        from afterword.recall.graph.network import load

        _check_range("limit", limit, _MOST_SHOWN)
        place = self._project(project)
        network = load(self._home, place.key)
        return causes.chains(network, None if thing is None else graph.find(network, _name(place, thing)), limit)


def _check_range(what: str, value: int, most: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= most:
        raise BadInput(f"The {what} must be a whole number from 1 to {most}, not {value!r}.")


def _name(project: Project, given: str) -> str:
    name = clean(str(given))
    return project.relative(name) if PurePath(name).is_absolute() else name
