"""The phrases that could name a memory's topic, and how alike the memories are that use one."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from afterword.english.subjects import can_name
from afterword.knowledge.conversations import is_conversation
from afterword.learn.keep import BY_RULES
from afterword.records import Memory
from afterword.text.diagnostics import ERROR
from afterword.text.terms import UNSPACED, terms

# With less weight a phrase stands only in the name of a branch or file, and is not what anybody called the work.
SAID = 1
_HABITS, _ERRORS = "Standing requests", "Recurring errors"
_LONGEST_READ = 300
_CHANGE_TYPE = re.compile(r"^[a-z]+!?: ")  # as in "feat: "
_ADDRESS = re.compile(r"\S*/\S*")
_WORD_OR_BREAK = re.compile(rf"[{UNSPACED}]{{2}}|[^\W_{UNSPACED}]+(?:['’]\w+)?|[^\w\s-]")
# A subject is named in the first three words.
_EARLY = 1.2
# A group is judged by so many members, and a longer name must be used by this share of them.
_SAMPLE, _USUAL = 12, 0.3
# The cosine of a text's words and a topic's, from which it joins without using the name.
_SAME_WORDS = 0.15


def _labels(memory: Memory) -> Iterator[tuple[str, float]]:
    """The texts that may name a memory's topic, and how far each is meant as a name."""
    if memory.source.name == BY_RULES and (memory.kind == "preference" or ERROR in memory.data):
        # These are written to a pattern, or in an error's words, and neither names a subject.
        yield _ERRORS if ERROR in memory.data else _HABITS, 2.0
        return
    opening = (
        _CHANGE_TYPE.sub("", memory.text[:_LONGEST_READ]) if is_conversation(memory) else memory.text[:_LONGEST_READ]
    )
    yield _ADDRESS.sub(",", opening) if "/" in opening else opening, 1.0
    # A conversation's tag is its branch, on which other work gets done too. One with a colon is a mark for a program.
    tags = (tag.replace("-", " ") for tag in memory.tags if ":" not in tag)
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


class Phrases:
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
        for at in examples_of(members):
            for word, weight in self._bag(at).items():
                total[word] += weight
        return total

    def likeness(self, members: Sequence[int]) -> float:
        size = len(examples_of(members))
        return (math.hypot(*self._centre(members).values()) ** 2 - size) / (size * (size - 1))

    def join(self, groups: dict[str, list[int]], free: Sequence[int], least: float) -> list[int]:
        """Add each to the group whose phrase it stresses most. Returns those that use none."""
        rest: list[int] = []
        for at in free:
            weights = self.weights[at]
            used = [phrase for phrase in weights if phrase in groups and weights[phrase] >= least] if groups else []
            (groups[max(used, key=weights.__getitem__)] if used else rest).append(at)
        return rest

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
        sample = [self._memories[at] for at in examples_of(members)]
        talks = [word in _names(one.files[:2], one.tags) for one in sample if is_conversation(one)]
        return len(sample) - len(talks) > len(talks) or 2 * sum(talks) > len(talks)

    def name(self, phrase: str, members: Sequence[int]) -> str:
        """The phrase, or a longer one around it that most members use."""
        sample = examples_of(members)
        around = Counter(other for at in sample for other in self.weights[at] if f" {phrase} " in f" {other} ")
        said = {other for at in sample for other in around if self.weights[at].get(other, 0) >= SAID}
        least = max(2, _USUAL * len(sample))
        usual = [
            phrase,
            *(other for other, times in around.items() if times >= (least if other in said else 2 * least)),
        ]
        name = self._spelling(max(usual, key=lambda other: (other.count(" "), around[other])), sample)
        return name[0].upper() + name[1:] if name.split()[0].islower() else name

    def keywords(self, members: Sequence[int]) -> tuple[str, ...]:
        centre = {word: weight for word, weight in self._centre(members).items() if word[0] != "/"}
        return tuple(
            self._spelling(word, examples_of(members)) for word in heapq.nlargest(6, centre, centre.__getitem__)
        )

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


def examples_of(members: Sequence[int]) -> Sequence[int]:
    return members[:: -(-len(members) // _SAMPLE)]
