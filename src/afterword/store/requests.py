"""Which requests have been carried out. One may arrive twice: at the worker, and where its caller stopped waiting."""

from __future__ import annotations

from afterword.store.database import Database

_KEPT = 10_000


def claim(db: Database, request: int) -> bool:
    """Call within the write that carries it out. False if that has been done already."""
    number = db.value("INSERT OR IGNORE INTO requests (id) VALUES (?) RETURNING number", request)
    if number is not None:
        db.run("DELETE FROM requests WHERE number <= ?", number - _KEPT)
    return number is not None


def is_claimed(db: Database, request: int) -> bool:
    return bool(db.value("SELECT 1 FROM requests WHERE id = ?", request))


def withdraw(db: Database, request: int) -> bool:
    """Keep it from being carried out from now on. False if that comes too late."""
    with db.write():
        claim(db, -request)
        return not is_claimed(db, request)


def is_withdrawn(db: Database, request: int) -> bool:
    return is_claimed(db, -request)
