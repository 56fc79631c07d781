"""Memories and conversations gathered into topics.

The name comes first: a topic is a phrase that several of them use, if they are alike in other ways too. So a name is
always somebody's own wording, and is true of what stands under it.
"""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from afterword.english.subjects import can_name, is_generic
from afterword.home import Home
from afterword.knowledge.conversations import is_conversation
from afterword.learn.keep import BY_RULES
from afterword.records import Memory
from afterword.search import embedding
from afterword.search.embedding import Floats
from afterword.store import index
from afterword.text.diagnostics import ERROR
from afterword.text.terms import UNSPACED, terms

OTHER, _HABITS, _ERRORS = "Other", "Standing requests", "Recurring errors"
_LONGEST_READ = 300
_CHANGE_TYPE = re.compile(r"^[a-z]+!?: ")  # as in "feat: "
_ADDRESS = re.compile(r"\S*/\S*")
_WORD_OR_BREAK = re.compile(rf"[{UNSPACED}]{{2}}|[^\W_{UNSPACED}]+(?:['’]\w+)?|[^\w\s-]")
# A longer phrase is the better name, by this much for one, two and three words.
_LENGTHS = (1.0, 1.1, 1.15)
# A subject is named in the first three words.
_EARLY = 1.2
_MOST_WEIGHT = 3
# How much a topic gains by being tight and by being large. Chosen by reading the topics of two real histories.
_TIGHT, _LARGE = 0.8, 0.6
_MOST_CANDIDATES, _SAMPLE, _USUAL = 2000, 12, 0.3
# The mean cosine of a topic's members, by their words. Two that share one word by chance stay below it.
_ALIKE, _ALIKE_IF_TWO = 0.06, 0.12
# The cosines of a text and a topic, by vectors and by words, from which it joins without using the name.
_SAME_MEANING, _SAME_WORDS = 0.5, 0.15


@dataclass(frozen=True, slots=True)
class Cluster:
    name: str  # unique within one clustering, whatever the case
    keywords: tuple[str, ...]  # the most telling first
    memories: tuple[Memory, ...]  # the most typical first
    phrase: str = ""  # the terms that gathered it


def cluster(home: Home, memories: Sequence[Memory], *, keep: Sequence[str] = (), within: str = "") -> list[Cluster]:
    """Largest first. Every memory is in exactly one, and those like no other come last, under `OTHER`.

    The phrases in `keep` choose their members first, and those made of the terms `within` choose none.
    It reads the stored vectors and loads no model. The order in which the memories are given does not matter.
    """
    ordered = sorted(memories, key=lambda memory: (memory.observed, memory.text, memory.id))
    texts = _Texts(ordered)
    groups = dict(_gather(texts, keep, set(within.split())))
    names = {phrase: texts.name(phrase, members) for phrase, members in groups.items()}
    alone: list[int] = []
    for at in sorted(set(range(len(ordered))).difference(*groups.values())):
        used = [phrase for phrase in texts.weights[at] if phrase in groups]
        (groups[max(used, key=texts.weights[at].__getitem__)] if used else alone).append(at)
    # A conversation has too few words in its title to be placed by them.
    saved = [at for at in alone if not is_conversation(ordered[at])]
    for at, phrase in (dict(texts.nearest(groups, saved)) | dict(_by_meaning(home, ordered, groups, saved))).items():
        groups[phrase].append(at)
    clusters, taken = [], {OTHER.casefold()}
    for phrase, members in sorted(groups.items(), key=lambda pair: -len(pair[1])):
        name = names[phrase] if names[phrase].casefold() not in taken else f"{names[phrase]} {len(taken)}"
        taken.add(name.casefold())
        clusters.append(Cluster(name, texts.keywords(members), tuple(ordered[at] for at in members), phrase))
    rest = sorted(set(alone).difference(*groups.values()))
    return clusters + ([Cluster(OTHER, (), tuple(ordered[at] for at in rest))] if rest else [])


