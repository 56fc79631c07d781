"""Decisions, plans, predictions and the completion gate."""

from __future__ import annotations

from typing import Annotated, Any

from afterword.mcp.declare import Caller, tool
from afterword.render import judgement
from afterword.render.memories import saved_text

Objects = list[dict[str, Any]]


def _given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


@tool()
def decide(
    caller: Caller,
    question: str,
    criteria: Annotated[Objects, "Each {id, weight}."],
    options: Annotated[
        Objects,
        "Each {name, description?, scores: {criterion: 0 to 1}, model_scores?, evidence_confidence?, hard_blocks?: "
        "[reason], reversible?}. Put only what was measured in scores, your guesses in model_scores, and omit the unknown.",
    ],
    save: Annotated[bool, "Keep the decision and its reasons as a memory."] = False,
) -> str:
    """Weigh options. Says which wins, whether the evidence is decisive, what would flip it and what was decided before."""
    request = _given(question=question, criteria=criteria, options=options)
    return judgement.decision_text(caller.memory.decide(request, project=caller.project, save=save))


@tool(read_only=True)
def plan(
    caller: Caller,
    goal: Annotated[list[str], "Facts that must all hold."],
    actions: Annotated[Objects, "Each {name, requires, adds, removes}, the last three being lists of facts."],
    initial: Annotated[list[str] | None, "Facts that hold now."] = None,
    max_depth: int | None = None,
    max_states: int | None = None,
) -> str:
    """Find the shortest sequence of actions that reaches a goal."""
    request = _given(goal=goal, actions=actions, initial=initial, max_depth=max_depth, max_states=max_states)
    return judgement.plan_text(caller.memory.plan(request))


@tool(read_only=True)
def challenge(
    caller: Caller,
    unverified_claims: int = 0,
    irreversible_actions: int = 0,
    human_impact_questions: int = 0,
    missing_acceptance_criteria: int = 0,
    open_conflicts: Annotated[int | None, "Default: those in memory."] = None,
) -> str:
    """Before a high-stakes step, check readiness from your counts. An irreversible action or a human impact is a veto."""
    request = _given(
        unverified_claims=unverified_claims,
        irreversible_actions=irreversible_actions,
        human_impact_questions=human_impact_questions,
        missing_acceptance_criteria=missing_acceptance_criteria,
        open_conflicts=open_conflicts,
    )
    return judgement.challenge_text(caller.memory.challenge(request, project=caller.project))


@tool()
def judge(
    caller: Caller,
    state: Annotated[str, "What is to be judged. No secrets."],
    questions: Annotated[Objects, "Each {id, instructions, type: boolean, choice with options, or score with levels}."],
    timeout: Annotated[float, "In seconds."] = 5.0,
) -> str:
    """Put typed questions to the LLM that the user configured. Its answers are recorded as predictions."""
    request = _given(state=state, questions=questions)
    return judgement.judged_text(caller.memory.judge(request, project=caller.project, timeout=timeout))


@tool()
def predict(
    caller: Caller,
    question: Annotated[str, "A statement that will turn out true or false, or a question with options."],
    probability: Annotated[float, "From 0 to 1: that it is true, or that the answer is right."],
    due: Annotated[str | None, "When it can be checked: +3d or YYYY-MM-DD."] = None,
    family: Annotated[str | None, "The kind of question, such as estimates."] = None,
    options: list[str] | None = None,
    answer: str | None = None,
    decision: Annotated[str | None, "Id of the decision that rests on it."] = None,
) -> str:
    """Record a forecast, so that it can be checked later."""
    request = _given(
        question=question,
        probability=probability,
        due=due,
        family=family,
        options=options,
        answer=answer,
        decision=decision,
    )
    return saved_text(caller.memory.predict(request, project=caller.project))


@tool()
def outcome(
    caller: Caller,
    prediction: Annotated[str, "Its id."],
    value: Annotated[str, "true, false, or the option that came about."],
    source: Annotated[str, "The person or measurement that showed it. Your own opinion is no outcome."],
    note: str | None = None,
) -> str:
    """Record how a prediction turned out."""
    return saved_text(caller.memory.outcome(_given(prediction=prediction, value=value, source=source, note=note)))


@tool(read_only=True)
def calibration(
    caller: Caller, source: str | None = None, family: str | None = None, all_projects: bool = False
) -> str:
    """Show how well past predictions held up, and which are due."""
    report = caller.memory.calibration(project=caller.project, all_projects=all_projects, source=source, family=family)
    return judgement.calibration_text(report)


@tool(read_only=True)
def explain_gate(caller: Caller, message: str) -> str:
    """Check whether a final message claims completion while admitting that work is missing."""
    return judgement.verdict_text(caller.memory.explain_gate({"last_assistant_message": message}))
