"""OpenCode keeps all conversations in one database. Here that acts as a folder, and `DATABASE/ID` as a transcript in it."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from pathlib import Path

from afterword.errors import BadInput
from afterword.hosts.reader import Record, object_in
from afterword.store import opencode

# A build from another channel has a file of its own.
_NAME = re.compile(r"opencode(?:-[\w.-]+)?\.db")


def is_database(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and path.is_file()


def is_session(path: Path) -> bool:
    return is_database(path.parent)


def sessions(database: Path) -> list[Path]:
    """Newest first. Raises `BadInput` for a database that cannot be read."""
    real = database.parent.resolve() / database.name
    return [real / name for name in opencode.session_ids(database)]


def stamp_of(session: Path) -> str:
    """In the form of a file's: a size, and a time in nanoseconds."""
    with contextlib.suppress(BadInput):
        if extent := opencode.extent(session.parent, session.name):
            return f"{extent[0]}:{extent[1]}000000"
    return ""


def as_lines(session: Path) -> bytes:
    """What `opencode export` would give, with a line for the session and one for each message.

    Counters that change later are left out, so that what has been read stays as it was, and is not read again.
    """
    own, rows = opencode.session_rows(session.parent, session.name)
    about = {"id": session.name, "parentID": own.get("parent_id"), "time": {"created": own.get("time_created")}}
    about |= {name: own.get(name) for name in ("directory", "title", "permission")}
    records: list[Record] = [{"info": about, "messages": []}]
    for (identifier, text), parts in itertools.groupby(rows, lambda row: row[:2]):
        message = object_in(text)
        info = {"id": identifier, "summary": message.get("summary") is True}
        info |= {name: message.get(name) for name in ("role", "time")}
        records.append({"info": info, "parts": [object_in(part) for _, _, part in parts]})
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()