def _labels(memory: Memory) -> Iterator[tuple[str, float]]:
    """The texts that may name a memory's topic, and how far each is meant as a name."""
    if memory.source.name == BY_RULES and (memory.kind == "preference" or ERROR in memory.data):
        # These are written to a pattern, or in an error's words, and neither names a subject.
        yield _ERRORS if ERROR in memory.data else _HABITS, 2.0
        return
    opening = _CHANGE_TYPE.sub("", memory.text[:_LONGEST_READ]) if is_conversation(memory) else memory.text[:_LONGEST_READ]
    yield _ADDRESS.sub(",", opening) if "/" in opening else opening, 1.0
    # A conversation's tag is its branch, on which other work gets done too. A note's may only say where it came from.
    tags = (tag.replace("-", " ") for tag in memory.tags if tag != memory.source.host)
    yield from ((tag, 0.8 if is_conversation(memory) else 2.0) for tag in tags)
    yield from ((re.sub(r"[-_]", " ", file.rpartition("/")[2].partition(".")[0]), 0.6) for file in memory.files[:1])
    yield from ((cue, 1.0 if is_conversation(memory) else 0.6) for cue in memory.cues[:3])


@lru_cache(maxsize=60_000)
def _read(word: str) -> tuple[str, bool]:
    """Its term, which is empty if no phrase may hold it, and whether a phrase may begin or end with it."""
    own = terms(word) if 1 < len(word) <= 30 and not word[0].isdigit() else None
    return (own[-1], can_name(word)) if own else ("", False)


def _phrases(text: str) -> dict[str, tuple[int, int]]:
    """Runs of up to three words, as terms, each with its place among the text's words."""
    found = {}
    before = earlier = ("", False)
    for at, read in enumerate(map(_read, _WORD_OR_BREAK.findall(text))):
        if read[1]:
            found[read[0]] = (at, at)
            if before[1]:
                found[f"{before[0]} {read[0]}"] = (at - 1, at)
            if before[0] and earlier[1]:
                found[f"{earlier[0]} {before[0]} {read[0]}"] = (at - 2, at)
        earlier, before = before, read
    return found


class _Texts:
    """The phrases of each memory, by its position."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories = memories
        self.weights: list[dict[str, float]] = []
        for memory in memories:
            weights: dict[str, float] = {}
            for text, weight in _labels(memory):
                own = {phrase: weight * (_EARLY if at < 3 else 1) for phrase, (at, _) in _phrases(text).items()}
                weights |= own | {phrase: weights[phrase] + weight for phrase in own.keys() & weights.keys()}
            self.weights.append(weights)
        self.spread = Counter(chain.from_iterable(self.weights))
        self._bags: dict[int, dict[str, float]] = {}

    def _bag(self, at: int) -> dict[str, float]:
        """Its words and files, weighted by rarity, to unit length."""
        if at not in self._bags:
            total = len(self.weights) + 10
            bag = {
                word: weight * math.log(total / (self.spread[word] + 1))
                for word, weight in self.weights[at].items()
                if " " not in word
            }
            bag |= {f"/{file}": 2.5 for file in self._memories[at].files}
            length = math.hypot(*bag.values()) or 1
            self._bags[at] = {word: weight / length for word, weight in bag.items()}
        return self._bags[at]

    def _centre(self, members: Sequence[int]) -> dict[str, float]:
        total: dict[str, float] = defaultdict(float)
        for at in _sample(members):
            for word, weight in self._bag(at).items():
                total[word] += weight
        return total

    def likeness(self, members: Sequence[int]) -> float:
        size = len(_sample(members))
        return (math.hypot(*self._centre(members).values()) ** 2 - size) / (size * (size - 1))

    def nearest(self, groups: dict[str, list[int]], alone: Sequence[int]) -> Iterator[tuple[int, str]]:
        """For those that use no topic's name, the topic whose other words they share."""
        holders: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for phrase, members in groups.items() if alone else ():
            centre = self._centre(members)
            length = math.hypot(*centre.values())
            for word in heapq.nlargest(_SAMPLE, centre, centre.__getitem__):
                holders[word].append((phrase, centre[word] / length))
        for at in alone:
            pull: dict[str, float] = defaultdict(float)
            for word, weight in self._bag(at).items():
                for phrase, theirs in holders.get(word, ()):
                    pull[phrase] += weight * theirs
            if max(pull.values(), default=0) >= _SAME_WORDS:
                yield at, max(pull, key=pull.__getitem__)

    def is_a_name(self, word: str, members: Sequence[int]) -> bool:
        """Requests are full of verbs and small talk. One word of theirs counts only if files or branches go by it."""
        sample = [self._memories[at] for at in _sample(members)]
        talks = [word in _names(one.files[:2], one.tags) for one in sample if is_conversation(one)]
        return len(sample) - len(talks) > len(talks) or 2 * sum(talks) > len(talks)

    def name(self, phrase: str, members: Sequence[int]) -> str:
        """The phrase, or a longer one around it that most members use."""
        sample = _sample(members)
        around = Counter(other for at in sample for other in self.weights[at] if f" {phrase} " in f" {other} ")
        said = {other for at in sample for other in around if self.weights[at].get(other, 0) >= 1}
        least = max(2, _USUAL * len(sample))
        usual = [
            phrase,
            *(other for other, times in around.items() if times >= (least if other in said else 2 * least)),
        ]
        name = self._spelling(max(usual, key=lambda other: (other.count(" "), around[other])), sample)
        return name[0].upper() + name[1:] if name.split()[0].islower() else name

    def keywords(self, members: Sequence[int]) -> tuple[str, ...]:
        centre = {word: weight for word, weight in self._centre(members).items() if word[0] != "/"}
        return tuple(self._spelling(word, _sample(members)) for word in heapq.nlargest(6, centre, centre.__getitem__))

    def _spelling(self, phrase: str, members: Sequence[int]) -> str:
        found: Counter[str] = Counter()
        for at in [at for at in members if phrase in self.weights[at]][:5]:
            for text, _ in _labels(self._memories[at]):
                if place := _phrases(text).get(phrase):
                    spans = [word.span() for word in _WORD_OR_BREAK.finditer(text)]
                    # "JSON-LD" and "Next.js" are not cut in two.
                    start = len(re.sub(r"(?:\w+[-._])+$", "", text[: spans[place[0]][0]]))
                    words = text[start : spans[place[1]][1]].split()
                    # The capitals of a heading, or of a first word, are no part of it.
                    plain = not place[0] or all(word.istitle() for word in words[1:] or ["x"])
                    found[" ".join(w.lower() if plain and w.istitle() else w for w in words)] += 1
        return re.sub(r"['’]s$", "", found.most_common(1)[0][0])


