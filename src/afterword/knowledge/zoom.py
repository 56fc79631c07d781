"""Zooming from a project through its topics to memories, and back up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.knowledge.conversations import conversations, is_conversation
from afterword.knowledge.records import Topic
from afterword.knowledge.story import entry_of
from afterword.knowledge.topics import OTHER, Cluster, cluster
from afterword.projects import Project
from afterword.search.heat import heat
from afterword.store import memories
from afterword.text.sizes import one_line
from afterword.text.terms import terms

# A topic with more memories than fit on a screen is divided.
_DIVIDED_ABOVE = 25


def topics(home: Home, project: Project, wanted: str | None) -> list[Topic]:
    """Conversations count as well as memories, because most of what a project is about is never saved as a memory."""
    scope = memories.Scope(project=project.key, without_kinds=("prediction",))
    clusters = cluster(home, [*memories.listed(home.db, scope), *conversations(home.db, scope)])
    if wanted is None or not clusters:
        return [_topic(home, one, (project.name,)) for one in clusters]
    chosen, above = _choose(home, clusters, wanted)
    parents = (project.name, *above)
    parts = [_topic(home, part, (*parents, chosen.name)) for part in _parts(home, chosen)]
    return [replace(_topic(home, chosen, parents), subtopics=parts)]


def _choose(home: Home, clusters: Sequence[Cluster], wanted: str) -> tuple[Cluster, tuple[str, ...]]:
    """A topic, or a subtopic with the name of the topic above it."""
    if named := _named(clusters, wanted):
        return named, ()
    for parent in clusters:
        if named := next((one for one in _parts(home, parent) if one.name.casefold() == wanted.casefold()), None):
            return named, (parent.name,)
    fitting = max(clusters, key=lambda one: _fit(one, terms(wanted)))
    if wanted.isdigit() or not _fit(fitting, terms(wanted)):
        names = "; ".join(one.name for one in clusters[:8])
        raise BadInput(f"No topic fits {one_line(wanted, 100)!r}. The largest are: {names}.")
    return fitting, ()


def _named(clusters: Sequence[Cluster], wanted: str) -> Cluster | None:
    """By its number in the overview, its name, or the id of one of its memories."""
    for number, one in enumerate(clusters, 1):
        holds = len(wanted) >= 6 and any(memory.id.startswith(wanted.lower()) for memory in one.memories)
        if holds or wanted.casefold() in (str(number), one.name.casefold()):
            return one
    return None


def _fit(one: Cluster, words: Sequence[str]) -> float:
    """A few words name a subject, and many describe a detail, so the length decides which level counts for more."""
    asked = set(words)
    of_topic, of_memory = (1.0, 0.6) if len(words) < 10 else (0.5, 1.0) if len(words) > 30 else (1.0, 1.0)
    shared = [len(asked.intersection(terms(" ".join([m.text, *m.tags, *m.cues])))) for m in one.memories]
    named = len(asked.intersection(terms(" ".join(one.keywords))))
    return of_topic * (named + sum(shared) / len(shared)) + of_memory * max(shared)


def _parts(home: Home, whole: Cluster) -> list[Cluster]:
    is_large = len(whole.memories) > _DIVIDED_ABOVE and whole.name != OTHER
    parts = cluster(home, whole.memories, within=" ".join(terms(whole.name))) if is_large else []
    return parts if len(parts) > 1 else []


def _topic(home: Home, one: Cluster, parents: tuple[str, ...]) -> Topic:
    held = [memory for memory in one.memories if not is_conversation(memory)]
    # Rounded, so that of memories that are about as hot the more typical comes first.
    ranked = sorted(zip(held, heat(home, held), strict=True), key=lambda pair: -round(pair[1], 1))
    return Topic(
        name=one.name,
        keywords=one.keywords,
        size=len(one.memories),
        memories=[entry_of(memory) for memory, _ in ranked],
        conversations=[entry_of(memory) for memory in one.memories if is_conversation(memory)],
        parents=parents,
    )
