"""Judgements as plain text, the same for people and for agents."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from afterword.judgement.results import figure, interval_text
from afterword.records import short
from afterword.render.memories import memory_line, saved_text
from afterword.text.sizes import count, one_line
from afterword.times import day

if TYPE_CHECKING:
    from afterword.judgement.calibration import Calibration, Group
    from afterword.judgement.gate import Verdict
    from afterword.judgement.gate.opinion import Tuning
    from afterword.judgement.judge import Judged, JudgedAnswer
    from afterword.judgement.lanes import Challenge
    from afterword.judgement.plan import Plan
    from afterword.judgement.results import Decision, Flip, Standing

_BAR = 20
_MOST_FLIPS = 12


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[one_line(cell, 300) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n  ".join([heading, *lines]) if lines else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def decision_text(decision: Decision) -> str:
    verdict = f"Recommended: {decision.recommended} ({'decisive' if decision.decisive else 'not decisive'})."
    rows = [["Option", "Score", "On evidence", "Coverage", "Notes"], *map(_standing_row, decision.options)]
    flips = [*map(_flip_text, decision.flips[:_MOST_FLIPS])]
    flips += [f"… and {more} more, in --json"] if (more := len(decision.flips) - len(flips)) else []
    return _paragraphs(
        f"{decision.question}\n{verdict if decision.recommended else 'No recommendation.'} {decision.reason}",
        _table(rows),
        _section("What would change it:", flips),
        _section("Earlier, on this subject:", [memory_line(memory, 160) for memory in decision.earlier]),
        "\n".join(decision.notes),
        saved_text(decision.saved) if decision.saved else "",
    )


def _standing_row(standing: Standing) -> list[str]:
    lists = {"BLOCKED": standing.hard_blocks, "missing": standing.missing, "estimated": standing.estimated}
    notes = [f"{label}: {', '.join(names)}" for label, names in lists.items() if names]
    return [
        standing.name,
        interval_text(standing.score_interval),
        interval_text(standing.evidence_interval),
        f"{standing.coverage:.0%}",
        "; ".join(notes + ["reversible"] * standing.reversible),
    ]


def _flip_text(flip: Flip) -> str:
    if flip.option:
        return f"{flip.winner} wins if {flip.option} measures {flip.direction} {flip.value:g} on {flip.criterion}"
    return f"{flip.winner} wins if {flip.criterion} weighs {flip.direction} {flip.value:g}"


def plan_text(plan: Plan) -> str:
    explored = count(plan.explored, "state")
    if plan.found:
        steps = [f"{number}. {name}" for number, name in enumerate(plan.actions, 1)]
        return (
            _section(f"{count(len(steps), 'step')}, after exploring {explored}:", steps) or "The goal is met already."
        )
    if plan.budget_exhausted:
        return f"No plan found before the budget of {explored} ran out. One may exist: raise max_states."
    if plan.depth_exhausted:
        return f"No plan within max_depth, after exploring {explored}. A longer one may exist."
    return f"No plan exists: the goal is not among the {explored} that these actions can reach."


def challenge_text(challenge: Challenge) -> str:
    rows = [
        [lane.name, figure(lane.severity), ("VETO" if lane.veto else "BLOCKS") if lane.blocks else "ok", lane.message]
        for lane in challenge.lanes
    ]
    verdict = (
        "No lane blocks." if challenge.can_proceed else f"Do not proceed. Blocked by: {', '.join(challenge.blocking)}."
    )
    return _paragraphs(verdict, _table([["Lane", "Severity", "State", "Why"], *rows]))


def judged_text(judged: Judged) -> str:
    rows = [["Question", "Answer", "Probability", "Prediction"], *map(_answer_row, judged.answers)]
    reasons = dict.fromkeys(answer.reason for answer in judged.answers if answer.reason)
    return _paragraphs(
        f"Engine: {judged.engine}. Its answers are forecasts, not facts.", _table(rows), "\n".join(reasons)
    )


def _answer_row(answer: JudgedAnswer) -> list[str]:
    said = "abstains" if answer.abstained else answer.answer or "true?"
    said += "" if answer.normalised is None else f" ({answer.normalised:.2f} of 1)"
    return [answer.id, said, figure(answer.probability), short(answer.prediction or "-")]


def calibration_text(report: Calibration) -> str:
    due = [f"[{short(one.id)}] {one_line(one.text, 200)}, due {day(one.deadline)}" for one in report.due]
    text = _paragraphs(*map(_group_text, report.groups), _section("Waiting for `afterword outcome`:", due))
    return text or "No predictions here yet. `afterword predict --example` shows one."


def _group_text(group: Group) -> str:
    verdict = {"anecdotal": "too few to tell", "measurable": "measurable, not calibrated", "calibrated": "calibrated"}
    tallies = {"pending": group.pending, "unscored": group.unscored}
    size = ", ".join([count(group.n, "outcome"), *(f"{number} {name}" for name, number in tallies.items() if number)])
    heading = f"{group.source} · {group.family} · {group.type}: {verdict[group.verdict]} ({size})"
    if not group.n:
        return heading
    figures = (
        f"Brier {figure(group.brier, 3)}, calibration error {figure(group.ece, 3)}, "
        f"base rate {figure(group.base_rate)}, skill {figure(group.skill)}, z {figure(group.z)}"
    )
    rows = [["Range", "n", "Said", "Happened", "(█ happened, | said)"]] + [
        [
            f"{bin.low:.1f}-{bin.high:.1f}",
            str(bin.n),
            figure(bin.predicted),
            figure(bin.observed),
            _bar(bin.predicted, bin.observed),
        ]
        for bin in group.bins
    ]
    return _section(heading, [figures, *_table(rows).splitlines()])


def _bar(predicted: float | None, observed: float | None) -> str:
    if predicted is None or observed is None:
        return ""
    bar, mark = ("█" * round(observed * _BAR)).ljust(_BAR, "·"), round(predicted * _BAR)
    return f"{bar[:mark]}|{bar[mark:]}"


def verdict_text(verdict: Verdict) -> str:
    return _section(
        f"{'Block' if verdict.block else 'Pass'}, by the {verdict.decided_by}.", verdict.reasons + verdict.notes
    )


def tuning_text(tuning: Tuning) -> str:
    sample = f"{count(tuning.outcomes, 'outcome')}, {tuning.false_completions} of them false completions"
    if tuning.threshold is None:
        return f"No threshold from {sample}. It takes 50 with both kinds, and one that wrongly blocks a tenth at most."
    return (
        f"On {sample}, {tuning.threshold:g} catches {tuning.caught:.0%} and wrongly blocks {tuning.wrongly_blocked:.0%}.\n"
        f"Use it with `afterword config set gate.threshold {tuning.threshold}`."
    )
