"""What this machine last saw of the files that memories cite."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from afterword.records import Memory
from afterword.store import memories
from afterword.store.database import Database, hash64


def digest_at(db: Database, path: Path, stamp: str) -> str | None:
    found: str | None = db.value(
        "SELECT digest FROM file_digests WHERE path = ? AND stamp = ?", hash64(str(path)), stamp
    )
    return found


def note_digests(db: Database, seen: Mapping[Path, tuple[str, str]]) -> None:
    rows = [(hash64(str(path)), stamp, digest) for path, (stamp, digest) in seen.items()]
    db.run_many("INSERT OR REPLACE INTO file_digests VALUES (?, ?, ?)", rows)


def mark(db: Database, flags: Mapping[str, bool]) -> None:
    db.run_many("INSERT OR IGNORE INTO stale VALUES (?)", [(memory,) for memory, stale in flags.items() if stale])
    db.run_many("DELETE FROM stale WHERE memory = ?", [(memory,) for memory, stale in flags.items() if not stale])


def citing_files(db: Database) -> list[Memory]:
    """The active memories that do."""
    return memories.select(db, "WHERE id IN (SELECT memory FROM memory_files) AND +status = 'active'")
