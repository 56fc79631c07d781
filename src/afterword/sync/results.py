"""What a sync reports."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Leaving:
    target: str
    id: str  # of the memory or item
    type: str
    text: str


@dataclass
class Synced:
    sent: int = 0  # events
    received: int = 0
    new: int = 0  # memories, of those that the received events are about
    merged: int = 0
    unchanged: int = 0
    conflicted: int = 0
    set_aside: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    leaving: list[Leaving] = field(default_factory=list)  # filled by a dry run
