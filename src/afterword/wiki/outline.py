"""Which articles a wiki has, and which memories each one holds.

What is new joins a topic that has a page if it can, so that pages stay put. Only when enough has changed are all chosen
afresh. A page that the user has edited keeps its file for as long as a topic continues it.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import permutations

from afterword.knowledge import topics as clustering
from afterword.knowledge.conversations import is_conversation
from afterword.records import Memory, short
from afterword.text.entities import entities
from afterword.text.terms import terms
from afterword.wiki.chapters import history_of
from afterword.wiki.folder import CONCEPTS, CONNECTIONS
from afterword.wiki.markup import slug_for
from afterword.wiki.material import Material
from afterword.wiki.writer import Wiki

OTHER = "Other notes"
_REGROUP_AFTER = 0.15
_TOPICS_PER_CONNECTION = 4
_MOST_THINGS, _TYPICAL, _MOST_SHARING = 12, 20, 3
_FEWEST_QUOTES = 2


@dataclass(frozen=True, slots=True)
class ArticleTopic:
    title: str
    members: list[str]  # the most typical first
    related: list[str] = field(default_factory=list)
    phrase: str = ""  # that gathered it


@dataclass(frozen=True, slots=True)
class Outline:
    topics: dict[str, ArticleTopic] = field(default_factory=dict)  # by slug
    connections: dict[str, str] = field(default_factory=dict)  # by slug: a thing that several topics name
    things: dict[str, list[str]] = field(default_factory=dict)  # what each memory names
    changes: int = 0  # memories that came or went since the last grouping

    def homes(self) -> dict[str, str]:
        """Each memory's topic."""
        return {member: slug for slug, topic in self.topics.items() for member in topic.members}


def load(wiki: Wiki) -> Outline:
    return wiki.records("outline", Outline).get("") or Outline()


def revise(wiki: Wiki, material: Material, old: Outline, *, erasing: bool) -> Outline:
    """With `erasing`, a file is renamed unless the memories that remain hold every word of its name."""
    active = material.active
    changes = len(active.keys() ^ old.things.keys())
    # The first release had no phrases, and titles of three keywords.
    is_current = all(topic.phrase or topic.title == OTHER for topic in old.topics.values())
    if not changes and not erasing and is_current:
        return old
    taken = {slug.casefold() for slug in (*wiki.folder.slugs(), *old.topics, *old.connections)}
    changes += old.changes
    afresh = not is_current or changes > _REGROUP_AFTER * len(old.things)
    topics = _grouped(wiki, material, old, [] if afresh else [*_settled(material, old)], taken)
    if erasing:
        topics = _renamed(topics, material, taken)
    things = {key: old.things[key] if key in old.things else _things(memory) for key, memory in active.items()}
    outline = Outline(_with_backlinks(topics), {}, things, 0 if afresh else changes)
    outline = replace(outline, connections=_connections(outline, old, taken))
    wiki.records("outline", Outline).put("", outline)
    return outline


def heirs(old: Outline, new: Outline) -> dict[str, str | None]:
    """For each article that is gone, the topic that now holds most of its memories."""
    homes = new.homes()
    found = {slug: _commonest(map(homes.get, topic.members)) for slug, topic in old.topics.items()}
    return {
        slug: found.get(slug)
        for slug in (*old.topics, *old.connections)
        if slug not in {**new.topics, **new.connections}
    }


def _commonest(slugs: Iterable[str | None]) -> str | None:
    return next((slug for slug, _ in Counter(filter(None, slugs)).most_common(1)), None)


def _things(memory: Memory) -> list[str]:
    """Without words in capitals, which are mostly noise. A conversation names too much to connect anything."""
    if is_conversation(memory):
        return []
    named = [one.name for one in entities(memory.text[:4000]) if one.kind != "name" or not one.name.isupper()]
    return list(dict.fromkeys([*memory.files, *named]))[:_MOST_THINGS]


def _new_slug(folder: str, title: str, taken: set[str]) -> str:
    slug = slug_for(folder, title, taken)
    taken.add(slug)
    return slug


def _vocabulary(memories: Iterable[Memory]) -> set[str]:
    return {term for memory in memories for term in terms(" ".join([memory.text, *memory.cues, *memory.tags]))}


def _worth_a_page(clusters: Iterable[clustering.Cluster]) -> Iterator[clustering.Cluster]:
    """Every memory is on a page. Conversations that have little to say on a subject are left to the daily logs."""
    for cluster in clusters:
        history = history_of(cluster.name, cluster.memories) if cluster.name != clustering.OTHER else []
        quoted = {chapter.id for chapter, _ in history}
        told = tuple(memory for memory in cluster.memories if memory.id in quoted or not is_conversation(memory))
        if len(told) > len(quoted) or len(history) >= _FEWEST_QUOTES:
            yield replace(cluster, memories=told)


