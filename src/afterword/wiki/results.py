"""What the wiki's operations return."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from afterword.text.sizes import count

EMPTY = 'This project has nothing to make a wiki from yet. Try `afterword ingest` or `afterword remember "…"`.'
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


def totals(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[severity], severity) for severity in SEVERITIES) + "."


def where(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file
