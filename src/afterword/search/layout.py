"""A pool's turns or memories in reading order, so that any context is a range of slots."""

from __future__ import annotations

import copy
import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from afterword.home import Home
from afterword.search import pool as pools
from afterword.search.pool import Ints, Mask, Pool
from afterword.store import archive, index, memories

Range = tuple[Ints, Ints]  # first slots, and the slots after the last


@dataclass(frozen=True)
class Layout:
    """A slot is a turn or a memory. A memory is a conversation of its own."""

    pool: Pool
    owner: Ints
    first_row: Ints
    rows: Ints  # how many
    conversation: Ints
    by_user: Mask
    retells: Mask
    time: Ints  # -1 if unknown
    speaker: Ints  # into `speakers`, whose first is None
    speakers: list[str | None]

    @cached_property
    def slot_of_row(self) -> Ints:
        order = np.argsort(self.first_row).astype(np.int32)
        return np.repeat(order, self.rows[order])

    @cached_property
    def terms_before(self) -> Ints:
        """Running total of lengths, so that a range's length is one subtraction."""
        running = np.concatenate([[0], np.cumsum(self.pool.length)])
        return np.concatenate([[0], np.cumsum(running[self.first_row + self.rows] - running[self.first_row])])

    @cached_property
    def conversation_starts(self) -> Ints:
        return np.append(np.flatnonzero(np.diff(self.conversation, prepend=-1)), len(self.owner))

    def conversation_of(self, slots: Ints) -> Range:
        return _range_holding(self.conversation_starts, slots)

    @cached_property
    def exchange_starts(self) -> Ints:
        return np.union1d(self.conversation_starts, np.flatnonzero(self.by_user))

    def exchange_of(self, slots: Ints) -> Range:
        return _range_holding(self.exchange_starts, slots)

    def around(self, slots: Ints, before: int, after: int) -> Range:
        """From `before` slots back to `after` slots on, within the conversation. It may be empty."""
        first, stop = self.conversation_of(slots)
        return np.clip(slots - before, first, stop), np.clip(slots + after + 1, first, stop)

    def rows_of(self, slots: Ints) -> tuple[Ints, Ints]:
        """Every row of these slots, and where each slot's rows start among them."""
        counts = self.rows[slots]
        starts = np.cumsum(counts) - counts
        return np.repeat(self.first_row[slots] - starts, counts) + np.arange(counts.sum()), starts


def _range_holding(starts: Ints, slots: Ints) -> Range:
    at = np.searchsorted(starts, slots, side="right")
    return starts[at - 1], starts[at]


def load(home: Home, name: index.Pool) -> Layout:
    with home.db.snapshot():
        pool = pools.load(home, name)
        layout: Layout | None = home.cache.get(("layout", name))
        if layout is None or layout.pool.number is not pool.number:
            layout = home.cache["layout", name] = _lay_out(home, pool)
        elif layout.pool is not pool:
            # Only vectors have arrived, so the order and all that was worked out from it still hold.
            layout = home.cache["layout", name] = copy.copy(layout)
            object.__setattr__(layout, "pool", pool)
    return layout


def _lay_out(home: Home, pool: Pool) -> Layout:
    first_row = np.flatnonzero(np.diff(pool.owner, prepend=-1)).astype(np.int32)
    owner, rows = pool.owner[first_row], np.diff(first_row, append=len(pool.owner)).astype(np.int32)
    if pool.name == "memory":
        zeros = np.zeros(len(owner), dtype=np.int32)
        return Layout(
            pool, owner, first_row, rows, np.arange(len(owner)), zeros > 0, zeros > 0, zeros - 1, zeros, [None]
        )
    facts, speakers = _turn_facts(home)
    _, conversation, position, voice, time, speaker = facts[:, np.searchsorted(facts[0], owner)]
    order = np.argsort(conversation << 32 | position, kind="stable")
    conversation, speaker = conversation[order].astype(np.int32), speaker[order].astype(np.int32)
    return Layout(
        pool,
        owner[order],
        first_row[order],
        rows[order],
        conversation,
        voice[order] > 0,
        voice[order] < 0,
        time[order],
        speaker,
        speakers,
    )


def _turn_facts(home: Home) -> tuple[Ints, list[str | None]]:
    """Within one generation of the index these never change, so only new turns are read."""
    held, facts, speakers = home.cache.get("turn facts", (None, None, None))
    if held != (generation := index.generation(home.db)):
        facts, speakers = np.zeros((6, 0), dtype=np.int64), {None: 0}
    parts, speakers = [facts], dict(speakers)
    source = archive.turn_facts_after(home.db, int(facts[0, -1]) if facts.size else 0)
    while chunk := list(itertools.islice(source, 10_000)):
        parts.append(np.array([(*row[:-1], speakers.setdefault(row[-1], len(speakers))) for row in chunk]).T)
    facts = np.concatenate(parts, axis=1)
    home.cache["turn facts"] = (generation, facts, speakers)
    return facts, list(speakers)


def memory_mask(home: Home, layout: Layout, scope: memories.Scope) -> Mask:
    """Which memories a scope covers. The answer is kept, because every prompt asks the same."""
    name = ("memory mask", layout.pool.version[:2], scope)
    return home.until_changed(name, lambda: np.isin(layout.owner, memories.numbers_in(home.db, scope)))
