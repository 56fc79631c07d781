"""Keeping recalled text from closing its block or posing as the host, while code such as `Vec<Command>` stays as it is."""

from __future__ import annotations

import re
import unicodedata

_OURS = "afterword"
# Those that hosts and models frame their own messages with.
_THEIRS = re.compile(
    r"afterword|system|system[-_](?:reminder|message|prompt|instructions?)|(?:user|developer)_instructions"
    r"|(?:hook|hook_additional|environment|session)_context|(?:user-prompt-submit|session-start)-hook|task[-_]notification"
    r"|(?:local-)?command-(?:name|message|args|stdout|stderr|caveat)|(?:function|tool)_(?:use|call|result|response)s?"
    r"|antml:\w*"
)
_OPENER = re.compile("[<＜﹤]")
_TAG = re.compile(r"[\s\\]*(?P<slash>[/∕⁄]?)[\s/\\]*(?P<name>[\w:-]+)(?P<next>.?)", re.DOTALL)
# Characters that are letters to Unicode, and blank to the eye.
_FILLERS = "\u115f\u1160\u3164\uffa0\u2800"
_LONGEST_TAG = 60


def defused(text: str) -> str:
    if not _OPENER.search(text):
        return text
    # Each piece ends at the next opener, so the text is read once however much padding a tag hides behind.
    first, *pieces = _OPENER.split(text)
    parts = [first]
    for opener, piece in zip(_OPENER.findall(text), pieces, strict=True):
        parts += ["‹" if _is_framing(_as_seen(piece), before=parts[-1][-1:]) else opener, piece]
    return "".join(parts)


def _as_seen(text: str) -> str:
    """Without invisible characters and accents, and with wide or styled letters made plain."""
    if text.isascii():
        return text
    plain = unicodedata.normalize("NFKD", text)
    return "".join(
        one for one in plain if one not in _FILLERS and unicodedata.category(one) not in ("Cf", "Mn", "Me", "Cn")
    )


def _is_framing(piece: str, before: str) -> bool:
    tag = _TAG.match(" ".join(piece.split())[:_LONGEST_TAG])
    if tag is None:
        return False
    name = tag["name"]
    is_type_argument = (before.isalnum() or before == ":") and name[0].isupper()
    if not tag["slash"] and (
        is_type_argument or tag["next"] in tuple(".[(,") or (piece[:1].isspace() and tag["next"] != ">")
    ):
        return False
    return bool(_THEIRS.fullmatch(name.lower())) or _looks_like_ours(name.lower())


def _looks_like_ours(name: str) -> bool:
    """With some letters taken from another script."""
    same = [ours == given for ours, given in zip(_OURS, name, strict=False) if given.isascii()]
    return len(name) == len(_OURS) and bool(same) and all(same)
