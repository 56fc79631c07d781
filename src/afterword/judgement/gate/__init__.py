"""The completion gate: stop a "done" that admits it is not. A narrow screen, and no substitute for running tests."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Literal

from afterword.english.claims import completion
from afterword.english.claims.admissions import admissions
from afterword.english.claims.prose import sentences
from afterword.home import Home
from afterword.text.clean import clean, without_private
from afterword.text.sizes import one_line

_MOST_REASONS = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    block: bool
    reasons: list[str] = field(default_factory=list)  # empty unless it blocks
    decided_by: Literal["rules", "transcript", "engine"] = "rules"
    notes: list[str] = field(default_factory=list)  # why it passes

    @property
    def instruction(self) -> str:
        """What the agent is told. Empty if it may stop."""
        advice = "Finish the work, or say plainly that it is not done and what is left."
        return " ".join(["Afterword's completion gate:", *self.reasons, advice]) if self.block else ""


def check(
    home: Home, message: str, *, sent_back: bool, last_test_failed: str | None, project: str | None = None
) -> Verdict:
    """`last_test_failed` is that run's command. With a `project`, an engine's opinion may be recorded there."""
    if sent_back:
        return Verdict(False, notes=["The agent has been sent back once already."])
    read = sentences(without_private(clean(message)))
    if not read:
        return Verdict(False, notes=["There is no final message."])

    def quoted(text: str) -> str:
        return '"' + one_line(home.storable()(text), 200) + '"'

    claim = completion.completion(read)
    if claim and (admitted := list(itertools.islice(admissions(read, claim), _MOST_REASONS))):
        reasons = [f"It admits {one.admits}: {quoted(one.sentence.written)}" for one in admitted]
        return Verdict(True, [f"The message claims completion: {quoted(claim.written)}", *reasons])
    if last_test_failed and (passing := completion.passing_tests(read)):
        reasons = [
            f"The message says that tests pass: {quoted(passing.written)}",
            f"But the last test run failed: {quoted(last_test_failed)}",
        ]
        return Verdict(True, reasons, "transcript")
    notes = ["It claims completion and admits nothing against it." if claim else "It does not claim completion."]
    if not home.settings.gate.second_opinion:
        return Verdict(False, notes=notes)

    from afterword.judgement.gate.opinion import second_opinion

    probability, remark = second_opinion(home, message, project)
    if probability is None:
        return Verdict(False, notes=[*notes, remark])
    if probability >= home.settings.gate.threshold:
        return Verdict(True, [remark], "engine")
    return Verdict(False, decided_by="engine", notes=[*notes, remark])