@lru_cache(maxsize=10_000)
def _names(files: tuple[str, ...], branches: tuple[str, ...]) -> set[str]:
    paths = [re.sub(r"\.\w+$", "", file).split("/")[-2:] for file in files]
    return {*terms(" ".join(chain(*paths))), *terms(" ".join(branch.rpartition("-")[2] for branch in branches))}


def _sample(members: Sequence[int]) -> Sequence[int]:
    return members[:: -(-len(members) // _SAMPLE)]


def _gather(texts: _Texts, keep: Sequence[str], banned: set[str]) -> Iterator[tuple[str, list[int]]]:
    """The best phrase takes all that use it, then the next best takes from the rest."""
    shared = (phrase for phrase, times in texts.spread.items() if times > 1 and not banned.issuperset(phrase.split()))
    users: dict[str, list[int]] = {
        phrase: [] for phrase in (*keep, *heapq.nlargest(_MOST_CANDIDATES, shared, key=texts.spread.__getitem__))
    }
    for at, weights in enumerate(texts.weights):
        for phrase in weights.keys() & users.keys():
            # What stands only in the name of a branch or file is not what anybody called the work.
            if weights[phrase] >= 1:
                users[phrase].append(at)
    free = set(range(len(texts.weights)))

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

    first = {phrase: at - len(keep) for at, phrase in enumerate(keep)}
    queue = sorted((first.get(phrase, 0), -value, phrase) for phrase in users if (value := worth(phrase)))
    while queue:
        rank, value, phrase = heapq.heappop(queue)
        if free.issuperset(users[phrase]):
            free.difference_update(users[phrase])
            yield phrase, sorted(users[phrase], key=lambda at: -texts.weights[at][phrase])
        elif value := worth(phrase):
            heapq.heappush(queue, (rank, -value, phrase))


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

    samples = [_sample(members) for members in groups.values()]
    own, *parts = np.split(vectors([*alone, *chain(*samples)]), np.cumsum([len(alone), *map(len, samples)])[:-1])
    centres = np.array([part.sum(axis=0) for part in parts])
    cosines = own @ (centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-6)).T
    phrases = list(groups)
    return [(at, phrases[row.argmax()]) for at, row in zip(alone, cosines, strict=True) if row.max() >= _SAME_MEANING]
