"""Which parts of a payload are somebody's words. Ids, times and our own labels are not, and no pattern may touch them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from afterword.records import LOADED_BY

Rewrite = Callable[[str], str]
NOT_SECRET = "not_secret"  # in a memory's data: hashes of the values that a person has said are no secrets
_OURS = frozenset(
    "id project supersedes derived_from superseded_by by other over event seen conversation turn host time created "
    f"ended deadline at kind privacy status family state action relation proposed_by tombstones kept {NOT_SECRET}".split()
)
_MADE_BY_US = re.compile(
    rf"(?:(?:agent-session|activity|file|mem0):|{LOADED_BY})\S+|[0-9a-f]{{24}}|\d{{4}}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)"
)
_ALWAYS_WORDS = frozenset({"text", "quote"})


def rewritten(value: Any, rewrite: Rewrite, name: str = "") -> Any:
    if name in _OURS:
        return value
    if isinstance(value, str):
        return value if name not in _ALWAYS_WORDS and _MADE_BY_US.fullmatch(value) else rewrite(value)
    if isinstance(value, list | tuple):
        return [rewritten(part, rewrite, name) for part in value]
    if not isinstance(value, dict):
        return value
    if name == "file_hashes":
        return {rewrite(path): digest for path, digest in value.items()}
    if name == "claim" and value.keys() == {"key", "value"}:
        # Only its key shows that a value is a password.
        stated = f"{value['key']}={value['value']}"
        key, _, rest = (new := rewrite(stated)).partition("=")
        return value if new == stated else {"key": key, "value": rest or key}
    # An event's own reason names things by id.
    return {
        inner: part if (name, inner) == ("", "reason") else rewritten(part, rewrite, inner)
        for inner, part in value.items()
    }


def texts(value: Any, name: str = "") -> list[str]:
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    rewritten(value, note, name)
    return found
