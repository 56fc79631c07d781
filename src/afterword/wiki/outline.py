"""Which articles a wiki has, and which memories each one holds.

A new memory joins the topic of its nearest neighbours. Only when enough has changed are all grouped afresh, and then a
topic keeps the file of the earlier one that it shares most memories with.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import itemgetter

from afterword.home import Home
from afterword.knowledge import topics as clustering
from afterword.records import Memory
from afterword.search import embedding
from afterword.search.nearest import nearest_memories
from afterword.store import index
from afterword.text.entities import entities
from afterword.text.terms import terms
from afterword.wiki.episodes import is_episode, title_from
from afterword.wiki.folder import CONCEPTS, CONNECTIONS
from afterword.wiki.markup import slug_for
from afterword.wiki.material import Material
from afterword.wiki.writer import Wiki

OTHER = "Other notes"
# Grouping afresh after this share has changed keeps its cost, spread over the changes, constant.
_REGROUP_AFTER = 0.15
_TOPICS_PER_CONNECTION = 4
_NEIGHBOURS, _MOST_THINGS = 6, 12
# Unrelated texts reach this cosine, and this share of a text's words weighted by rarity.
_CHANCE_COSINE, _CHANCE_SHARE = 0.3, 0.15
_FEWEST_EPISODES = 3


@dataclass(frozen=True, slots=True)
class Topic:
    title: str
    members: list[str]  # the most typical first
    related: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Outline:
    topics: dict[str, Topic] = field(default_factory=dict)  # by slug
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
    if not changes and not erasing:
        return old
    taken = {slug.casefold() for slug in (*wiki.folder.slugs(), *old.topics, *old.connections)}
    changes += old.changes
    if changes > _REGROUP_AFTER * len(old.things):
        topics, changes = _regrouped(wiki, material, old, taken), 0
    else:
        topics = _extended(wiki.home, material, old, taken)
    if erasing:
        topics = _renamed(topics, material, taken)
    things = {key: old.things[key] if key in old.things else _things(memory) for key, memory in active.items()}
    outline = Outline(_with_backlinks(topics), {}, things, changes)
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
    """Without bare proper names where they are mostly noise: in capitals, or in what an agent reported."""
    found = entities(memory.text[:4000])
    if is_episode(memory):
        return [entity.name for entity in found if entity.kind != "name"][:_MOST_THINGS]
    named = [entity.name for entity in found if entity.kind != "name" or not entity.name.isupper()]
    return list(dict.fromkeys([*memory.files, *named]))[:_MOST_THINGS]


def _new_slug(folder: str, title: str, taken: set[str]) -> str:
    slug = slug_for(folder, title, taken)
    taken.add(slug)
    return slug


def _vocabulary(memories: Iterable[Memory]) -> set[str]:
    return {term for memory in memories for term in terms(" ".join([memory.text, *memory.cues, *memory.tags]))}


def _worth_a_page(clusters: Iterable[clustering.Cluster]) -> Iterator[clustering.Cluster]:
    """Every memory is on a page. Conversations on a subject that seldom came up are left to the daily logs."""
    for cluster in clusters:
        saved = tuple(memory for memory in cluster.memories if not is_episode(memory))
        if cluster.name == clustering.OTHER:
            cluster = replace(cluster, memories=saved)
        elif saved != cluster.memories:
            cluster = replace(cluster, name=title_from(cluster.keywords) or cluster.name)
        if saved or len(cluster.memories) >= _FEWEST_EPISODES:
            yield cluster


def _regrouped(wiki: Wiki, material: Material, old: Outline, taken: set[str]) -> dict[str, Topic]:
    clusters, homes = [*_worth_a_page(clustering.cluster(wiki.home, list(material.active.values())))], old.homes()
    shared = Counter(
        (at, homes[earlier])
        for at, cluster in enumerate(clusters)
        for memory in cluster.memories
        for earlier in (memory.id, *memory.supersedes)
        if earlier in homes
    )
    edited, slugs = set(filter(wiki.is_edited, old.topics)), dict[int, str]()
    # A page that the user has edited keeps its file if any topic continues it.
    for at, slug in sorted(shared, key=lambda pair: (pair[1] not in edited, -shared[pair])):
        alike = (old.topics[slug].title == OTHER) == (clusters[at].name == clustering.OTHER)
        continued = 2 * shared[at, slug] >= len(old.topics[slug].members) and alike
        if at not in slugs and slug not in slugs.values() and (continued or slug in edited):
            slugs[at] = slug
    topics = {}
    for at, cluster in enumerate(clusters):
        title = OTHER if cluster.name == clustering.OTHER else cluster.name
        topics[slugs.get(at) or _new_slug(CONCEPTS, title, taken)] = Topic(title, [m.id for m in cluster.memories])
    return _with_related(topics, material)


def _extended(home: Home, material: Material, old: Outline, taken: set[str]) -> dict[str, Topic]:
    active, homes = material.active, old.homes()
    topics = {slug: replace(t, members=[m for m in t.members if m in active]) for slug, t in old.topics.items()}
    place = _placer(home, material, homes)
    for memory in (memory for key, memory in active.items() if key not in old.things):
        slug = _commonest(map(homes.get, memory.supersedes)) or place(memory)
        if is_episode(memory) and (slug is None or topics[slug].title == OTHER):
            continue
        slug = slug or next((slug for slug, topic in topics.items() if topic.title == OTHER), None)
        homes[memory.id] = slug = slug or _new_slug(CONCEPTS, OTHER, taken)
        topics.setdefault(slug, Topic(OTHER, [])).members.append(memory.id)
    for slug, topic in old.topics.items():
        if topic.title != OTHER and not all(member in active for member in topic.members):
            topics[slug] = _retitled(home, topics[slug], material)
    return {slug: topic for slug, topic in topics.items() if topic.members}


def _placer(home: Home, material: Material, homes: dict[str, str]) -> Callable[[Memory], str | None]:
    """Gives a newcomer's topic: by meaning among the memories, else by the rare words that it shares with any member."""
    words = {key: set(terms(memory.text[:1500])) for key, memory in material.active.items()}
    spread = Counter(term for held in words.values() for term in held)

    def by_meaning(memory: Memory) -> list[tuple[str, float]]:
        packed = index.vectors_of_texts(home.db, embedding.embedder_number(home), index.memory_texts(memory)[:1])
        if not any(packed):
            return []
        nearest = nearest_memories(home, memory.project, memory.text, embedding.unpack(packed)[0], _NEIGHBOURS)
        return [(other.id, cosine) for other, cosine in nearest if other.id in homes and cosine > _CHANCE_COSINE]

    def by_words(memory: Memory) -> list[tuple[str, float]]:
        weights = {term: math.log(1 + len(words) / spread[term]) for term in words[memory.id]}
        total, held = math.fsum(weights.values()) or 1, (key for key in homes if key in words)
        shares = [(key, math.fsum(map(weights.__getitem__, words[key] & words[memory.id])) / total) for key in held]
        return heapq.nlargest(_NEIGHBOURS, (pair for pair in shares if pair[1] > _CHANCE_SHARE), key=itemgetter(1))

    def place(memory: Memory) -> str | None:
        pull: dict[str, float] = defaultdict(float)
        for other, likeness in by_meaning(memory) or by_words(memory):
            pull[homes[other]] += likeness**2
        return max(pull, key=pull.__getitem__, default=None)

    return place


