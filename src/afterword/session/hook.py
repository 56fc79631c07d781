"""From a hook's raw input to its raw output. The worker and a hook that finds no worker both come through here."""

from __future__ import annotations

import contextlib
from functools import partial
from pathlib import Path

import msgspec

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.hosts.moment import PROBE, Moment
from afterword.hosts.reader import parse_line
from afterword.hosts.registry import HOSTS
from afterword.ingest import files
from afterword.session import spool
from afterword.session.delivery import Delivery
from afterword.session.notes import Notes
from afterword.session.respond import respond
from afterword.store import transcripts
from afterword.store.database import hash64
from afterword.text.clean import clean
from afterword.times import utc_now

# What can be read well within a hook's deadline. More is left to the worker.
_MOST_UNREAD = 8 << 20


def answer(
    home: Home, host_name: str, event: str, off: list[str], payload: bytes, delivery: Delivery | None = None
) -> bytes:
    """With a `delivery`, nothing in the output counts as shown until that is confirmed."""
    host, moment = HOSTS[host_name], _moment(host_name, event, payload)
    if moment is None:
        return b""
    if not host.events[event].is_heard:
        off = [*off, "inject"]
    output = host.reply(event, respond(home, moment, off, partial(_read_now, home), delivery))
    return msgspec.json.encode(output) if output else b""


def pass_over(home: Path, host_name: str, event: str, off: list[str], payload: bytes) -> None:
    """When the settings or the store cannot be read. A conversation that is off the record has to stay so."""
    if (moment := _moment(host_name, event, payload)) and moment.conversation != PROBE:
        notes = Notes(utc_now(), clean(moment.conversation), "", mute="capture" in off, unchecked=clean(moment.folder))
        notes.host = host_name
        # One file is enough, however many hooks fire meanwhile.
        spool.put(home, notes, name=f"passed-over-{hash64(repr((notes.conversation, notes.mute, notes.unchecked))):x}")


def _moment(host_name: str, event: str, payload: bytes) -> Moment | None:
    records = parse_line(payload)
    moment = HOSTS[host_name].moment(event, records[0]) if records else None
    return moment if moment and moment.folder else None


def _read_now(home: Home, transcript: str) -> None:
    """So that the checkpoint includes the very last turns."""
    path, read = Path(transcript), files.Ingested()
    with contextlib.suppress(AfterwordError, OSError):
        cursor = transcripts.cursor(home.db, path)
        if path.stat().st_size - (cursor.offset if cursor else 0) <= _MOST_UNREAD:
            files.read_file(home, path, None, read)
