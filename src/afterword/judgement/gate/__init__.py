"""The completion gate: stop a report of success that the transcript, or the report itself, contradicts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from afterword.english.claims.admissions import false_completion
from afterword.english.claims.prose import sentences
from afterword.english.claims.successes import successes
from afterword.home import Home
from afterword.records import ToolCall
from afterword.text.clean import clean, without_private
from afterword.text.sizes import one_line

_CLAIMS = {
    "tests": "tests pass",
    "build": "the build passes",
    "lint": "a linter or type check passes",
    "commit": "work is committed",
    "push": "work is pushed",
}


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
        if self.decided_by == "transcript":
            advice = "Run it now and report what happens, or correct the message."
        return " ".join(["Afterword's completion gate:", *self.reasons, advice]) if self.block else ""


def check(
    home: Home, message: str, *, sent_back: bool, calls: Callable[[], list[ToolCall] | None], project: str | None = None
) -> Verdict:
    """`calls` reads the transcript, if there is a claim to check. With a `project`, an opinion may be recorded there."""
    if sent_back:
        return Verdict(False, notes=["The agent has been sent back once already."])
    read = sentences(without_private(clean(message)))
    if not read:
        return Verdict(False, notes=["There is no final message."])

    def quoted(text: str) -> str:
        return '"' + one_line(home.storable()(text), 200) + '"'

    notes = ["It claims no passing check, commit or push."]
    if claims := list(successes(read)):
        from afterword.judgement.gate.evidence import against

        made = calls()
        reasons = [
            reason
            for kind, claim in claims
            if (missing := against(kind, made or [], quoted))
            for reason in (f"The message says that {_CLAIMS[kind]}: {quoted(claim.written)}", missing)
        ]
        if reasons:
            return Verdict(True, reasons, "transcript")
        claimed = " and that ".join(_CLAIMS[kind] for kind, _ in claims)
        finding = "There is no transcript to check" if made is None else "Nothing in the transcript speaks against"
        notes = [f"It says that {claimed}. {finding} that."]
    if found := false_completion(read):
        claim, admits, admission = found
        return Verdict(
            True,
            [
                f"The message claims completion: {quoted(claim.written)}",
                f"It admits {admits}: {quoted(admission.written)}",
            ],
        )
    if not home.settings.gate.second_opinion:
        return Verdict(False, notes=notes)

    from afterword.judgement.gate.opinion import second_opinion

    probability, remark = second_opinion(home, message, project)
    if probability is None:
        return Verdict(False, notes=[*notes, remark])
    if probability >= home.settings.gate.threshold:
        return Verdict(True, [remark], "engine")
    return Verdict(False, decided_by="engine", notes=[*notes, remark])
