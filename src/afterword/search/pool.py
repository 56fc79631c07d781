"""A pool of passages as arrays in memory: about 80 bytes for each, of which 48 are its vector's sign bits.

Whole vectors stay in SQLite and are read for the few passages that a scan of the bits puts first.
A loaded pool never changes, so threads share it freely; new rows make a new one.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afterword.home import Home
from afterword.search.embedding import Floats, embedder_number, unpack
from afterword.store import index
from afterword.store.database import Database, Row

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
_CHUNK = 10_000
_SAMPLE = 400
_SCAN_CHUNK = 32_768


def _none() -> Ints:
    return np.zeros(0, dtype=np.int32)


@dataclass(frozen=True)
class Pool:
    """A row is a passage. The rows of one turn or memory are adjacent."""

    name: index.Pool
    embedder: int
    version: Row = (0, 0, 0)
    number: Ints = field(default_factory=_none)
    owner: Ints = field(default_factory=_none)
    length: Ints = field(default_factory=_none)
    is_cue: Ints = field(default_factory=_none)
    vector: Ints = field(default_factory=_none)  # its number, or 0
    bits: NDArray[np.uint64] = field(default_factory=lambda: np.zeros((0, 0), dtype=np.uint64))  # word by row
    _average: list[Floats] = field(default_factory=list, init=False)

    def rows_of(self, passages: Ints) -> Ints:
        """Passages that this copy does not hold are left out."""
        rows: Ints = np.searchsorted(self.number, passages.astype(self.number.dtype))
        inside = rows < len(self.number)
        held: Mask = self.number[rows[inside]] == passages[inside]
        return rows[inside][held]

    def nearest(self, query: Floats, allowed: Mask, count: int) -> Ints:
        """The allowed rows whose signs agree most with the query's, in no order."""
        usable = allowed & (self.vector > 0)
        if np.count_nonzero(usable) <= count:
            return np.flatnonzero(usable)
        signs = _sign_bits(query[None, :])[:, 0]
        distance = np.zeros(len(usable), dtype=np.uint16)
        for start in range(0, len(distance), _SCAN_CHUNK):
            part = distance[start : start + _SCAN_CHUNK]
            for word, sign in zip(self.bits[:, start : start + _SCAN_CHUNK], signs, strict=True):
                part += np.bitwise_count(word ^ sign)
        # A sample gives a cut-off that few rows pass, which is cheaper than partitioning them all.
        step = max(1, len(distance) // 20_000)
        sample = np.sort(distance[::step][usable[::step]])
        rank = 2 * count // step + 8
        rows = np.flatnonzero(usable & (distance <= sample[rank]) if rank < len(sample) else usable)
        return rows[np.argsort(distance[rows], kind="stable")[:count]]

    def vectors(self, db: Database, rows: Ints) -> Floats:
        return unpack(index.vectors(db, self.vector[rows].tolist()))

    def average(self, db: Database) -> Floats:
        """The mean vector of an even sample."""
        if not self._average:
            rows = np.flatnonzero(self.vector)
            sample = self.vectors(db, rows[:: len(rows) // _SAMPLE + 1])
            self._average.append(sample.sum(axis=0) / max(1, len(sample)))
        return self._average[0]


def load(home: Home, name: index.Pool) -> Pool:
    db = home.db
    with db.snapshot():
        embedder, version = embedder_number(home), index.version(db, name)
        pool: Pool | None = home.cache.get(("pool", name))
        if pool is None or (pool.embedder, pool.version[0]) != (embedder, version[0]) or pool.version > version:
            pool = Pool(name, embedder)
        if pool.version != version:
            pool = _extended(db, pool, version)
    home.cache["pool", name] = pool
    return pool


def _sign_bits(matrix: NDArray[Any]) -> NDArray[np.uint64]:
    packed = np.packbits(matrix > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T


def _read(rows: Iterable[Row], columns: int) -> tuple[Ints, NDArray[np.uint64]]:
    """Integer columns, and the sign bits of the vector that ends each row."""
    numbers, bits = [np.zeros((0, columns), dtype=np.int32)], []
    source = iter(rows)
    while chunk := list(itertools.islice(source, _CHUNK)):
        numbers.append(np.array([row[:-1] for row in chunk], dtype=np.int32))
        width = max(len(row[-1] or b"") for row in chunk)
        joined = b"".join([row[-1] or bytes(width) for row in chunk])
        bits.append(_sign_bits(np.frombuffer(joined, dtype=np.int8).reshape(len(chunk), width)))
    return np.concatenate(numbers).T, _side_by_side(bits)


def _side_by_side(parts: list[NDArray[np.uint64]], words: int = 0) -> NDArray[np.uint64]:
    """A part with no vectors at all has no words, and is filled with zeros."""
    bits = np.zeros((max([words, *map(len, parts)]), sum(part.shape[1] for part in parts)), dtype=np.uint64)
    start = 0
    for part in parts:
        bits[: len(part), start : start + part.shape[1]] = part
        start += part.shape[1]
    return bits


def _extended(db: Database, pool: Pool, version: Row) -> Pool:
    _, last_passage, last_vector = pool.version
    added, new_bits = _read(index.passages_after(db, pool.name, last_passage, pool.embedder), 5)
    gained = index.vectors_after(db, pool.name, last_vector, last_passage, pool.embedder) if last_passage else ()
    (passages, vectors), gained_bits = _read(gained, 2)
    old = (pool.number, pool.owner, pool.length, pool.is_cue)
    if not added.size and not passages.size:
        return replace(pool, version=version)
    number, owner, length, is_cue = (
        (np.concatenate(pair) for pair in zip(old, added[:4], strict=True)) if added.size else old
    )
    vector = np.concatenate([pool.vector, added[4]])
    bits = _side_by_side([pool.bits, new_bits], len(gained_bits))
    if passages.size:
        rows = np.searchsorted(number, passages)
        vector[rows], bits[:, rows] = vectors, gained_bits
    return Pool(pool.name, pool.embedder, version, number, owner, length, is_cue, vector, bits)
