"""Finding a user's word or phrase in a prompt: whole words in any case, and anywhere in text written without spaces."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from afterword.text.terms import UNSPACED

_LETTER = rf"[^\W{UNSPACED}]"


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=1000)
def _pattern(phrase: str) -> re.Pattern[str]:
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, phrase[:1]) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, phrase[-1:]) else ""
    return re.compile(before + re.escape(phrase) + after)


def occurrences(phrase: str, plain_text: str) -> list[tuple[int, int]]:
    wanted = plain(phrase)
    return [match.span() for match in _pattern(wanted).finditer(plain_text)] if wanted and wanted in plain_text else []
