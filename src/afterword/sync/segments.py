"""A file of a sync folder: a label, then two lines of JSON for each event of one stretch of a stream.

A file never changes, except that erasing replaces an event's second line by one that is the same whoever writes it.
The first lines keep any two such changes apart, which is what lets git merge them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import msgspec

from afterword.store.ledger import Event
from afterword.sync.transport import flaw, printable

_FORMAT = 1
# Also matches in a file that is cut off or damaged, which can hold text like any other.
_CONTENT = re.compile(rb'^\{"about":("(?:[^"\\\n]|\\.)*"),"salt":[^\r\n]*', re.MULTILINE)


class _Label(msgspec.Struct):
    afterword: int
    shelf: str
    author: str


_Header = msgspec.defstruct(
    "_Header",
    [(name, int if name in ("position", "clock", "time", "version") else str) for name in Event._fields[:-2]],
)


class _Content(msgspec.Struct):
    salt: str | None = None
    payload: msgspec.Raw = msgspec.Raw(b"null")
    verbatim: str | None = None  # a payload that would not come back from a line of JSON byte for byte


@dataclass
class Segment:
    shelf: str = ""
    author: str = ""
    events: list[Event] = field(default_factory=list)  # up to the first that is damaged
    damage: str | None = None


def encode(shelf: str, author: str, events: list[Event]) -> bytes:
    lines = [msgspec.json.encode(_Label(_FORMAT, shelf, author))]
    for event in events:
        lines += [msgspec.json.encode(_Header(*event[:-2])), _content_line(event)]
    return b"\n".join(lines) + b"\n"


def _content_line(event: Event) -> bytes:
    if event.payload is None:
        return _blank(msgspec.json.encode(event.subject))
    # An erasure's own content is kept, so its line must not look like the others.
    start = {"erases" if event.type == "erased" else "about": event.subject, "salt": event.salt}
    line = msgspec.json.encode(start | {"payload": msgspec.Raw(event.payload)})
    try:
        if b"\n" not in line and b"\r" not in line and _read_content(line) == (event.salt, event.payload):
            return line
    except (ValueError, RecursionError):
        pass
    return msgspec.json.encode(start | {"verbatim": event.payload})


def _blank(subject: bytes) -> bytes:
    return b'{"about":%s,"erased":true}' % subject


def _read_content(line: bytes) -> tuple[str | None, str | None]:
    content = msgspec.json.decode(line, type=_Content)
    if content.salt is None:
        return None, None
    return content.salt, bytes(content.payload).decode() if content.verbatim is None else content.verbatim


def decode(data: bytes) -> Segment:
    first, *lines = data.removeprefix(b"\xef\xbb\xbf").rstrip().split(b"\n")
    segment = Segment()
    try:
        label = msgspec.json.decode(first, type=_Label)
        if label.afterword > _FORMAT:
            return Segment(damage="a newer Afterword wrote it; upgrade to read it")
        segment = Segment(label.shelf, printable(label.author, 60) or "a teammate")
        for header, content in zip(lines[::2], lines[1::2], strict=True):
            event = Event._make(
                (*msgspec.structs.astuple(msgspec.json.decode(header, type=_Header)), *_read_content(content))
            )
            if problem := flaw(event) or _out_of_order(event, segment.events):
                segment.damage = f"event {event.position} cannot be trusted: {problem}"
                break
            segment.events.append(event)
    except (ValueError, RecursionError):
        segment.damage = "it is cut off, damaged or still being copied"
    return segment


def _out_of_order(event: Event, earlier: list[Event]) -> str | None:
    for last in earlier[-1:]:
        if (event.stream, event.position, event.previous) != (last.stream, last.position + 1, last.hash):
            return "it does not follow from the event before it"
    return None if 0 < event.position < 2**62 else "its position is impossible"


def subjects_with_text(data: bytes) -> set[str]:
    return set(map(_subject, _CONTENT.finditer(data)))


def without_text(data: bytes, erased: set[str]) -> bytes:
    return _CONTENT.sub(lambda line: _blank(line[1]) if _subject(line) in erased else line[0], data)


def _subject(line: re.Match[bytes]) -> str:
    try:
        return msgspec.json.decode(line[1], type=str)
    except ValueError:
        return ""
