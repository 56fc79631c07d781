"""The library: the graph, topics, the story and gaps."""

from __future__ import annotations

from datetime import datetime
from pathlib import PurePath

from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.knowledge.records import Coverage, Gap, Graph, Story, Topic
from afterword.projects import Folder, Project
from afterword.records import Saved
from afterword.store import memories, transcripts
from afterword.store.memories import Scope
from afterword.text.clean import clean
from afterword.times import parse_past, to_ms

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
        from afterword.search.graph.network import about

        _check_range("limit", limit, _MOST_SHOWN)
        _check_range("depth", depth, 3)
        if thing is None and to is not None:
            raise BadInput("A path needs two ends. Name the thing that it starts from.")
        place = self._project(project)
        network = about(self._home, place.key, *(_name(place, one).strip() for one in (thing, to) if one))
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
        from afterword.search.graph.network import load

        _check_range("limit", limit, _MOST_SHOWN)
        place = self._project(project)
        network = load(self._home, place.key)
        return causes.chains(network, None if thing is None else graph.find(network, _name(place, thing)), limit)

    def topics(self, topic: str | None = None, *, project: Folder = None) -> list[Topic]:
        """The project's topics, largest first, or only the one that `topic` picks, with its subtopics.

        `topic` is a number from 1, a name, words about it, or the id of one of its memories.
        """
        from afterword.knowledge.zoom import topics

        return topics(self._home, self._project(project), None if topic is None else _typed(topic, "topic"))

    def story(
        self,
        about: str | None = None,
        *,
        project: Folder = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        by: str = "day",
        limit: int = 10,
    ) -> Story:
        """What happened, `by` day or topic. `about` keeps the turns and memories that hold all its words."""
        from afterword.knowledge.story import story

        _check_range("limit", limit, _MOST_SHOWN)
        if by not in ("day", "topic"):
            raise BadInput(f"A story is told by day or by topic, not by {by!r}.")
        now = self._home.now()
        start, end = parse_past(since, now, "--since"), parse_past(until, now, "--until", end_of_day=True)
        if start and end and start > end:
            raise BadInput("--since is later than --until. Swap them.")
        scope = Scope(
            project=self._project(project).key,
            history=True,
            without_kinds=("prediction",),
            since=to_ms(start) if start else None,
            until=to_ms(end) if end else None,
        )
        return story(self._home, scope, None if about is None else _typed(about, "subject"), by, limit)

    @uses_models
    def note(self, name: str, *, project: Folder = None, conversation: str | None = None) -> Saved:
        """Save a note under `name` from a conversation: by default the current one, else the project's latest."""
        from afterword.ingest import files
        from afterword.knowledge import notes

        home, name, place = self._home, _typed(name, "note's name"), self._project(project, writing=True)
        # The exchange that asks for the note has not been read yet.
        if (session := home.conversation()) and home.settings.capture.enabled:
            files.ingest(home, [p for p in transcripts.stamps(home.db) if session in p.name and p.is_file()], None)
        return notes.write(home, notes.conversation_for(home, place, conversation), name)

    @uses_models
    def gaps(self, *, project: Folder = None, limit: int = 20) -> list[Gap]:
        """What memory lacks or doubts, the most severe first."""
        from afterword.knowledge.gaps import gaps
        from afterword.memory.staleness import refresh

        _check_range("limit", limit, _MOST_SHOWN)
        home, place = self._home, self._project(project)
        held = memories.listed(home.db, Scope(project=place.key, without_kinds=("prediction",)))
        return gaps(home, place, refresh(home, place, held), limit)

    @uses_models
    def coverage(self, question: str, *, project: Folder = None) -> Coverage:
        """How well memory covers one question."""
        from afterword.knowledge.gaps import coverage

        return coverage(self._home, self._project(project), _typed(question, "question")[:4000])


def _typed(given: str, what: str) -> str:
    if not (text := clean(str(given)).strip()):
        raise BadInput(f"The {what} is empty. Give a word or more.")
    return text


def _check_range(what: str, value: int, most: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= most:
        raise BadInput(f"The {what} must be a whole number from 1 to {most}, not {value!r}.")


def _name(project: Project, given: str) -> str:
    name = clean(str(given))
    return project.relative(name) if PurePath(name).is_absolute() else name
