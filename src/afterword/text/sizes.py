"""Measuring and shortening text for a budget."""

from __future__ import annotations

import math
import re

from afterword.text.terms import UNSPACED

_WIDE = re.compile(f"[{UNSPACED}\U00010000-\U0010ffff]")


def tokens(text: str) -> int:
    """An estimate: one for each CJK character or emoji, 0.3 for any other."""
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    return math.ceil(wide + 0.3 * (len(text) - wide))


def units(text: str) -> int:
    """Length in UTF-16 units, which is how hosts count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def one_line(text: str, limit: int) -> str:
    """The text without line breaks, cut at a word if it exceeds `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit * 3 // 4, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…"


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") and noun[-2] not in "aeou" else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"
