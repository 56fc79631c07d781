"""Reading another program's SQLite file, without changing it."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from afterword.errors import BadInput

SIGNATURE = b"SQLite format 3\0"


def tables(path: Path, names: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """The rows of those of the named tables that it has."""
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as other:
            other.row_factory, other.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            present = {name for (name,) in other.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            return {
                name: [dict(row) for row in other.execute(f"SELECT * FROM {name}")] for name in names if name in present
            }
    except sqlite3.Error as error:
        raise BadInput(f"{path} cannot be read as a database ({error}).") from error
