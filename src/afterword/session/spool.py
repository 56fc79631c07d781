"""Writing a hook's notes without waiting: what the store cannot take now is kept in a folder, for whoever opens it next."""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import replace
from pathlib import Path

import msgspec

from afterword import problems, wire
from afterword.errors import AfterwordError, StoreRefused
from afterword.files import write_atomically
from afterword.home import Home
from afterword.records import new_id
from afterword.session.notes import Notes
from afterword.store.database import hash64

_PATIENCE = 0.1
_MOST_SPOOLED = 2000
# Few enough for a hook's deadline.
_DRAINED_AT_ONCE = 200
# Keeps the notes of one moment in order.
_numbers = itertools.count()


def write(home: Home, notes: Notes) -> None:
    if notes.is_empty:
        return
    try:
        # Order matters: a compaction that waits in the spool would otherwise forget what has been shown since.
        with home.db.write(patience=_PATIENCE):
            drained = _apply(home, _waiting(home.path)[:_DRAINED_AT_ONCE])
            notes.apply(home)
    except AfterwordError:
        put(home.path, notes)
    else:
        _remove(drained)


def put(home: Path, notes: Notes, name: str | None = None) -> None:
    """It never creates the home."""
    with contextlib.suppress(AfterwordError, OSError):
        (home / "spool").mkdir(0o700, exist_ok=True)
        if notes.mute or notes.unchecked or len(_waiting(home)) < _MOST_SPOOLED:
            name = name or f"{notes.time:%Y%m%d%H%M%S%f}-{next(_numbers):06}-{new_id()}"
            content = msgspec.json.encode(replace(notes, request=notes.request or wire.new_request()))
            write_atomically(home / "spool" / f"{name}.json", content)


def drain(home: Home, patience: float | None = None) -> None:
    if waiting := _waiting(home.path):
        with home.db.write(patience=patience):
            drained = _apply(home, waiting)
        _remove(drained)


def drain_if_free(home: Home) -> None:
    with contextlib.suppress(AfterwordError):
        drain(home, _PATIENCE)


def _waiting(home: Path) -> list[Path]:
    return sorted((home / "spool").glob("*.json"))


def _apply(home: Home, paths: list[Path]) -> list[Path]:
    """Returns the files that can go after the commit. Should they stay, their requests keep them from counting twice."""
    read = []
    for path in paths:
        try:
            content = path.read_bytes()
        except OSError:
            continue  # another process has just drained it
        read.append(path)
        try:
            with home.db.write():
                notes = msgspec.json.decode(content, type=Notes)
                replace(notes, request=notes.request or hash64(path.name)).apply(home)
        except (msgspec.DecodeError, ValueError, OverflowError, StoreRefused) as error:
            # One that can never be applied must not hold up the rest.
            problems.record(home.path, "reading the spool", error)
    return read


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
