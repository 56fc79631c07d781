"""Readiness from five sides. It is arithmetic on the caller's counts, not an investigation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.judgement.requests import Request, read
from afterword.text.sizes import count

_BLOCKS_FROM = 0.8
_Count = Annotated[int, Meta(ge=0, le=10**9)]


class _Counts(Request, frozen=True):
    unverified_claims: _Count = 0
    open_conflicts: _Count | None = None
    irreversible_actions: _Count = 0
    human_impact_questions: _Count = 0
    missing_acceptance_criteria: _Count = 0


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    count: int
    severity: float
    blocks: bool
    veto: bool  # one is enough to block
    message: str


@dataclass(frozen=True, slots=True)
class Challenge:
    can_proceed: bool
    blocking: list[str]
    lanes: list[Lane]


def challenge(given: object, stored_conflicts: Callable[[], int]) -> Challenge:
    counts = read(given, _Counts)
    conflicts = stored_conflicts() if counts.open_conflicts is None else counts.open_conflicts
    lanes = [
        _lane("evidence", counts.unverified_claims, 3, "unverified claim", "Check against real output."),
        _lane("memory", conflicts, 2, "open conflict", "See `afterword conflicts`."),
        _lane("risk", counts.irreversible_actions, 1, "irreversible action", "Find a way back, or get approval."),
        _lane("human_impact", counts.human_impact_questions, 1, "open question", "Ask who is accountable."),
        _lane("delivery", counts.missing_acceptance_criteria, 3, "missing acceptance check", "Say what done means."),
    ]
    blocking = [lane.name for lane in lanes if lane.blocks]
    return Challenge(not blocking, blocking, lanes)


def _lane(name: str, number: int, full: int, noun: str, advice: str) -> Lane:
    severity = min(1.0, number / full)
    message = f"{count(number, noun)}. {advice}" if number else f"No {noun}s."
    return Lane(name, number, severity, severity >= _BLOCKS_FROM, full == 1, message)
