"""What every transcript reader shares: its interface, and splitting a growing file into records."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import msgspec

from afterword.hosts.entries import Called, Entry

Record = dict[str, Any]
LONGEST_LINE = 64 << 20
# Every host's tool for running commands is recorded under this name, so that one command has one history.
SHELL = "Bash"

_TAIL = 256 << 10
_decode = msgspec.json.Decoder().decode
_lenient = json.JSONDecoder(strict=False)
_OUR_BLOCK = re.compile(r"<afterword>.*?(?:</afterword>|\Z)", re.DOTALL)


class UnknownRecord(Exception):
    """A record that the reader does not understand. It is counted and skipped."""


class ToolUse(NamedTuple):
    """What a tool call does, for both a hook and the archive."""

    name: str
    summary: str
    files: tuple[str, ...] = ()
    edits: bool = False


class Reader(Protocol):
    """Reads one file. `state` is saved with the file's position, for what only earlier lines said."""

    host: str
    version: int  # raise it to have files read again from their start

    def __init__(self, path: Path, state: dict[str, Any]) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    def read(self, record: Record) -> Iterable[Entry]: ...


def text_in(record: object, name: str) -> str:
    """Empty if the record has no text under that name, or is no record."""
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""


def object_in(text: str) -> Record:
    """Empty if the text is not a JSON object."""
    records = parse_line(text.encode(errors="replace")) if text.startswith("{") else None
    return records[0] if records else {}


def calls_of(call: Called, use: ToolUse) -> Iterator[Called]:
    """`call` says where and when. A patch to several files is a call for each, and the first has the result."""
    for number, file in enumerate(use.files or (None,)):
        identifier = f"{call.id}:{number}" if number else call.id
        yield replace(call, id=identifier, name=use.name, summary=use.summary, file=file, changes_file=use.edits)


def last_records(transcript: Path, holding: str) -> Iterator[Record]:
    """Those near its end whose line holds this text, the latest first."""
    if transcript.is_file():
        with transcript.open("rb") as file:
            file.seek(max(0, transcript.stat().st_size - _TAIL))
            found = [line for line in file.read().splitlines() if holding.encode() in line]
        yield from (record for line in reversed(found) for record in parse_line(line) or ())


def without_our_block(text: str) -> str:
    return _OUR_BLOCK.sub("", text) if "<afterword>" in text else text


def parse_line(line: bytes) -> list[Record] | None:
    """The objects on a line, or None if it holds something else."""
    return _parse(line)[0]


def _parse(line: bytes) -> tuple[list[Record] | None, bool]:
    """Also whether the line is whole. A crash can leave two objects on one line, either of them cut short."""
    try:
        value = _decode(line)
    except (ValueError, RecursionError):
        return _parse_leniently(line)
    if isinstance(value, dict):
        return [value], True
    return ([item for item in value if isinstance(item, dict)] or None) if isinstance(value, list) else None, True


def _parse_leniently(line: bytes) -> tuple[list[Record] | None, bool]:
    try:
        text = line.decode()
    except UnicodeDecodeError:
        text = line.decode(errors="replace")
        if text.replace("\ufffd", "").isascii():
            text = line.decode("cp1252", "replace")
    text = text.strip("\ufeff\x1a \t\r\n")
    found: list[Record] = []
    at = 0
    while (at := text.find("{", at)) >= 0:
        try:
            value, at = _lenient.raw_decode(text, at)
        except (ValueError, RecursionError):
            return found + _last_object(text, at) or None, False
        found.append(value)
    return (found, True) if found or not text else (None, False)


def _last_object(text: str, broken: int) -> list[Record]:
    """The record that was written after one that broke off. It is known by starting as that one does."""
    opening, at = text[broken:].partition(":")[0][:40], broken
    for _ in range(20):
        if (at := text.find(opening, at + 1)) < 0:
            break
        with contextlib.suppress(ValueError, RecursionError):
            return [_lenient.decode(text[at:])]
    return []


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
        records, whole = _parse(line)
        if not whole:
            if not line.endswith(b"\n"):
                return
            if records:
                yield None, offset - len(line)
        yield records, offset


def added_lines(old: str, new: str) -> str:
    known = set(old.splitlines()) - {""}
    return "\n".join(line for line in new.splitlines() if line not in known).strip()


def answers_text(answers: Iterable[tuple[object, object]]) -> str:
    """A person's answers to an agent's questions, in one form for every host."""
    return ", ".join(f'"{question}"="{answer}"' for question, answer in answers if answer)
