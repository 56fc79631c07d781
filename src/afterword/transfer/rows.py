"""What an importer reads from another tool's file, and what an import reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from afterword.projects import name_of
from afterword.records import KINDS


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One memory to be."""

    where: str  # such as "line 3"
    text: str
    source: str
    kind: str = "fact"
    tags: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    time: datetime | None = None
    deadline: datetime | None = None
    claim: str = ""
    key: str | None = None  # lets an edited original replace what was imported from it
    pinned: bool = False
    privacy: str = "private"
    project: str | None = None  # a folder, a name, a key or GLOBAL. None: the importer's


@dataclass(frozen=True, slots=True)
class Unreadable:
    where: str
    cause: str


GLOBAL = "global"


@dataclass
class Imported:
    format: str = "afterword"
    imported: int = 0
    duplicates: int = 0
    problems: list[str] = field(default_factory=list)
    projects: dict[str, int] = field(default_factory=dict)  # how many went to each, by name
    run: str | None = None  # `undo` takes this

    def count(self, project: str | None, *, is_new: bool) -> None:
        if is_new:
            self.imported += 1
            self.projects[name_of(project)] = self.projects.get(name_of(project), 0) + 1
        else:
            self.duplicates += 1


def kind_named(name: object, otherwise: str) -> str:
    return word if (word := str(name).strip().lower()) in KINDS else otherwise


def strings(value: object) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
