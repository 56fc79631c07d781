"""A decision as it travels from the worker to a command. Apart from the code that makes it, so that it loads quickly."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from afterword.records import Memory, Saved


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """How one option stands. An interval runs from every unknown score being 0 to every one being 1."""

    name: str
    score_interval: tuple[float, float]  # estimates count as known
    evidence_interval: tuple[float, float]  # estimates count as unknown
    coverage: float
    evidence_confidence: float
    reversible: bool
    hard_blocks: list[str]
    missing: list[str]
    estimated: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Flip:
    """One change that would alter the recommendation: a measured score of `option`, or else the criterion's weight."""

    change: Literal["score", "weight"]
    criterion: str
    option: str | None
    direction: Literal["at least", "at most"]
    value: float
    winner: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    question: str
    recommended: str | None
    decisive: bool
    reason: str
    preferred_reversible: bool
    options: list[Standing]
    flips: list[Flip]
    earlier: list[Memory] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    saved: Saved | None = None


def figure(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def interval_text(interval: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(map(figure, interval)))
