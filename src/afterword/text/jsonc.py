"""Comments in JSON, which some programs allow in their settings."""

from __future__ import annotations

import re

_STRING_OR_COMMENT = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"|(//[^\n]*|/\*.*?\*/)', re.DOTALL)


def without_comments(text: str) -> str:
    """Every other character keeps its line and column."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def comments_in(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]
