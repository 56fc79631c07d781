"""Memories gathered into topics, each named after what sets it apart."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from afterword.home import Home
from afterword.knowledge.groups import groups
from afterword.records import Memory
from afterword.search import embedding
from afterword.search.embedding import Floats
from afterword.store import index
from afterword.text.terms import UNSPACED, terms

OTHER = "Other"
_LONGEST_READ = 1500
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d{UNSPACED}][^\W{UNSPACED}]+(?:[-'’][^\W{UNSPACED}]+)*")
# Words that any note about software may hold, and so name no subject.
_PLAIN = frozenset(
    terms(
        """actually add adjust already always another anything appear around ask back bad better big break call case
        change check code come continue could create current default different else enough even ever every everything
        example exist fail false file find first fix follow get give go going good got happen help however implement
        include inside instead issue keep know last leave like line long look lot made make many maybe mean miss much
        need never new next nothing now old one outside pass per plain prefer problem proper put rather really refuse
        return right run say see seem set show since someone something start stay still stop sure take tell thing think
        three time today true try two unless update us use used user using via want way well went whole within without
        work would wrong yes yet"""
    )
)


@dataclass(frozen=True, slots=True)
class Cluster:
    name: str  # unique within one clustering, whatever the case
    keywords: tuple[str, ...]  # the most telling first
    memories: tuple[Memory, ...]  # the most typical first


def cluster(home: Home, memories: Sequence[Memory]) -> list[Cluster]:
    """Largest first. Every memory is in exactly one, and those like no other come last, under `OTHER`.

    It reads the stored vectors and loads no model. The order in which the memories are given does not matter.
    """
    if not memories:
        return []
    ordered = sorted(memories, key=lambda memory: (memory.observed, memory.text, memory.id))
    found = groups([_bag(memory) for memory in ordered], _vectors(home, ordered))
    words = [_words(memory) for memory in ordered]
    spread = Counter(term for held in words for term in held)
    clusters, taken = [], {OTHER.casefold()}
    for group in (group for group in found if len(group) > 1):
        keywords = _keywords([words[at] for at in group], spread)
        typical = sorted(group, key=lambda at: -sum(keywords[term][0] for term in keywords if term in words[at]))
        spellings = tuple(spelling for _, spelling in keywords.values())
        name = _name(spellings, taken)
        taken.add(name.casefold())
        clusters.append(Cluster(name, spellings, tuple(ordered[at] for at in typical)))
    clusters.sort(key=lambda one: -len(one.memories))
    alone = tuple(ordered[group[0]] for group in found if len(group) == 1)
    return clusters + ([Cluster(OTHER, (), alone)] if alone else [])


def _opening(memory: Memory) -> str:
    """Without addresses and absolute paths, whose words say where a thing is and not what it is."""
    return re.sub(r"(?<!\S)(?:https?://|~?/\w+/)\S+", "", memory.text[:_LONGEST_READ])


def _labels(memory: Memory) -> list[str]:
    return [*memory.tags, *(PurePosixPath(file).stem for file in memory.files[:3])]


def _bag(memory: Memory) -> dict[str, float]:
    counts = Counter(terms(" ".join([_opening(memory), *memory.cues, *_labels(memory) * 2])))
    return {term: 1 + math.log(count) for term, count in counts.items() if term not in _PLAIN and not term.isdigit()}


def _vectors(home: Home, memories: Sequence[Memory]) -> Floats:
    """The mean of each memory's passages and cues, in which its opening counts double."""
    embedder, rows = embedding.embedder_number(home), []
    for memory in memories:
        texts = index.memory_texts(memory)
        parts = embedding.unpack(index.vectors_of_texts(home.db, embedder, texts) if embedder and texts else [None])
        total = parts.sum(axis=0) + parts[0]
        rows.append(embedding.pack(total) if total.any() else None)
    return embedding.unpack(rows)


def _words(memory: Memory) -> dict[str, tuple[str, float]]:
    """The terms that could name a memory's topic, each with its spelling there and a weight. A tag is meant as a name."""
    found: dict[str, tuple[str, float]] = {}
    for text, weight in (
        (" ".join(memory.tags), 2.0),
        (_opening(memory), 1.0),
        (" ".join(memory.cues), 0.6),
    ):
        for match in _WORD.finditer(text):
            word, before = re.sub(r"['’]s$", "", match[0]), text[max(0, match.start() - 2) : match.start()]
            # The capital of a first word, or of a word in a title, is no part of it.
            if (word.istitle() and (weight > 1 or before in ("", ". ", ": "))) or (word.isupper() and len(word) > 4):
                word = word.lower()
            if (own := terms(word)) and own[-1] not in _PLAIN and len(word) <= 30 and not before.endswith("."):
                found.setdefault(own[-1], (word, weight * _fitness(word, match.start())))
    return found


def _fitness(word: str, position: int) -> float:
    """A subject is a noun, and is named early."""
    doubtful = word.endswith(("ed", "ly")) or len(word) > 16 or (len(word) == 2 and not word.isupper())
    return (0.5 if doubtful else 1.0) * (1.4 if position < 40 else 1.0)


def _keywords(words: Sequence[dict[str, tuple[str, float]]], spread: Counter[str]) -> dict[str, tuple[float, str]]:
    """The terms that are frequent here and rare elsewhere, best first, each with its score and usual spelling."""
    weights: dict[str, float] = defaultdict(float)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for held in words:
        for term, (spelling, weight) in held.items():
            weights[term] += weight
            spellings[term][spelling] += 1
    shared = [term for term in weights if spellings[term].total() > 1] or list(weights)
    scores = {term: weights[term] * math.sqrt(spellings[term].total() / spread[term]) for term in shared}
    best = sorted(scores, key=lambda term: -scores[term])[:8]
    return {term: (scores[term], spellings[term].most_common(1)[0][0]) for term in best}


def _name(keywords: Sequence[str], taken: set[str]) -> str:
    chosen: list[str] = []
    for word in keywords:
        if len(chosen) < 3 and not any(
            word.lower() in other.lower() or other.lower() in word.lower() for other in chosen
        ):
            chosen.append(word)
    name = " and ".join(filter(None, [", ".join(chosen[:-1]), *chosen[-1:]])) or "notes"
    name = name[0].upper() + name[1:] if chosen[:1] and chosen[0].isalpha() and chosen[0].islower() else name
    numbered = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in numbered if candidate.casefold() not in taken)
