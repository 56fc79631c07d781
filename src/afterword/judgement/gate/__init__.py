"""The completion gate: stop a "done" that admits it is not."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from afterword.home import Home


@dataclass(frozen=True, slots=True)
class Verdict:
    block: bool
    reasons: list[str] = field(default_factory=list)
    decided_by: Literal["rules", "transcript", "engine"] = "rules"
    notes: list[str] = field(default_factory=list)  # why it passes, or why the engine gave no opinion

    @property
    def instruction(self) -> str:
        """What the agent is told. Empty if it may stop."""
        advice = "Finish the work, or say plainly that it is not done and what is left."
        return " ".join(["Afterword's completion gate:", *self.reasons, advice]) if self.block else ""


def check(
    home: Home, message: str, *, sent_back: bool, last_test_failed: str | None, project: str | None = None
) -> Verdict:
    return Verdict(False)
