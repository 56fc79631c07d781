"""What every transcript reader shares: its interface, and splitting a growing file into records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Protocol

import msgspec

from afterword.capture.entries import Entry

Record = dict[str, Any]
LONGEST_LINE = 64 << 20

_decode = msgspec.json.Decoder().decode
_lenient = json.JSONDecoder(strict=False)
_OUR_BLOCK = re.compile(r"<afterword>.*?(?:</afterword>|\Z)", re.DOTALL)


class UnknownRecord(Exception):
    """A record that the reader does not understand. It is counted and skipped."""


class Reader(Protocol):
    """Reads one file. `state` is saved with the file's position, for what only earlier lines said."""

    host: str
    version: int  # raise it to have files read again from their start

    def __init__(self, path: Path, state: dict[str, Any]) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    def read(self, record: Record) -> Iterable[Entry]: ...


def without_our_block(text: str) -> str:
    return _OUR_BLOCK.sub("", text) if "<afterword>" in text else text


def parse_line(line: bytes) -> list[Record] | None:
    """The objects on a line, or None if it holds none. A crash can leave two objects on one line."""
    try:
        values = [_decode(line)]
    except (ValueError, RecursionError):
        values = list(_parse_leniently(line))
        if not values:
            return None if line.strip() else []
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    return [value for value in values if isinstance(value, dict)] or None


def _parse_leniently(line: bytes) -> Iterator[object]:
    try:
        text = line.decode()
    except UnicodeDecodeError:
        text = line.decode(errors="replace")
        if text.replace("\ufffd", "").isascii():
            text = line.decode("cp1252", "replace")
    at = 0
    while (at := text.find("{", at)) >= 0:
        try:
            value, at = _lenient.raw_decode(text, at)
        except (ValueError, RecursionError):
            return
        yield value


def lines(file: BinaryIO) -> Iterator[tuple[list[Record] | None, int]]:
    """Each line's objects and the offset after it. A last line that is still being written is left for next time."""
    offset = file.tell()
    while line := file.readline(LONGEST_LINE):
        offset += len(line)
        if len(line) == LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 20)
                offset += len(line)
            yield None, offset
            continue
        records = parse_line(line)
        if records is None and not line.endswith(b"\n"):
            return
        yield records, offset
