"""Telling what a person typed from a log that they pasted without marking it, by the shape of its lines."""

import re
from collections import Counter

from afterword.text.shell import error_lines

# The embedder's time grows with its input, and a request is in its first sentences.
_READ = 400
_FEWEST_PASTED_LINES = 6
_PASTE_TAG = re.compile(r"</?pasted_content[^>]{0,100}>")
_PROSE = re.compile(r"(?:[-*#]+ |\d+[.)] )?[^\W\d_][^{}|=\[\]]*$")
_LOG_PREFIX = re.compile(r"^[\W\dTZ]*\d\d:\d\d[\W\dZ]*")
_PASSED = re.compile(r"\s*[✓✔]")


def _opening(line: str) -> str:
    return re.sub(r"\d+", "0", line[:40].strip())[:12]


def heart_of(prompt: str) -> tuple[str, bool]:
    """Its start, and False. For a pasted log, the typed lines and the first errors, and True."""
    lines = [line[:1000] for line in _PASTE_TAG.sub("", prompt).splitlines() if line.strip()]
    openings = Counter(map(_opening, lines))
    typed = {line for line in lines if _PROSE.match(line) and openings[_opening(line)] <= 2}
    if len(lines) < _FEWEST_PASTED_LINES or len(typed) > 0.8 * len(lines):
        return "\n".join(lines)[:_READ], False
    pasted = "\n".join(_LOG_PREFIX.sub("", line) for line in lines if not _PASSED.match(line))
    kept = [line for line in (lines[0], lines[-1]) if line in typed] + error_lines(pasted, 50, only_errors=True)[:3]
    return "\n".join(line[:160] for line in dict.fromkeys(kept))[:_READ], True
