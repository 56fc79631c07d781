"""From a hook's raw input to its raw output. The worker and a hook that finds no worker both come through here."""

from __future__ import annotations

import msgspec

from afterword.briefing.responding import respond
from afterword.home import Home
from afterword.hosts.reading import parse_line
from afterword.hosts.registry import HOSTS


def answer(home: Home, host_name: str, event: str, off: list[str], payload: bytes) -> bytes:
    host = HOSTS[host_name]
    records = parse_line(payload)
    moment = host.moment(event, records[0]) if records else None
    if moment is None or not moment.folder:
        return b""
    output = host.reply(event, respond(home, moment, off))
    return msgspec.json.encode(output) if output else b""
