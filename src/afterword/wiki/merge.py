"""Carrying hand edits over to a page's next version, line by line. The user's side always wins, so nothing conflicts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher

from afterword.wiki.markup import citations

_FIELD_OR_TITLE = re.compile(r"[a-z]+:(?= |$)|# |\| [^|]*")


@dataclass(frozen=True, slots=True)
class Edit:
    replaced: range  # lines of the page as it was written
    lines: list[str]


def edits(written: str, edited: str) -> list[Edit]:
    after = edited.splitlines()
    changes = SequenceMatcher(None, written.splitlines(), after, autojunk=False).get_opcodes()
    return [Edit(range(i, j), after[start:stop]) for kind, i, j, start, stop in changes if kind != "equal"]


def added_lines(written: str, edited: str) -> list[str]:
    return [line for edit in edits(written, edited) for line in edit.lines]


def reworded(written: str, edited: str, originals: set[str]) -> set[str]:
    """The user's versions of some written lines."""
    before = written.splitlines()
    return {
        line
        for edit in edits(written, edited)
        for original in originals.intersection(before[at] for at in edit.replaced)
        for line in edit.lines
        if SequenceMatcher(None, original.split(), line.split()).ratio() > 0.5
    }


def merge(written: str | None, edited: str, new: str) -> str:
    """`new`, with the changes that turned `written` into `edited`. If `written` is unknown, no line is dropped."""
    if edited in (written, new):
        return new
    lines = new.splitlines()
    if written is None:
        present = set(edited.splitlines())
        written = "".join(f"{line}\n" for line in lines if line in present)
    places, changes = _places(written.splitlines(), lines), edits(written, edited)
    theirs = {_identity(line) for edit in changes for line in edit.lines if line.strip()}
    dropped = {at for at in set(range(len(lines))) - set(places.values()) if _identity(lines[at]) in theirs}
    following: dict[int, list[str]] = defaultdict(list)
    for edit in changes:
        dropped.update(places[at] for at in edit.replaced if at in places)
        anchor = next((places[at] for at in reversed(range(edit.replaced.stop)) if at in places), -1)
        following[anchor] += edit.lines
    merged = following[-1]
    for at, line in enumerate(lines):
        merged += following[at] if at in dropped else [line, *following[at]]
    return "".join(f"{line}\n" for line in merged)


def _identity(line: str) -> str:
    """What makes a line the same one although its wording changed: a field's name, a row's first cell, a citation."""
    if named := _FIELD_OR_TITLE.match(line):
        return named[0]
    return next(iter(citations(line)), line) if line.startswith("- ") else line


def _places(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each old line stands in the new version, if it does."""
    before, after = [*map(_identity, old)], [*map(_identity, new)]
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    times = Counter(before + after)
    moved = {identity: at for at, identity in enumerate(after) if times[identity] == 2}
    return places | {at: moved[identity] for at, identity in enumerate(before) if identity in moved}
