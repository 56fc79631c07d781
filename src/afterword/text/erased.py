"""Recognising erased wording without keeping it, whatever its case, spacing or punctuation."""

from __future__ import annotations

import hashlib
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from afterword.text.split import sentences
from afterword.text.terms import UNSPACED

ERASED = "[erased]"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
# Anything shorter is everyday wording: wiping "use pnpm" from all history would destroy more than the user asked for.
_FEWEST_LETTERS = 12
_FEWEST_WORDS_OF_A_PART = 5
_OPENING = 3
# Set in a hint that is made from the opening words. Format 1 made it from the first and the last word, in 16 bits.
_BY_OPENING = 1 << 30
Words = tuple[str, ...]


class Tombstone(NamedTuple):
    digest: str
    salt: str
    words: int  # 0 for one that stands for a whole turn or call at its own time
    hint: int  # a few bits that say where it may stand


class ErasedSpan(NamedTuple):
    start: int
    stop: int
    digest: str


def words_of(text: str) -> Words:
    return tuple(word.lower() for word in _WORD.findall(text))


def new_salt() -> str:
    return os.urandom(8).hex()


def _byte(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFF


def _opening_hint(words: Sequence[str]) -> int:
    return _BY_OPENING | zlib.crc32(" ".join(words[:_OPENING]).encode()) & 0xFFFFF


def _digest(salt: str, words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join([salt, *words]).encode()).hexdigest()[:32]


def tombstone(words: Words, salt: str) -> Tombstone:
    hint = _opening_hint(words) if len(words) >= _OPENING else _byte(words[0]) << 8 | _byte(words[-1])
    return Tombstone(_digest(salt, words), salt, len(words), hint)


def copy_mark(text: str, time: int | None, salt: str) -> Tombstone:
    """Tells a copy of a conversation, which keeps its times, from a later one that uses the same words."""
    words = (str(time), *words_of(text))
    return Tombstone(_digest(salt, words), salt, 0, _opening_hint(words))


def passages(text: str) -> list[Words]:
    """The whole text and each sentence, of those that are long enough to be recognised elsewhere."""
    whole = words_of(text)
    parts = (part for part in map(words_of, sentences(text)) if len(part) >= _FEWEST_WORDS_OF_A_PART)
    is_long = len(whole) >= _FEWEST_WORDS_OF_A_PART or sum(map(len, whole)) >= _FEWEST_LETTERS
    return list(dict.fromkeys([whole, *parts])) if is_long else []


def tombstones_for(text: str) -> list[Tombstone]:
    salt = new_salt()
    return [tombstone(words, salt) for words in passages(text)]


def without(text: str, matches: Iterable[ErasedSpan]) -> str:
    pieces, done = [], 0
    for start, stop, _ in sorted(matches):
        if start >= done:
            pieces += [text[done:start], ERASED]
        done = max(done, stop)
    return "".join(pieces) + text[done:]


class Scrubber:
    """Replaces erased wording in a text, at a cost that does not grow with how much was erased."""

    def __init__(self, tombstones: Iterable[Tombstone]) -> None:
        self._by_hint: dict[int, dict[tuple[int, str], set[str]]] = {}
        self._lengths: dict[int, set[int]] = defaultdict(set)  # of those with a 16-bit hint, by its first half
        self._has_openings = self._has_copy_marks = False
        for digest, salt, length, hint in tombstones:
            self._by_hint.setdefault(hint, {}).setdefault((length, salt), set()).add(digest)
            if length <= 0:
                self._has_copy_marks = True
            elif hint & _BY_OPENING:
                self._has_openings = True
            else:
                self._lengths[hint >> 8].add(length)

    def __call__(self, text: str) -> str:
        return without(text, self.matches(text))

    def only(self, digests: Container[str], text: str) -> str:
        return without(text, (match for match in self.matches(text) if match.digest in digests))

    def matches(self, text: str) -> list[ErasedSpan]:
        """Also those that overlap."""
        if not (self._has_openings or self._lengths):
            return []
        words, found = words_of(text), []
        for at, hint in self._hints(words):
            for (length, salt), digests in self._by_hint[hint].items():
                if 0 < length <= len(words) - at and (digest := _digest(salt, words[at : at + length])) in digests:
                    found.append((at, at + length - 1, digest))
        places = [match.span() for match in _WORD.finditer(text)] if found else []
        return [ErasedSpan(places[first][0], places[last][1], digest) for first, last, digest in found]

    def is_copy(self, text: str, time: int | None) -> bool:
        if not self._has_copy_marks:
            return False
        words = (str(time), *words_of(text))
        known = self._by_hint.get(_opening_hint(words), {})
        return any(not length and _digest(salt, words) in digests for (length, salt), digests in known.items())

    def _hints(self, words: Words) -> Iterator[tuple[int, int]]:
        for at in range(len(words) - _OPENING + 1) if self._has_openings else ():
            if (hint := _opening_hint(words[at : at + _OPENING])) in self._by_hint:
                yield at, hint
        marks = [*map(_byte, words)] if self._lengths else []
        for at, first in enumerate(marks):
            lengths = (length for length in self._lengths.get(first, ()) if at + length <= len(marks))
            hints = {first << 8 | marks[at + length - 1] for length in lengths}
            yield from ((at, hint) for hint in hints if hint in self._by_hint)
