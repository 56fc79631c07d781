"""Which replica this file writes as. A copy or a restored backup must continue as a new one, or two files would give
different events the same position in a stream."""

from __future__ import annotations

import contextlib
import platform

from afterword.records import new_id
from afterword.store import ledger
from afterword.store.database import Database
from afterword.system import birthmark


def current(db: Database) -> str:
    """Call within a write."""
    replica = db.meta("replica")
    if replica is None or db.meta("replica_place") != _place(db) or _was_rolled_back(db, replica):
        # A cut-off tail looks like a restored backup, and writing to new streams would never run into it.
        for stream in ledger.heads(db):
            ledger.head(db, stream)
        return start_anew(db)
    return str(replica)


def start_anew(db: Database) -> str:
    replica = new_id()
    db.set_meta("replica", replica)
    db.set_meta("replica_place", _place(db))
    db.run("INSERT INTO own_replicas VALUES (?)", replica)
    note_written(db, replica, ledger.last_clock(db))
    return replica


def own(db: Database) -> set[str]:
    """Every identity that this file, or the one that it was copied from, has written under."""
    return set(db.column("SELECT id FROM own_replicas"))


def note_written(db: Database, replica: str, clock: int) -> None:
    """Call after the commit. The note lives outside the file, so restoring the file in place does not rewind it."""
    with contextlib.suppress(OSError):
        note = db.path.with_name("last-write")
        note.touch(0o600)
        note.write_text(f"{replica} {clock}", encoding="ascii")


def _place(db: Database) -> str:
    return f"{platform.node()} {birthmark(db.path) or db.path.stat().st_ino}"


def _was_rolled_back(db: Database, replica: str) -> bool:
    try:
        writer, clock = db.path.with_name("last-write").read_text(encoding="ascii").split()
        return writer != replica or int(clock) > ledger.last_clock(db)
    except (OSError, ValueError):
        return False
