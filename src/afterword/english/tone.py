"""What a text's wording says about how much it matters."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from afterword.english.conclusions import names_a_decision

_READ = 2000  # characters: a text shows what it is about early
_ERROR = frozenset(
    "error errors exception traceback fail fails failed failing failure bug crash crashes crashed broke broken".split()
)
_SUCCESS = frozenset("fixed fixes resolved solved works worked passed passes succeeded success".split())
_DESIGN = frozenset("architecture design refactor refactored pattern schema interface layer boundary".split())
_DEPENDENCY = frozenset("dependency dependencies package library version upgrade upgraded lockfile".split())
_CODE = re.compile(r"`|\w/\w|\w\(\)|\w\.(?:py|[jt]sx?|go|rs|rb|java|sql|toml|ya?ml|json)\b")


@dataclass(frozen=True, slots=True)
class Tone:
    importance: float
    valence: float  # from -1, all failure, to 1, all success
    domain: str
    weighty: bool  # it tells of an error, a decision or the design


@lru_cache(maxsize=4096)
def tone(text: str) -> Tone:
    words = set(re.findall(r"[a-z]+", text[:_READ].lower()))
    decision, design = names_a_decision(text[:_READ]), bool(words & _DESIGN)
    errors, successes = len(words & _ERROR), len(words & _SUCCESS)
    details = (len(text) > 500) + bool(_CODE.search(text, 0, _READ))
    return Tone(
        importance=0.3 * decision + 0.2 * bool(errors) + 0.2 * design + 0.1 * details,
        valence=(successes - errors) / (successes + errors or 1),
        domain="decisions" if decision else "errors" if errors else "dependencies" if words & _DEPENDENCY else "code",
        weighty=bool(decision or errors or "architecture" in words),
    )
