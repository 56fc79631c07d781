"""The files and folders that were named for reading, and how far each has been read."""

from __future__ import annotations

import os
from dataclasses import astuple, dataclass
from pathlib import Path

from afterword.store.database import Database


@dataclass
class Cursor:
    project: str | None = None
    host: str | None = None
    reader_version: int = 0
    offset: int = 0
    fingerprint: str = ""
    stamp: str = ""
    state: str = "{}"
    lines: int = 0
    skipped: int = 0


def cursor(db: Database, path: Path) -> Cursor | None:
    rows = db.rows("SELECT * FROM transcripts WHERE path = ?", os.fsencode(path))
    return Cursor(*rows[0][2:]) if rows else None


def advance(db: Database, path: Path, to: Cursor) -> None:
    db.run(
        "INSERT OR REPLACE INTO transcripts VALUES (?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?)", os.fsencode(path), *astuple(to)
    )


def watch(db: Database, path: Path, *, is_folder: bool = False) -> None:
    db.run("INSERT OR IGNORE INTO transcripts (path, is_folder) VALUES (?, ?)", os.fsencode(path), is_folder)


def unwatch(db: Database, folder: Path) -> None:
    db.run("DELETE FROM transcripts WHERE path = ? AND is_folder", os.fsencode(folder))


def folders(db: Database) -> list[Path]:
    return [Path(os.fsdecode(path)) for path in db.column("SELECT path FROM transcripts WHERE is_folder")]


def stamps(db: Database) -> dict[Path, str]:
    rows = db.rows("SELECT path, stamp FROM transcripts WHERE NOT is_folder")
    return {Path(os.fsdecode(path)): stamp for path, stamp in rows}


def recent_lines(db: Database) -> dict[str, tuple[int, int]]:
    """For each host, the lines read and skipped in its twenty most recently read files."""
    ranked = "SELECT *, row_number() OVER (PARTITION BY host ORDER BY rowid DESC) AS age FROM transcripts"
    rows = db.rows(
        f"SELECT host, sum(lines), sum(skipped) FROM ({ranked}) WHERE age <= 20 AND host NOT NULL GROUP BY host"
    )
    return {host: (lines, skipped) for host, lines, skipped in rows}
