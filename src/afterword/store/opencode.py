"""Reading OpenCode's database, without changing it. Only its conversations are touched, never its logins."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.errors import BadInput


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1)) as other:
            other.row_factory, other.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            other.execute("BEGIN")  # one view, while OpenCode goes on writing
            yield other
    except sqlite3.Error as error:
        raise BadInput(
            f"{path} cannot be read as OpenCode's database ({error}). Check that OpenCode opens it."
        ) from error


def session_ids(path: Path) -> list[str]:
    """Newest first."""
    with _opened(path) as other:
        return [row["id"] for row in other.execute("SELECT id FROM session ORDER BY time_updated DESC")]


def extent(path: Path, session: str) -> tuple[int, int] | None:
    """Its number of parts, and when anything in it last changed, in milliseconds. None if there is no such session."""
    sql = """SELECT count(part.id), max(session.time_updated, coalesce(max(part.time_updated), 0))
        FROM session LEFT JOIN part ON part.session_id = session.id WHERE session.id = ? GROUP BY session.id"""
    with _opened(path) as other:
        row = other.execute(sql, [session]).fetchone()
    return (row[0], row[1]) if row else None


def session_rows(path: Path, session: str) -> tuple[dict[str, Any], list[tuple[str, str, str]]]:
    """The session's own row, and for each part in order its message's id, that message and the part, as JSON."""
    sql = """SELECT message.id, message.data, part.data FROM message JOIN part ON part.message_id = message.id
        WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""
    with _opened(path) as other:
        own = dict(other.execute("SELECT * FROM session WHERE id = ?", [session]).fetchone() or {})
        return own, [(message, about, part) for message, about, part in other.execute(sql, [session])]
