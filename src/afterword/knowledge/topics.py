"""Memories and conversations gathered into topics.

The name comes first: a topic is a phrase that several of them use, if they are alike in other ways too. So a name is
always somebody's own wording, and is true of what stands under it.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from afterword.english.subjects import is_generic
from afterword.home import Home
from afterword.knowledge.conversations import is_conversation
from afterword.knowledge.phrases import SAID, Phrases, examples_of
from afterword.records import Memory
from afterword.search import embedding
from afterword.search.embedding import Floats
from afterword.store import index

OTHER = "Other"
# A longer phrase is the better name, by this much for one, two and three words.
_LENGTHS = (1.0, 1.1, 1.15)
# How much a topic gains by being tight and by being large. Chosen by reading the topics of two real histories.
_TIGHT, _LARGE = 0.8, 0.6
_MOST_CANDIDATES, _MOST_WEIGHT = 2000, 3
# The mean cosine of a topic's members, by their words. Two that share one word by chance stay below it.
_ALIKE, _ALIKE_IF_TWO = 0.06, 0.12
# The cosine of a text's vector and a topic's, from which it joins without using the name.
_SAME_MEANING = 0.5


@dataclass(frozen=True, slots=True)
class Cluster:
    name: str  # unique within one clustering, whatever the case
    keywords: tuple[str, ...]  # the most telling first
    memories: tuple[Memory, ...]  # the most typical first
    phrase: str = ""  # the terms that gathered it


def cluster(
    home: Home, memories: Sequence[Memory], *, settled: Sequence[Cluster] = (), within: str = ""
) -> list[Cluster]:
    """Largest first. Every memory is in exactly one, and those like no other come last, under `OTHER`.

    The `settled` ones stay as they are and may gain some of the memories, so the cost follows what is new. No topic is
    named by the terms `within` alone. It reads stored vectors and loads no model. The memories' order does not matter.
    """
    ordered: list[Memory] = []
    groups: dict[str, list[int]] = {}
    for one in settled:
        examples = [one.memories[at] for at in examples_of(range(len(one.memories)))]
        groups[one.phrase] = list(range(len(ordered), len(ordered) + len(examples)))
        ordered += examples
    start = len(ordered)
    ordered += sorted(memories, key=lambda memory: (memory.observed, memory.text, memory.id))
    texts = Phrases(ordered)
    free = texts.join(groups, range(start, len(ordered)), SAID)
    found = dict(_gather(texts, free, set(within.split())))
    names = {phrase: texts.name(phrase, members) for phrase, members in found.items()}
    groups |= found
    alone = texts.join(groups, sorted(set(free).difference(*found.values())), 0)
    # A conversation has too few words in its title to be placed by them.
    saved = [at for at in alone if not is_conversation(ordered[at])]
    placed = dict(texts.nearest(groups, saved)) | dict(_by_meaning(home, ordered, groups, saved))
    for at, phrase in placed.items():
        groups[phrase].append(at)
    added = {phrase: tuple(ordered[at] for at in members if at >= start) for phrase, members in groups.items()}
    clusters = [replace(one, memories=one.memories + added[one.phrase]) for one in settled]
    taken = {OTHER.casefold(), *(one.name.casefold() for one in settled)}
    for phrase, name in names.items():
        unique = name if name.casefold() not in taken else f"{name} {len(taken)}"
        taken.add(unique.casefold())
        clusters.append(Cluster(unique, texts.keywords(groups[phrase]), added[phrase], phrase))
    rest = tuple(ordered[at] for at in alone if at not in placed)
    return sorted(clusters, key=lambda one: -len(one.memories)) + ([Cluster(OTHER, (), rest)] if rest else [])


def _gather(texts: Phrases, positions: Sequence[int], banned: set[str]) -> Iterator[tuple[str, list[int]]]:
    """The best phrase takes all that use it, then the next best takes from the rest."""
    shared = (phrase for phrase, times in texts.spread.items() if times > 1 and not banned.issuperset(phrase.split()))
    users: dict[str, list[int]] = {
        phrase: [] for phrase in heapq.nlargest(_MOST_CANDIDATES, shared, texts.spread.__getitem__)
    }
    for at in positions:
        weights = texts.weights[at]
        for phrase in weights.keys() & users.keys():
            if weights[phrase] >= SAID:
                users[phrase].append(at)
    free = set(positions)

    def worth(phrase: str) -> float:
        members = users[phrase] = [at for at in users[phrase] if at in free]
        if len(members) < 2 or (" " not in phrase and (is_generic(phrase) or not texts.is_a_name(phrase, members))):
            return 0
        likeness = texts.likeness(members)
        if likeness < (_ALIKE if len(members) > 2 or " " in phrase else _ALIKE_IF_TWO):
            return 0
        weight = math.fsum(min(texts.weights[at][phrase], _MOST_WEIGHT) for at in members)
        # Of many small groups some are alike by chance.
        likeness *= (len(members) - 1) / (len(members) + 1)
        return round(math.pow(likeness, _TIGHT) * math.pow(weight, _LARGE) * _LENGTHS[phrase.count(" ")], 6)

    queue = sorted((-value, phrase) for phrase in users if (value := worth(phrase)))
    while queue:
        _, phrase = heapq.heappop(queue)
        if free.issuperset(users[phrase]):
            free.difference_update(users[phrase])
            yield phrase, sorted(users[phrase], key=lambda at: -texts.weights[at][phrase])
        elif value := worth(phrase):
            heapq.heappush(queue, (-value, phrase))


def _by_meaning(
    home: Home, memories: Sequence[Memory], groups: dict[str, list[int]], alone: Sequence[int]
) -> list[tuple[int, str]]:
    """The topics of those that use no topic's name."""
    embedder = embedding.embedder_number(home)
    if not (embedder and groups and alone):
        return []

    def vectors(members: Sequence[int]) -> Floats:
        openings = [text for at in members for text in index.memory_texts(memories[at])[:1] or [""]]
        return embedding.unpack(index.vectors_of_texts(home.db, embedder, openings))

    samples = [examples_of(members) for members in groups.values()]
    own, *parts = np.split(vectors([*alone, *chain(*samples)]), np.cumsum([len(alone), *map(len, samples)])[:-1])
    centres = np.array([part.sum(axis=0) for part in parts])
    cosines = own @ (centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-6)).T
    phrases = list(groups)
    return [(at, phrases[row.argmax()]) for at, row in zip(alone, cosines, strict=True) if row.max() >= _SAME_MEANING]
