"""From a hook's raw input to its raw output. The worker and a hook that finds no worker both come through here."""

from __future__ import annotations

import contextlib
from functools import partial
from pathlib import Path

import msgspec

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.hosts.reader import parse_line
from afterword.hosts.registry import HOSTS
from afterword.ingest import files
from afterword.session.respond import respond
from afterword.store import transcripts

# What can be read well within a hook's deadline. More is left to the worker.
_MOST_UNREAD = 8 << 20


def answer(home: Home, host_name: str, event: str, off: list[str], payload: bytes) -> bytes:
    host = HOSTS[host_name]
    records = parse_line(payload)
    moment = host.moment(event, records[0]) if records else None
    if moment is None or not moment.folder:
        return b""
    if not host.events[event].is_heard:
        off = [*off, "inject"]
    output = host.reply(event, respond(home, moment, off, partial(_read_now, home)))
    return msgspec.json.encode(output) if output else b""


def _read_now(home: Home, transcript: str) -> None:
    """So that the checkpoint includes the very last turns."""
    path, read = Path(transcript), files.Ingested()
    with contextlib.suppress(AfterwordError, OSError):
        cursor = transcripts.cursor(home.db, path)
        if path.stat().st_size - (cursor.offset if cursor else 0) <= _MOST_UNREAD:
            files.read_file(home, path, None, read)
