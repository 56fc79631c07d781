"""What consolidation reports."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec

from afterword.home import Home

Action = Literal["fold", "link", "connect", "promote", "raise", "retire", "summarise"]


@dataclass(frozen=True, slots=True)
class Tidied:
    action: Action
    memories: list[str]
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """A claim and its support. `promote` takes the id, which is that of its first supporter."""

    id: str
    key: str
    value: str
    supporters: list[str]
    sources: list[str]
    rivals: list[str]  # other values for the key
    confidence: float
    eligible: bool


@dataclass(frozen=True, slots=True)
class Consolidated:
    run: str | None  # for `undo`; None if nothing was written
    changes: list[Tidied]
    proposals: list[Proposal]


@dataclass(frozen=True, slots=True)
class LastRun:
    time: datetime
    seconds: float
    counts: dict[str, int]  # by action


def last_run(home: Home) -> LastRun | None:
    """Kept outside the ledger."""
    kept = home.db.meta("consolidated")
    return msgspec.convert(kept, LastRun) if kept else None
