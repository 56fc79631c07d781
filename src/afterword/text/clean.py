"""Making any text safe to store and to print."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from afterword.errors import BadInput

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\r]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# An unclosed tag hides the rest: the writer meant it to be private.
_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.DOTALL | re.IGNORECASE)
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


def without_private(text: str) -> str:
    return _PRIVATE.sub("", text) if "<" in text else text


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
