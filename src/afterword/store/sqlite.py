"""What we need of SQLite, and what its errors mean for the user."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from afterword.errors import AfterwordError, StoreBusy, StoreDamaged, StoreReadOnly, StoreRefused

# For STRICT tables and `PRAGMA table_list`. Without the second, erasing would find no table and report success.
_OLDEST = (3, 37)
_WAY_OUT = (
    "Install Afterword again on a Python that brings its own SQLite: "
    "add `--reinstall --managed-python` to the `uv tool install` command. Your memories are untouched."
)
# Damage that SQLite reports as a general error.
_DAMAGE = ("no such table", "vtable constructor failed", "file format", "Could not decode", "malformed JSON")


def check_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        needed = ".".join(map(str, _OLDEST))
        raise AfterwordError(f"This Python has SQLite {sqlite3.sqlite_version}, and {needed} is needed. {_WAY_OUT}")


def explain(error: sqlite3.Error, path: Path) -> AfterwordError:
    code = (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
        return StoreBusy(f"{path} is locked by another process, so nothing was saved. Try again.")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return AfterwordError(f"Cannot write to {path} ({error}). Free some disk space and try again.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return StoreReadOnly(
            f"{path} or its folder is read-only ({error}). Make both writable, or, in a sandbox, use the MCP tools."
        )
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or any(sign in str(error) for sign in _DAMAGE):
        return StoreDamaged(f"{path} seems damaged ({error}). Run `afterword doctor --repair`.")
    if "no such module" in str(error):
        return AfterwordError(f"This Python's SQLite was built without a part that is needed ({error}). {_WAY_OUT}")
    if code == sqlite3.SQLITE_TOOBIG:
        return StoreRefused(f"SQLite cannot hold so much at once ({error}). Give it less.")
    if isinstance(error, sqlite3.ProgrammingError):
        return AfterwordError(f"The store cannot be used: {error}")
    return StoreRefused(
        f"SQLite refused this ({error}). Try again, and report it as a fault in Afterword if it recurs."
    )
