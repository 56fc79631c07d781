"""The user's own filters and boosts on what is recalled."""

from __future__ import annotations

import fnmatch
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace

from afterword.home import Home
from afterword.items import Rule as Rule
from afterword.items import number_in, parts_of
from afterword.projects import Project
from afterword.records import Hit, Memory
from afterword.search.hits import with_share
from afterword.store import items, memories
from afterword.store.memories import Scope
from afterword.text.patterns import covers

_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}


def listed(home: Home, project: str) -> list[Rule]:
    """Highest priority first."""
    return sorted(items.of_kind(home.db, Rule, project), key=lambda rule: -rule.priority)


def in_force(home: Home, project: Project, folder: str, files: Sequence[str]) -> list[Rule]:
    rules = [
        rule for rule in home.until_changed((Rule, project.key), lambda: listed(home, project.key)) if rule.enabled
    ]
    places = [project.relative(folder), *files] if any(rule.path for rule in rules) else []
    return [rule for rule in rules if not rule.path or any(covers(rule.path, place) for place in places)]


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
    name, test, wanted = parts_of(rule.condition)
    values, number = _values(found, name), number_in(wanted)
    if test in _ORDERINGS:
        return any(_ORDERINGS[test](number_in(value) or 0, number or 0) for value in values)
    if test == "matches":
        return any(fnmatch.fnmatchcase(value, wanted) for value in values)
    if test in ("==", "!="):
        met = any(value == wanted or (number is not None and number_in(value or "0") == number) for value in values)
    else:
        met = any(wanted in value for value in values)
    return met != (test in ("!=", "not_contains"))
