"""Reading any other chat, given as JSON Lines: `{conversation, id, role, text, time?, speaker?}`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.hosts.entries import Entry, Said, Thread
from afterword.hosts.reader import Record, UnknownRecord, without_our_block
from afterword.times import read_time

_FIELDS = ("conversation", "id", "role", "text")
_PEOPLE = ("user", "human")


def _by_name(record: Record) -> Record:
    return {name.strip().lower(): value for name, value in record.items()}


class ChatReader:
    host = "chat"
    version = 1

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        pass

    @staticmethod
    def recognises(record: Record) -> bool:
        return _by_name(record).keys() >= set(_FIELDS)

    def read(self, record: Record) -> Iterator[Entry]:
        row = _by_name(record)
        if missing := [name for name in _FIELDS if not isinstance(row.get(name), str | int | float)]:
            raise UnknownRecord(f"a row with no {missing[0]}")
        conversation, identifier, role, text = (str(row[name]).strip() for name in _FIELDS)
        time = read_time(row.get("time"))
        if time is None and str(row.get("time") or "").strip():
            raise UnknownRecord("a row whose time is not a date such as 2026-03-31T09:00")
        role = "user" if role.lower() in _PEOPLE else role.lower()
        if (text := without_our_block(text).strip()) and role not in ("system", "tool"):
            speaker = str(row.get("speaker") or "").strip() or None
            yield Said(Thread(self.host, conversation), identifier, role, text, time, speaker=speaker)
