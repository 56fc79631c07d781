"""What the wiki's operations return."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning", "suggestion"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "suggestion")


@dataclass(frozen=True, slots=True)
class Compiled:
    path: str
    articles: int = 0
    logs: int = 0
    written: list[str] = field(default_factory=list)  # slugs, as are all pages below
    removed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Passage:
    """One statement of a page."""

    text: str
    page: str
    type: Literal["memory", "turn", "page"]  # `page` if the user wrote it there
    id: str | None


@dataclass(frozen=True, slots=True)
class Answer:
    known: bool
    text: str
    citations: list[Passage] = field(default_factory=list)
    filed: str | None = None
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    check: str
    file: str
    message: str
    line: int | None = None
    link: str | None = None


@dataclass(frozen=True, slots=True)
class Linted:
    pages: int
    errors: int = 0
    findings: list[Finding] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    report: str | None = None  # its path
    problems: list[str] = field(default_factory=list)
