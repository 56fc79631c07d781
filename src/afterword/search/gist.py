"""Shorter forms of a long text, for tight budgets. They are views: the full text is what is stored and searched."""

from __future__ import annotations

import re

from afterword.text.markdown import by_fences
from afterword.text.sizes import one_line
from afterword.text.split import sentences

_DETAILS = (
    (4, re.compile(r"\b[A-Z]\w{0,60}(?:Error|Exception)\b|\bE[A-Z]{4,20}\b")),
    (3, re.compile(r"(?<![\w./-])[\w.-]{1,80}(?:/[\w.-]{0,80}\w)+")),
    (2, re.compile(r"`[^`\n]{1,60}`|\bv?\d{1,4}(?:\.\d{1,4})+\b|\b[A-Z][a-z]+(?:[A-Z][a-z]+)+\b")),
)
_GIST_SHARE = 0.3
_LINE = 200


def fit(text: str, limit: int) -> str:
    """The whole text if it has at most `limit` characters, else its gist, else one line."""
    if len(text) <= limit:
        return text
    shorter = gist(text, limit)
    return shorter if len(shorter) <= limit else headline(text, limit)


def gist(text: str, limit: int | None = None) -> str:
    """The code blocks, the first and last sentence and the most telling others, in order, up to 30% of the length."""
    parts = parts_of(text)
    if len(parts) <= 3:
        return text
    kept = {0, len(parts) - 1, *(at for at, part in enumerate(parts) if part.startswith("```"))}
    room = min(max(50, _GIST_SHARE * len(text)), limit or len(text)) - sum(len(parts[at]) + 3 for at in kept)
    for at in sorted(set(range(len(parts))) - kept, key=lambda at: (-_points(parts[at]), at)):
        if len(parts[at]) + 3 <= room:
            kept.add(at)
            room -= len(parts[at]) + 3
    shown = parts[0]
    for at in sorted(kept)[1:]:
        space = "\n" if parts[at].startswith("```") or shown.endswith("```") else " "
        shown += f"{space}{parts[at]}" if at - 1 in kept else f"{space}…{space}{parts[at]}"
    return shown


def headline(text: str, limit: int = _LINE) -> str:
    """The first sentence, and up to five names from the rest that fit."""
    limit = min(limit, _LINE)
    if limit < 2:
        return ""
    first, *rest = parts_of(text) or [""]
    line = one_line(f"{first} …" if rest else first, limit)
    found = (name for _, pattern in _DETAILS for part in rest[:200] for name in pattern.findall(part))
    names = [name for name in dict.fromkeys(found) if name not in first][:5]
    while names and len(longer := f"{line} ({', '.join(names)})") > limit:
        names.pop()
    return longer if names else line


def parts_of(text: str) -> list[str]:
    """Sentences. A code block counts as one."""
    split = (sentences(piece) if code is None else [piece] for piece, code in by_fences(text))
    return [part.strip() for parts in split for part in parts if part.strip()]


def _points(sentence: str) -> int:
    from afterword.english.conclusions import kinds_of

    return 3 * bool(kinds_of(sentence)) + sum(points for points, pattern in _DETAILS if pattern.search(sentence))
