"""Finding the one thing that a typed id means. Any unique prefix will do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from afterword.errors import BadInput
from afterword.records import Memory, Turn
from afterword.store import archive, memories
from afterword.store.database import Database
from afterword.text.clean import clean

T = TypeVar("T")


def prefix_of(given: str) -> str:
    prefix = clean(str(given)).strip().strip("[]")
    if not prefix:
        raise BadInput("The id is empty. Give one from `afterword list`, `recall` or `log`.")
    return prefix


def only(matches: Sequence[T], given: str, what: str, listing: str) -> T:
    if len(matches) > 1:
        raise BadInput(f"More than one {what} starts with {given!r}. Give more of the id.")
    if not matches:
        raise BadInput(f"There is no {what} with the id {given!r}. `afterword {listing}` shows ids.")
    return matches[0]


def _memories(db: Database, given: str) -> list[Memory]:
    return list(memories.get_many(db, memories.starting_with(db, prefix_of(given).lower())).values())


def memory(db: Database, given: str) -> Memory:
    return only(_memories(db, given), given, "memory", "list")


def active_memory(db: Database, given: str) -> Memory:
    found = memory(db, given)
    if found.status != "active":
        successor = f" Its successor is {found.superseded_by[-1][:8]}." if found.superseded_by else ""
        raise BadInput(f"The memory {given} is {found.status}.{successor} `afterword list` shows the active ones.")
    return found


def memory_or_turn(db: Database, given: str) -> Memory | Turn:
    matches: list[Memory | Turn] = [*_memories(db, given), *archive.turns_starting_with(db, prefix_of(given))]
    return only(matches, given, "memory or turn", "recall")
