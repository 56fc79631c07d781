"""Keeping, finding and removing the items that a user makes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from afterword import lookup
from afterword.home import Home
from afterword.items import AnyItem, Guard, Reminder, Rule, Trigger, Workflow, encode
from afterword.memory.validation import refuse_secrets
from afterword.records import Memory
from afterword.store import items, memories
from afterword.text.phrases import plain

T = TypeVar("T", bound=Rule | Workflow | Trigger | Reminder | Guard)


def listed(home: Home, kind: type[T], project: str) -> list[T]:
    """The project's and the global ones, newest first."""
    return home.until_changed(("items", kind, project), lambda: items.of_kind(home.db, kind, project))


def keep(home: Home, record: T, *, reason: str | None = None) -> T:
    """Add it, or with an id replace what has that id."""
    refuse_secrets(home, encode(record)[1])
    with home.change(reason) as change:
        identifier = items.keep(change, record.project, record)
    return replace(record, id=identifier)


def choose(found: Sequence[T], given: str, family: str, name_of: Callable[[T], str]) -> T:
    """By its phrase or word, or by its id."""
    prefix = lookup.prefix_of(given)
    named = sorted((one for one in found if plain(name_of(one)) == plain(given)), key=lambda one: one.project is None)
    matches = [one for one in named[:1] or found if one.id and (named or one.id.startswith(prefix.lower()))]
    return lookup.only(matches, given, family, f"{family} list")


def remove(home: Home, record: AnyItem) -> None:
    with home.change() as change:
        if item := items.get(home.db, record.id):
            change.remove_item(item)


def latest_version(home: Home, identifier: str) -> Memory | None:
    """A trigger or reminder follows its memory through edits. The id may be a prefix."""
    matches = memories.starting_with(home.db, identifier)
    memory, seen = memories.get(home.db, matches[0]) if len(matches) == 1 else None, set()
    while memory and memory.status == "superseded" and memory.id not in seen:
        seen.add(memory.id)
        memory = memories.get(home.db, memory.superseded_by[-1])
    return memory
