"""Making any text safe to store and to print."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from afterword.errors import BadInput

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\r]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>\n]{0,200})?(?<!/)>", re.IGNORECASE)
_QUOTES = ("``", '""', "''", "“”", "‘’")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"), (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
)  # fmt: skip


def clean(text: str) -> str:
    """Without terminal codes, control characters and lone surrogates, and with plain line ends."""
    if not _UNSTORABLE.search(text):
        return text
    text = _TERMINAL_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNSTORABLE.sub(lambda match: "\ufffd" if match[0] >= "\ud800" else " ", text)


def private_spans(text: str) -> list[tuple[int, int, bool]]:
    """Start and stop of each private part, and whether it is closed. An unclosed one hides the rest, as its writer meant.

    Tags nest. One that stands alone in quotes, or unclosed in code, is being talked about and hides nothing.
    """
    spans: list[tuple[int, int, bool]] = []
    opened: list[tuple[int, bool]] = []  # where, and whether in code
    read = fences = ticks = 0
    for tag in _PRIVATE_TAG.finditer(text) if "<" in text else ():
        start, stop = tag.span()
        between, read = text[read:start], start
        fences += between.count("```")
        ticks = (0 if "\n" in between else ticks) + between.rpartition("\n")[2].count("`")
        if text[start - 1 : start] + text[stop : stop + 1] in _QUOTES and not (tag[1] and opened and opened[-1][1]):
            continue
        if not tag[1]:
            opened.append((start, bool(fences % 2 or ticks % 2)))
        elif opened:
            start = opened.pop()[0]
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, stop, True))
    for start in [start for start, in_code in opened if not in_code][:1]:
        return [*(span for span in spans if span[0] < start), (start, len(text), False)]
    return spans


def without_private(text: str) -> str:
    pieces, done = [], 0
    for start, stop, _ in private_spans(text):
        pieces.append(text[done:start])
        done = stop
    return "".join(pieces) + text[done:]


def has_unclosed_private(text: str) -> bool:
    return any(not is_closed for _, _, is_closed in private_spans(text))


def encoding_of(head: bytes) -> str | None:
    """The encoding that a file's first bytes reveal, or None if it is not text."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" not in head:
        return "utf-8"
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > 0.6 * len(high) and low.count(0) < 0.05 * len(low):
            return encoding
    return None


def decode(data: bytes, name: object) -> str:
    """Text as editors and spreadsheets save it: UTF-8 or UTF-16, with or without a mark, else Windows-1252."""
    encoding = encoding_of(data[:4096])
    if encoding is None:
        raise BadInput(f"{name} is a binary file. Give a text file.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        lenient = data.decode(encoding, "replace")
        # A few bad bytes among good multi-byte characters mean damaged UTF-8, not another encoding.
        legacy = encoding == "utf-8" and lenient.replace("\ufffd", "").isascii()
        text = data.decode("cp1252", "replace") if legacy else lenient
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = 256 << 20) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1) if not path.is_file() or path.stat().st_size > limit else file.read()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > limit:
        raise BadInput(f"{path} is larger than {limit >> 20} MB. Split it into smaller files.")
    return decode(data, path)
