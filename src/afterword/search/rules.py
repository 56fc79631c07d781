"""The user's own filters and boosts on what is recalled."""

from __future__ import annotations

import fnmatch
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from afterword.errors import BadInput
from afterword.home import Home
from afterword.projects import Project
from afterword.records import Hit, Memory
from afterword.search.hits import with_share
from afterword.store import items, memories
from afterword.store.memories import Scope

FAMILY = "rule"
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}
_CONDITION = re.compile(
    r"\s*([\w.-]+)\s*(==|!=|>=|<=|>|<|(?<=\s)(?:not_contains|contains|matches)(?=\s))\s*([^\s=<>].*?)\s*", re.DOTALL
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    id: str = ""
    condition: str
    action: Literal["filter", "boost", "penalty"] = "filter"
    amount: float = 0.0
    path: str | None = None  # it applies only in this folder, or where a file that matches is concerned
    priority: int = 0
    enabled: bool = True
    project: str | None = None


def parse(condition: str) -> tuple[str, str, str]:
    match = _CONDITION.fullmatch(condition) if len(condition) <= 1000 else None
    if not match:
        raise BadInput(
            f"The condition {condition[:80]!r} is not `FIELD OPERATOR VALUE`, as in `tag != draft`. "
            "The operators are ==, !=, >, <, >=, <=, contains, not_contains and matches."
        )
    name, test, value = match.groups()
    value = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    if test in _ORDERINGS and _number(value) is None:
        raise BadInput(f"{test} compares numbers, and {value!r} is not one.")
    return name.lower(), test, value.casefold()


def listed(home: Home, project: str) -> list[Rule]:
    """Highest priority first."""
    found = items.listed(home.db, FAMILY, project)
    rules = (msgspec.convert(item.data | {"id": item.id, "project": item.project}, Rule) for item in found)
    return sorted(rules, key=lambda rule: -rule.priority)


def in_force(home: Home, project: Project, folder: str, files: Sequence[str]) -> list[Rule]:
    rules = [
        rule for rule in home.until_changed((FAMILY, project.key), lambda: listed(home, project.key)) if rule.enabled
    ]
    places = [project.relative(folder), *files] if any(rule.path for rule in rules) else []
    return [rule for rule in rules if not rule.path or any(covers(rule.path, place) for place in places)]


def covers(pattern: str, path: str) -> bool:
    """A file, anything in a folder, or a glob. One with no slash also matches a file's name alone."""
    if pattern == "." or f"{path}/".startswith(f"{pattern.rstrip('/')}/"):
        return True
    return fnmatch.fnmatch(path, pattern) or ("/" not in pattern and fnmatch.fnmatch(path.rpartition("/")[2], pattern))


def allows(rules: Sequence[Rule], found: Memory | Hit) -> bool:
    return all(_holds(rule, found) for rule in rules if rule.action == "filter")


def shift(rules: Sequence[Rule], found: Memory | Hit) -> float:
    soft = (rule for rule in rules if rule.action != "filter" and _holds(rule, found))
    return sum(rule.amount if rule.action == "boost" else -rule.amount for rule in soft)


def narrowed(home: Home, scope: Scope, rules: Sequence[Rule]) -> Scope:
    """The scope without the memories that the filters refuse, so that they cannot use up a search's places."""
    filters = tuple(rule for rule in rules if rule.action == "filter")

    def refused() -> tuple[str, ...]:
        return tuple(memory.id for memory in memories.listed(home.db, scope) if not allows(filters, memory))

    return replace(scope, excluded=home.until_changed((filters, scope), refused)) if filters else scope


def applied(home: Home, rules: Sequence[Rule], hits: list[Hit]) -> list[Hit]:
    found = memories.get_many(home.db, (hit.id for hit in hits if rules and hit.type == "memory"))
    kept = ((hit, shift(rules, found.get(hit.id, hit))) for hit in hits if allows(rules, found.get(hit.id, hit)))
    return [with_share(hit, "rules", moved) if moved else hit for hit, moved in kept]


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def _values(found: Memory | Hit, name: str) -> list[str]:
    """A field's values. Tags, cues and files have several; a missing field has one that is empty."""
    source, tags = found.source, getattr(found, "tags", ())
    special = {"source": source.name, "host": source.host, "verified": source.verified, "authority": source.authority}
    special |= {"type": "memory" if isinstance(found, Memory) else found.type, "content": found.text}
    field = {"tag": "tags", "file": "files", "cue": "cues", "importance": "salience"}.get(name, name)
    value = (
        special[name] if name in special else getattr(found, field, None) if field in Memory.__annotations__ else None
    )
    if value is None:
        value = tuple(tag.partition(":")[2] for tag in tags if tag.lower().startswith(f"{name}:"))
    return [str(part).casefold() for part in (value if isinstance(value, tuple) else (value,))] or [""]


def _holds(rule: Rule, found: Memory | Hit) -> bool:
    name, test, wanted = parse(rule.condition)
    values, number = _values(found, name), _number(wanted)
    if test in _ORDERINGS:
        return any(_ORDERINGS[test](_number(value) or 0, number or 0) for value in values)
    if test == "matches":
        return any(fnmatch.fnmatchcase(value, wanted) for value in values)
    if test in ("==", "!="):
        met = any(value == wanted or (number is not None and _number(value or "0") == number) for value in values)
    else:
        met = any(wanted in value for value in values)
    return met != (test in ("!=", "not_contains"))