def _settled(material: Material, old: Outline) -> Iterator[clustering.Cluster]:
    """A title goes when the memories that it came from have gone."""
    for topic in old.topics.values():
        members = tuple(material.active[member] for member in topic.members if member in material.active)
        is_whole = len(members) == len(topic.members)
        if topic.phrase and (is_whole or (len(members) > 1 and set(terms(topic.title)) <= _vocabulary(members))):
            yield clustering.Cluster(topic.title, (), members, topic.phrase)


def _grouped(
    wiki: Wiki, material: Material, old: Outline, settled: list[clustering.Cluster], taken: set[str]
) -> dict[str, ArticleTopic]:
    placed = {memory.id for one in settled for memory in one.memories}
    rest = [memory for key, memory in material.active.items() if key not in placed]
    clusters = [*_worth_a_page(clustering.cluster(wiki.home, rest, settled=settled))]
    # A chapter's id changes as it grows, but not the start of it.
    homes = {short(member): slug for member, slug in old.homes().items()}
    shared = Counter(
        (at, homes[short(earlier)])
        for at, cluster in enumerate(clusters)
        for memory in cluster.memories
        for earlier in (memory.id, *memory.supersedes)
        if short(earlier) in homes
    )
    titles = [OTHER if cluster.name == clustering.OTHER else cluster.name for cluster in clusters]
    known = {topic.title: slug for slug, topic in old.topics.items()}
    slugs, edited = (
        {at: known[title] for at, title in enumerate(titles) if title in known},
        set(filter(wiki.is_edited, old.topics)),
    )
    for (at, slug), times in shared.most_common():
        if (
            slug in edited
            and 2 * times >= len(old.topics[slug].members)
            and at not in slugs
            and slug not in slugs.values()
        ):
            slugs[at] = slug
    topics = {}
    for at, (title, cluster) in enumerate(zip(titles, clusters, strict=True)):
        members = [memory.id for memory in cluster.memories]
        topics[slugs.get(at) or _new_slug(CONCEPTS, title, taken)] = ArticleTopic(title, members, phrase=cluster.phrase)
    return _with_related(topics, material)


def _renamed(topics: dict[str, ArticleTopic], material: Material, taken: set[str]) -> dict[str, ArticleTopic]:
    renamed = {}
    for slug, topic in topics.items():
        words = {term for word in slug.partition("/")[2].split("-") if not word.isdigit() for term in terms(word)}
        sound = slug == slug_for(CONCEPTS, topic.title, ()) or words <= {
            *terms(topic.title),
            *_vocabulary(map(material.active.__getitem__, topic.members)),
        }
        renamed[slug if sound else _new_slug(CONCEPTS, topic.title, taken)] = topic
    return topics if renamed.keys() == topics.keys() else _with_related(renamed, material)


def _with_related(topics: dict[str, ArticleTopic], material: Material) -> dict[str, ArticleTopic]:
    """Each topic's two nearest, by the files and names that it shares with few others."""
    named = {term for topic in topics.values() for term in topic.phrase.split()}
    holders: dict[str, list[str]] = defaultdict(list)
    for slug, topic in topics.items():
        typical = [material.active[member] for member in topic.members[:_TYPICAL] if topic.title != OTHER]
        words = {term for memory in typical for term in terms(memory.text[:200])}
        for mark in {file for memory in typical for file in memory.files} | (words & named):
            holders[mark].append(slug)
    pull: dict[str, Counter[str]] = defaultdict(Counter)
    for slugs in (slugs for _, slugs in sorted(holders.items()) if len(slugs) <= _MOST_SHARING):
        for one, other in permutations(slugs, 2):
            pull[one][other] += 1
    return {slug: replace(t, related=[other for other, _ in pull[slug].most_common(2)]) for slug, t in topics.items()}


def _with_backlinks(topics: dict[str, ArticleTopic]) -> dict[str, ArticleTopic]:
    related = {slug: [other for other in topic.related if other in topics] for slug, topic in topics.items()}
    for slug, others in related.items():
        for other in others:
            if slug not in related[other]:
                related[other].append(slug)
    return {slug: replace(topic, related=related[slug]) for slug, topic in topics.items()}


def _connections(outline: Outline, old: Outline, taken: set[str]) -> dict[str, str]:
    """The things that most evenly span topics. One that has an article keeps it for as long as it spans two."""
    naming: dict[str, Counter[str]] = defaultdict(Counter)
    for member, slug in outline.homes().items():
        for thing in outline.things[member]:
            naming[thing][slug] += 1
    kept = {slug: thing for slug, thing in old.connections.items() if len(naming[thing]) > 1}
    # What is named everywhere connects nothing in particular.
    most = max(12, len(outline.things) // 20)
    spanning = {
        thing: counts.total() - max(counts.values())
        for thing, counts in naming.items()
        if len(counts) > 1 and 3 <= counts.total() <= most and thing not in kept.values()
    }
    room = max(0, math.ceil(len(outline.topics) / _TOPICS_PER_CONNECTION) - len(kept))
    best = sorted(spanning, key=lambda thing: (-spanning[thing], thing))[:room]
    return kept | {_new_slug(CONNECTIONS, thing.rpartition("/")[2], taken): thing for thing in best}
