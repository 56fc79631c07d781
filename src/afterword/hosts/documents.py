"""JSON that is spread over many lines, as an older chat is, or a transcript that went through a formatter."""

from __future__ import annotations

import json
import re

_LINE_ENDS = (b"{", b"[", b",", b":")
_BETWEEN = re.compile(r"[\s,\[\]]*")
_decode = json.JSONDecoder(strict=False).raw_decode


def is_spread(head: bytes) -> bool:
    """Whether the first line of a file that starts so leaves its value open for the next."""
    first, newline, rest = head.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")
    is_open = first.rstrip().endswith(_LINE_ENDS) or rest.lstrip().startswith((b",", b'"'))
    return first.startswith(b"[") or (bool(newline) and first.startswith(b"{") and is_open)


def as_lines(text: str) -> tuple[bytes, int]:
    """One line for each object or damaged stretch, and, if no object is whole, the line at which the first breaks off."""
    lines: list[str] = []
    broken_at = whole = at = 0
    while (between := _BETWEEN.match(text, at)) and (start := between.end()) < len(text):
        try:
            value, at = _decode(text, start)
            lines.append(json.dumps(value))
            whole += 1
        except (ValueError, RecursionError) as error:
            broken_at = broken_at or getattr(error, "lineno", 1)
            lines.append("damaged")
            # The next object starts as far in as this one did.
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            at = text.find(f"\n{margin if margin.isspace() else ''}{{", start)
            if at < 0:
                break
    return "".join(f"{line}\n" for line in lines).encode(), 0 if whole else broken_at
