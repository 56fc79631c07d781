"""Changing the value of a JSON text while its comments, order and layout stay as the user wrote them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from afterword.text.jsonc import comments_in, without_comments

_FILLER = re.compile(r"[\s,:]*")
_GONE = object()
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True, slots=True)
class _Member:
    name: str | None  # None in a list
    value: Any
    start: int
    value_start: int
    end: int


def rewritten(text: str, value: Any) -> str:
    """`text` must be valid JSON but for its comments."""
    rewriter = _Rewriter(text)
    start = rewriter.next_token(0)
    old, end = _decode(rewriter.plain, start)
    return text[:start] + rewriter.value(_Member(None, old, start, start, end), value, 0) + text[end:]


class _Rewriter:
    def __init__(self, text: str) -> None:
        self.text, self.plain = text, without_comments(text)
        indented = re.search(r'^([ \t]+)"', self.plain, re.MULTILINE)
        self._indent = indented[1] if indented else "  "

    def next_token(self, at: int) -> int:
        filler = _FILLER.match(self.plain, at)
        return filler.end() if filler else at

    def value(self, old: _Member, new: Any, depth: int) -> str:
        if json.dumps(old.value) == json.dumps(new):
            return self.text[old.value_start : old.end]
        if type(old.value) is type(new) and isinstance(new, dict | list):
            return self._container(old, new, depth)
        return self._fresh(new, depth)

    def _fresh(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", "\n" + self._indent * depth)

    def _members(self, container: _Member) -> Iterator[_Member]:
        at = container.value_start + 1
        while (start := self.next_token(at)) < container.end - 1:
            name, value_start = None, start
            if isinstance(container.value, dict):
                name, after = _decode(self.plain, start)
                value_start = self.next_token(after)
            value, at = _decode(self.plain, value_start)
            yield _Member(name, value, start, value_start, at)

    def _container(self, old: _Member, new: Any, depth: int) -> str:
        members = list(self._members(old))
        fates, added = _match_names(members, new) if isinstance(new, dict) else _match_items(members, new)
        # `loose` holds the comments that stood before or in members which have gone.
        written, loose, at = "", "", old.value_start + 1
        for member, fate in zip(members, fates, strict=True):
            gap, comma = self.text[at : member.start], self.plain[at : member.start].find(",")
            if comma >= 0 and (fate is _GONE or loose or not written):
                gap = gap[:comma] + gap[comma + 1 :]
            if fate is _GONE:
                inside = "".join(
                    f"\n{self._indent * (depth + 1)}{note}"
                    for note in comments_in(self.text[member.start : member.end])
                )
                loose = _joined(loose, gap).rstrip() + inside
            else:
                written += ("," if written and loose else "") + _joined(loose, gap)
                written += self.text[member.start : member.value_start] + self.value(member, fate, depth + 1)
                loose = ""
            at = member.end
        tail = _joined(loose, self.text[at : old.end - 1])
        if added:
            lines = (f"\n{self._indent * (depth + 1)}{label}{self._fresh(value, depth + 1)}" for label, value in added)
            tail = ("," if written else "") + tail.rstrip() + ",".join(lines) + f"\n{self._indent * depth}"
        return self.text[old.value_start] + written + tail + self.text[old.end - 1]


def _joined(comments: str, gap: str) -> str:
    """A line comment must not swallow what follows it."""
    return comments + ("\n" if comments and not gap.startswith("\n") else "") + gap


def _match_names(members: list[_Member], new: dict[str, Any]) -> tuple[list[Any], list[tuple[str, Any]]]:
    """Each old member's new value, and the members to add. Of a repeated name, only the last counts."""
    last = {member.name: member for member in members}
    fates = [
        _GONE if member.name not in new else new[member.name] if last[member.name] is member else member.value
        for member in members
    ]
    return fates, [(f"{json.dumps(name, ensure_ascii=False)}: ", new[name]) for name in new if name not in last]


def _match_items(members: list[_Member], new: list[Any]) -> tuple[list[Any], list[tuple[str, Any]]]:
    fates, waiting = [], list(new)
    for place, member in enumerate(members):
        belongs_later = waiting and waiting[0] != member.value and any(waiting[0] == m.value for m in members[place:])
        fates.append(_GONE if belongs_later or not waiting else waiting.pop(0))
    return fates, [("", value) for value in waiting]
