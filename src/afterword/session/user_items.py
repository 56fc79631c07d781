"""What workflows, triggers and reminders share: each is a record kept as a ledger item."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import msgspec

from afterword import lookup
from afterword.home import Home
from afterword.memory.validation import refuse_secrets
from afterword.records import Memory
from afterword.store import items, memories
from afterword.text.phrases import plain


class Standing(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def project(self) -> str | None: ...


T = TypeVar("T", bound=Standing)


def listed(home: Home, family: str, kind: type[T], project: str) -> list[T]:
    """The project's and the global ones, newest first."""

    def read() -> list[T]:
        found = items.listed(home.db, family, project)
        return [msgspec.convert(item.data | {"id": item.id, "project": item.project}, kind) for item in found]

    return home.until_changed(("items", family, project), read)


def keep(home: Home, family: str, record: T, *, reason: str | None = None) -> T:
    """Add it, or with an id replace what has that id."""
    data: dict[str, Any] = {
        name: value for name, value in msgspec.to_builtins(record).items() if name not in ("id", "project")
    }
    refuse_secrets(home, data)
    with home.change(reason) as change:
        identifier = change.set_item(family, record.project, data, record.id or None)
    return msgspec.convert(data | {"id": identifier, "project": record.project}, type(record))


def choose(found: Sequence[T], given: str, family: str, name_of: Callable[[T], str]) -> T:
    """By its phrase or word, or by its id."""
    prefix = lookup.prefix_of(given)
    named = sorted((one for one in found if plain(name_of(one)) == plain(given)), key=lambda one: one.project is None)
    matches = [one for one in named[:1] or found if one.id and (named or one.id.startswith(prefix.lower()))]
    return lookup.only(matches, given, family, f"{family} list")


def remove(home: Home, record: Standing) -> None:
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
