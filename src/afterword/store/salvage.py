"""Copying what can still be read out of a damaged file. Nothing derived is read: it is made again afterwards."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from afterword.store.database import FORMAT, Database, Row
from afterword.store.ledger import Event

_HEADER = 100
_DERIVED = frozenset("memories memory_files links items turn_passages memory_passages digests clues".split())
# Past a damaged page, reading goes on this many rows further.
_STRIDES = (*[1] * 100, *[16] * 100, *[512] * 100)


def mend_header(path: Path, model: Path) -> None:
    """Give a copy whose first bytes are gone those of a sound file, so that SQLite will look at the rest."""
    with path.open("rb+") as file, model.open("rb") as sound:
        if file.read(16) != (header := sound.read(_HEADER))[:16]:
            file.seek(0)
            # With no page count and no free list, SQLite goes by the file's size.
            file.write(header[:28] + bytes(12) + header[40:])


def copy_readable(source: Path, db: Database) -> None:
    """Rows that `db` has already are kept, so the damaged file goes in first and a backup fills its gaps."""
    with contextlib.closing(sqlite3.connect(source)) as old, db.write():
        old.text_factory = lambda data: data.decode(errors="replace")
        try:
            old.execute("PRAGMA writable_schema = ON")
            if not 0 < old.execute("PRAGMA user_version").fetchone()[0] <= FORMAT:
                return
        except sqlite3.Error:
            return
        for table, columns in db.plain_tables().items():
            names = ", ".join(f'"{name}"' for name, _ in columns if name not in _lacking(old, table, columns))
            rows = () if table in _DERIVED else _rows(old, table, names)
            sound = (row for row in rows if table != "events" or _is_intact(Event._make(row[1:])))
            for row in sound:
                db.run(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", *row)


def _lacking(old: sqlite3.Connection, table: str, columns: list[tuple[str, str]]) -> set[str]:
    """A backup may be of an earlier format."""
    try:
        held = {name for (name,) in old.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    except sqlite3.Error:
        return set()
    return {name for name, _ in columns} - held if held else set()


def settle(db: Database) -> None:
    """Drop what lost its other half, and have every transcript read again for the turns that went missing."""
    for table in ("turns", "tool_calls"):
        db.run(f"DELETE FROM {table} WHERE conversation NOT IN (SELECT number FROM conversations)")
    db.run("UPDATE transcripts SET offset = 0, stamp = '', reader_version = 0")
    db.run(
        "DELETE FROM vectors WHERE length(vector) != (SELECT length(vector) FROM vectors GROUP BY 1 ORDER BY count(*) DESC)"
    )
    db.run(
        "INSERT OR REPLACE INTO heads SELECT replica, visibility, project, max(position), hash, id FROM events e "
        "GROUP BY 1, 2, 3 HAVING max(position) > coalesce((SELECT position FROM heads h WHERE "
        "(h.replica, h.visibility, h.project) = (e.replica, e.visibility, e.project)), 0)"
    )
    db.set_meta("ledger_mismatch", None)


def count_events(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM events"))


def _is_intact(event: Event) -> bool:
    return event.hash == event.expected_hash() and event.payload_matches()


def _rows(old: sqlite3.Connection, table: str, names: str) -> Iterator[Row]:
    try:
        yield from old.execute(f"SELECT {names} FROM {table} NOT INDEXED")
        return
    except sqlite3.Error:
        pass
    last, strides = 0, iter(_STRIDES)
    while True:
        try:
            for rowid, *row in old.execute(
                f"SELECT rowid, {names} FROM {table} WHERE rowid > ? ORDER BY rowid", (last,)
            ):
                if rowid <= last:
                    raise sqlite3.DatabaseError
                last, strides = rowid, iter(_STRIDES)
                yield tuple(row)
            return
        except sqlite3.Error:
            if not (stride := next(strides, 0)):
                return
            last += stride
