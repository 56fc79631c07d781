"""What sync needs from a target, and what makes an event fit to cross."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from afterword.records import short
from afterword.store.ledger import ERASED, SHARED, Event, Stream
from afterword.text.clean import clean
from afterword.text.sizes import one_line

# Events in one transfer: enough to make a round trip or a file worth it, and few enough not to hold up other writers.
BATCH = 500
LONGEST_PAYLOAD = 4 << 20
_NAME = re.compile(r"[\w.:-]{1,100}", re.ASCII)
_YEAR_9999 = 253_402_214_400_000


class SetAside(Exception):
    """One stream can go no further, for the reason given. The others go on."""


class NotOurs(SetAside):
    """The target keeps this replica's streams for someone else."""


@dataclass(frozen=True, slots=True)
class StreamOffer:
    """A stream as a target holds it."""

    shelf: str  # the name of its project at the target
    stream: Stream
    author: str
    position: int
    hash: str


class Transport(Protocol):
    """A target keeps streams on shelves, and itself drops the text of whatever it holds an erasure for."""

    problems: list[str]

    def offers(self, shelves: Sequence[str]) -> list[StreamOffer]: ...

    def read(self, offer: StreamOffer, after: int) -> list[Event]:
        """The next events, up to about `BATCH`. They are not verified."""

    def erased(self, subjects: set[str]) -> set[str]:
        """Those that the target holds an erasure for."""

    def write(self, shelf: str, author: str, events: list[Event]) -> None:
        """Add the next events of one stream, all or none."""

    def other_shelves(self) -> list[str]:
        """A few of those that were not asked for."""

    def finish(self, target: int) -> None:
        """Called after the last write of a sync, with the number under which the target is saved."""


def flaw(event: Event) -> str | None:
    """What is wrong with an event taken alone."""
    names = [event.id, event.replica, event.type, event.operation, event.run or "-"]
    if event.visibility == SHARED:
        names.append(event.subject)
    if event.hash != event.expected_hash():
        return "its header was altered"
    if not event.payload_matches() or (event.payload is None and event.type == ERASED):
        return "its content was altered"
    if not all(map(_NAME.fullmatch, names)) or clean(event.project) != event.project or len(event.project) > 4096:
        return "it has a name that Afterword does not write"
    if not (0 <= event.time < _YEAR_9999 and 0 <= event.clock < 2**62 and 0 < event.version < 2**31):
        return "its time or version is impossible"
    if event.payload is not None and (len(event.payload) > LONGEST_PAYLOAD or "\0" in f"{event.salt}{event.payload}"):
        return "its content is too large, or is not text"
    return None


def printable(text: str, limit: int = 100) -> str:
    return one_line(clean(text), limit)


def stream_name(stream: Stream, author: str = "") -> str:
    return f"Stream {printable(short(stream.replica))}" + (f" of {author}" if author else "")
