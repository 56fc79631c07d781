"""The current items. `of_kind` and `keep` deal in checked ones; the rest give them as the ledger has them."""

from __future__ import annotations

import contextlib
from typing import TypeVar

import msgspec

from afterword.errors import BadInput
from afterword.items import FAMILIES, AnyItem, decode, encode
from afterword.records import Item
from afterword.store.changes import Change
from afterword.store.database import Database

T = TypeVar("T", bound=AnyItem)
_decode = msgspec.json.Decoder(Item).decode


def get(db: Database, identifier: str) -> Item | None:
    record = db.value("SELECT record FROM items WHERE id = ?", identifier)
    return _decode(record) if record else None


def listed(db: Database, family: str, project: str, limit: int = -1) -> list[Item]:
    """The project's and the global ones, newest first."""
    sql = "SELECT record FROM items WHERE family = ? AND project IN (?, '') ORDER BY clock DESC LIMIT ?"
    return [_decode(record) for record in db.column(sql, family, project, limit)]


def every(db: Database, project: str | None) -> list[Item]:
    sql = "SELECT record FROM items WHERE ?1 IS NULL OR project IN (?1, '') ORDER BY clock"
    return [_decode(record) for record in db.column(sql, project)]


def any_of(db: Database, kind: type[AnyItem]) -> bool:
    """In any project."""
    return bool(db.value("SELECT 1 FROM items WHERE family = ? LIMIT 1", FAMILIES[kind]))


def of_kind(db: Database, kind: type[T], project: str, limit: int = -1) -> list[T]:
    """The project's and the global ones, newest first, without those that cannot be read."""
    found = []
    for item in listed(db, FAMILIES[kind], project, limit):
        with contextlib.suppress(BadInput):
            found.append(decode(item))
    return [one for one in found if isinstance(one, kind)]


def unreadable(db: Database) -> list[tuple[Item, str]]:
    """Each with the reason."""
    found = []
    for item in every(db, None):
        try:
            decode(item)
        except BadInput as error:
            found.append((item, str(error)))
    return found


def keep(change: Change, project: str | None, item: AnyItem) -> str:
    """Add it, or with an id replace what has that id. Raises `BadInput` before anything is appended."""
    family, data = encode(item)
    return change.set_item(family, project, data, item.id or None)
