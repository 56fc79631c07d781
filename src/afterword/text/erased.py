"""Recognising erased wording without keeping it, whatever its case, spacing or punctuation."""

from __future__ import annotations

import hashlib
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from afterword.text.split import sentences
from afterword.text.terms import UNSPACED

ERASED = "[erased]"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
# Anything shorter is everyday wording: wiping "use pnpm" from all history would destroy more than the user asked for.
_FEWEST_LETTERS = 12
_FEWEST_WORDS_OF_A_PART = 5


class Tombstone(NamedTuple):
    digest: str
    salt: str
    words: int
    hint: int  # 16 bits from its first and last word, to find where it may stand


def _hint(first: str, last: str) -> int:
    return (zlib.crc32(first.encode()) & 0xFF) << 8 | zlib.crc32(last.encode()) & 0xFF


def _digest(salt: str, words: list[str]) -> str:
    return hashlib.sha256(" ".join([salt, *words]).encode()).hexdigest()[:32]


def tombstones_for(text: str) -> list[Tombstone]:
    """One for the whole text, and one for each sentence that is long enough to be a quote of it."""
    whole = [word.lower() for word in _WORD.findall(text)]
    parts = [[word.lower() for word in _WORD.findall(part)] for part in sentences(text)]
    phrases = [whole, *(part for part in parts if len(part) >= _FEWEST_WORDS_OF_A_PART and part != whole)]
    salt = os.urandom(8).hex()
    return [
        Tombstone(_digest(salt, words), salt, len(words), _hint(words[0], words[-1]))
        for words in phrases
        if len(words) >= _FEWEST_WORDS_OF_A_PART or sum(map(len, words)) >= _FEWEST_LETTERS
    ]


class Scrubber:
    """Replaces erased wording in a text."""

    def __init__(self, tombstones: Iterable[Tombstone]) -> None:
        self._by_first: dict[int, list[Tombstone]] = defaultdict(list)
        for tombstone in sorted(tombstones, key=lambda tombstone: -tombstone.words):
            self._by_first[tombstone.hint >> 8].append(tombstone)

    def __call__(self, text: str) -> str:
        if not self._by_first:
            return text
        words = [word.lower() for word in _WORD.findall(text)]
        checks = [zlib.crc32(word.encode()) & 0xFF for word in words]
        found, free_from = [], 0
        for at, check in enumerate(checks):
            for digest, salt, length, hint in self._by_first.get(check, ()) if at >= free_from else ():
                end = at + length
                if 0 < end <= len(words) and checks[end - 1] == hint & 0xFF and _digest(salt, words[at:end]) == digest:
                    found.append((at, end - 1))
                    free_from = end
                    break
        places = [match.span() for match in _WORD.finditer(text)] if found else []
        for first, last in reversed(found):
            text = text[: places[first][0]] + ERASED + text[places[last][1] :]
        return text
