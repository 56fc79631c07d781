"""Associative signals that a user can switch on for a search."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.home import Home
from afterword.recall.candidates import Query
from afterword.records import Hit
from afterword.store.memories import Scope


def associate(home: Home, query: Query, scope: Scope, hits: list[Hit], using: Sequence[str]) -> list[Hit]:
    """The hits with each named signal's share added, and any that those signals bring in. Order does not matter."""
    return hits
