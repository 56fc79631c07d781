"""Finding the one thing that a typed id means. Any unique prefix will do."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from afterword.errors import BadInput
from afterword.records import GIT, Conversation, Memory, Turn
from afterword.store import archive, memories
from afterword.store.database import Database
from afterword.text.clean import clean

T = TypeVar("T")
Named = TypeVar("Named", bound=Memory | Turn | Conversation)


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
    return _only_named(db, _memories(db, given), given, "memory", "list")


def active_memory(db: Database, given: str) -> Memory:
    found = memory(db, given)
    if found.status != "active":
        successor = f" Its successor is {found.superseded_by[-1][:8]}." if found.superseded_by else ""
        raise BadInput(f"The memory {given} is {found.status}.{successor} `afterword list` shows the active ones.")
    return found


def memory_or_turn(db: Database, given: str) -> Memory | Turn:
    matches: list[Memory | Turn] = [*_memories(db, given), *archive.turns_starting_with(db, prefix_of(given))]
    if not matches and _conversations(db, given):
        raise BadInput(
            f"{given} is a conversation. To erase it, use `afterword forget --conversation {given} --erase`."
        )
    return _only_named(db, matches, given, "memory or turn", "recall")


def conversation(db: Database, given: str) -> Conversation:
    """By its own id, or by that of one of its turns."""
    found = _conversations(db, given)
    for turn in () if found else archive.turns_starting_with(db, prefix_of(given)):
        found += _conversations(db, turn.source.conversation or "")
    return _only_named(db, found, given, "conversation", "conversations")


def anything(db: Database, given: str) -> Memory | Turn | Conversation:
    prefix, talks = prefix_of(given), _conversations(db, given)
    turns = archive.turns_starting_with(db, prefix)
    exact: list[Memory | Turn | Conversation] = [turn for turn in turns if turn.source.turn == prefix]
    exact = exact or [talk for talk in talks if talk.id == prefix]
    matches: list[Memory | Turn | Conversation] = exact or [*_memories(db, given), *turns, *talks]
    return _only_named(db, matches, given, "memory, turn or conversation", "recall")


def memory_or_conversation(db: Database, given: str) -> Memory | Conversation:
    prefix, talks = prefix_of(given), _conversations(db, given)
    exact: list[Memory | Conversation] = [talk for talk in talks if talk.id == prefix]
    matches: list[Memory | Conversation] = exact or [*_memories(db, given), *talks]
    return only(matches, given, "memory or conversation", "why")


def _conversations(db: Database, given: str) -> list[Conversation]:
    """Without subagents' parts, which share their parent's id."""
    found = archive.conversations_starting_with(db, prefix_of(given))
    return [one for one in found if not one.subagent or one.host == GIT]


def _only_named(db: Database, matches: Sequence[Named], given: str, what: str, listing: str) -> Named:
    """A slip of the hand gets the ids that it may have meant."""
    try:
        return only(matches, given, what, listing)
    except BadInput as error:
        typed = prefix_of(given)
        known = [] if matches else archive.ids_like(db, typed)
        near = [one.id for one in matches] or [
            one for one in known if len(typed) >= 4 and SequenceMatcher(None, typed, one[: len(typed)]).ratio() >= 0.7
        ]
        shown = ", ".join(one[: max(8, len(typed) + 6)] for one in list(dict.fromkeys(near))[:5])
        raise BadInput(f"{error} Nearest: {shown}." if shown else str(error)) from None
