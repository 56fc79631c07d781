"""Hyperdimensional search by role: `kind:pitfall tag:billing folder:src/api entity:Redis`.

A role and a value each get a random vector of ±1, their product stands for the pair, and a text is the sum of its pairs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import shake_128
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from afterword.search.associations.asked import Asked, Values
from afterword.store import memories
from afterword.text.entities import entities

Pair = tuple[str, str]
_WIDTH = 8192
# With up to 40 pairs in a text, the likeness that chance gives has a standard deviation of at most 0.07.
_MOST_PAIRS, _CHANCE = 40, 0.2
_MOST_MEMORIES = 2000
_NAMED = re.compile(r"\b(kind|tag|folder|entity):(\S+)", re.IGNORECASE)


def roles(asked: Asked) -> Values:
    """About the share of the query's pairs that each text has. Where no role is named, a word counts in any that it has."""
    held = {hit.id: _pairs(hit.text, hit.kind) for hit in asked.hits}
    for memory in memories.listed(asked.home.db, asked.scope, _MOST_MEMORIES):
        held[memory.id] = _pairs(memory.text, memory.kind, memory.tags, memory.files)
    text = asked.query.text.casefold()
    wanted = {(role, value.strip("/,.?")) for role, value in _NAMED.findall(text)}
    if not wanted:
        words = set(re.findall(r"[\w./-]*\w", text))
        wanted = {pair for pairs in held.values() for pair in pairs if pair[1] in words or f"{pair[1]}s" in words}
    if not wanted:
        return {}
    query = _bundle(wanted) / (_WIDTH * len(wanted))
    likeness = {one: float(_bundle(pairs) @ query) for one, pairs in held.items() if pairs}
    return {one: min(1.0, value) for one, value in likeness.items() if value > _CHANCE}


def _pairs(text: str, kind: str | None, tags: Iterable[str] = (), files: Iterable[str] = ()) -> list[Pair]:
    named = entities(text[:2000])
    paths = [PurePosixPath(path) for path in (*files, *(entity.name for entity in named if entity.kind == "file"))]
    pairs = [
        *([("kind", kind)] if kind else []),
        *(("tag", tag) for tag in tags),
        *(("entity", name) for name in (*(entity.name for entity in named), *(path.name for path in paths))),
        *(("folder", name) for path in paths for up in path.parents if up.name for name in (up.name, str(up))),
    ]
    return list(dict.fromkeys((role, value.casefold()) for role, value in pairs))[:_MOST_PAIRS]


def _bundle(pairs: Iterable[Pair]) -> NDArray[np.float32]:
    total: NDArray[np.float32] = np.sum(
        [_vector(f"role {role}") * _vector(value) for role, value in pairs], 0, np.float32
    )
    return total


@lru_cache(maxsize=256)
def _vector(name: str) -> NDArray[np.int8]:
    bits = np.unpackbits(np.frombuffer(shake_128(name.encode(errors="replace")).digest(_WIDTH // 8), dtype=np.uint8))
    return bits.astype(np.int8) * np.int8(2) - np.int8(1)