def _retitled(home: Home, topic: Topic, material: Material) -> Topic:
    """A title goes when the memories that it came from have gone."""
    members = [material.active[member] for member in topic.members]
    if not members or set(terms(topic.title)) <= _vocabulary(members):
        return topic
    name = clustering.cluster(home, members)[0].name
    return replace(topic, title=OTHER if name == clustering.OTHER else name)


def _renamed(topics: dict[str, Topic], material: Material, taken: set[str]) -> dict[str, Topic]:
    renamed = {}
    for slug, topic in topics.items():
        words = {term for word in slug.partition("/")[2].split("-") if not word.isdigit() for term in terms(word)}
        sound = slug == slug_for(CONCEPTS, topic.title, ()) or words <= {
            *terms(topic.title),
            *_vocabulary(map(material.active.__getitem__, topic.members)),
        }
        renamed[slug if sound else _new_slug(CONCEPTS, topic.title, taken)] = topic
    return topics if renamed.keys() == topics.keys() else _with_related(renamed, material)


def _with_related(topics: dict[str, Topic], material: Material) -> dict[str, Topic]:
    """Each topic's two nearest, by the words that are frequent in both and rare elsewhere."""
    counts = {
        slug: Counter(term for member in topic.members for term in _vocabulary([material.active[member]]))
        for slug, topic in topics.items()
    }
    spread = Counter(term for held in counts.values() for term in held)
    profiles = {}
    for slug, held in counts.items():
        weights = {
            term: times * math.log(len(topics) / spread[term]) for term, times in held.items() if spread[term] > 1
        }
        length = math.hypot(*sorted(weights.values())) or 1
        profiles[slug] = {term: weight / length for term, weight in weights.items()}

    def nearest(slug: str) -> list[str]:
        own = profiles[slug]
        likeness = {
            other: math.fsum(own[term] * theirs[term] for term in own.keys() & theirs.keys())
            for other, theirs in profiles.items()
            if other != slug
        }
        return sorted(likeness, key=lambda other: (topics[other].title == OTHER, -likeness[other]))[:2]

    return {slug: replace(topic, related=nearest(slug)) for slug, topic in topics.items()}


def _with_backlinks(topics: dict[str, Topic]) -> dict[str, Topic]:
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
