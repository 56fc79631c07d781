"""A decision in its setting: an engine's estimates, what was decided before, and keeping it as a memory."""

from __future__ import annotations

from dataclasses import replace

import msgspec
from msgspec.structs import replace as changed

from afterword.home import Home
from afterword.judgement.judge import LONGEST_STATE, MOST_QUESTIONS, judge
from afterword.judgement.results import Decision, Standing, interval_text
from afterword.judgement.weigh import Choice, Option, read_choice, weigh
from afterword.memory.save import save
from afterword.records import Memory, Source, new_id
from afterword.search.rank import search
from afterword.store import memories
from afterword.text.sizes import one_line

_LEVELS = ["very poor", "poor", "fair", "good", "very good"]
_MOST_EARLIER = 5


def decide(home: Home, project: str, given: object, *, keep: bool, estimate: bool) -> Decision:
    choice, notes = read_choice(given), list[str]()
    if estimate:
        choice = changed(choice, options=[_estimated(home, choice, option, notes) for option in choice.options])
    decision = weigh(choice)
    decision = replace(
        decision, earlier=_earlier(home, project, choice), notes=[*dict.fromkeys(notes), *decision.notes]
    )
    if not keep:
        return decision
    if decision.recommended is None:
        return replace(decision, notes=[*decision.notes, "Nothing was saved, because nothing was chosen."])
    saved = save(home, _as_memory(home, project, choice, decision))
    return replace(decision, saved=saved, earlier=[old for old in decision.earlier if old.id != saved.id])


def _estimated(home: Home, choice: Choice, option: Option, notes: list[str]) -> Option:
    missing = [one for one in choice.criteria if one.id not in option.scores and one.id not in option.model_scores]
    if option.hard_blocks or not missing:
        return option
    if not option.description:
        notes.append(f"No estimate for {option.name}: it has no description.")
        return option
    estimates = {}
    state = f"Decision: {choice.question}\nOption: {option.name}\n{option.description}"[:LONGEST_STATE]
    for start in range(0, len(missing), MOST_QUESTIONS):
        batch = missing[start : start + MOST_QUESTIONS]
        asked = [one_line(f"How does the option do on {one.id}? {one.description}", 2000) for one in batch]
        questions = [
            {"id": f"c{n}", "type": "score", "instructions": text, "levels": _LEVELS} for n, text in enumerate(asked)
        ]
        judged = judge(home, {"state": state, "questions": questions}, timeout=home.settings.llm.timeout_seconds)
        for criterion, answer in zip(batch, judged.answers, strict=True):
            if answer.normalised is None:
                notes.append(f"No estimate for {option.name}. {answer.reason}")
            else:
                estimates[criterion.id] = answer.normalised
    return changed(option, model_scores=option.model_scores | estimates)


def _earlier(home: Home, project: str, choice: Choice) -> list[Memory]:
    subject = one_line(" ".join([choice.question, *(option.name for option in choice.options)]), 2000)
    scope = memories.Scope(project=project, kinds=("decision", "constraint"))
    ids = [
        hit.id for hit in search(home, subject, scope, _MOST_EARLIER, pools=("memory",), rerank=False) if not hit.weak
    ]
    found = memories.get_many(home.db, ids)
    return [found[one] for one in ids if one in found]


def _as_memory(home: Home, project: str, choice: Choice, decision: Decision) -> Memory:
    options = {option.name: option for option in choice.options}
    weights = ", ".join(f"{criterion.id} {criterion.weight:g}" for criterion in choice.criteria)
    verdict = f"Chose {decision.recommended}, {'decisively' if decision.decisive else 'not decisively'}."
    lines = [f"{choice.question} {verdict} {decision.reason}", f"Weights: {weights}."]
    lines += [_option_line(options[standing.name], standing) for standing in decision.options]
    now = home.now()
    return Memory(
        id=new_id(),
        kind="decision",
        text="\n".join(lines),
        created=now,
        source=Source(name="agent" if home.agent else "user", time=now),
        project=project,
        cues=(one_line(choice.question, 300), one_line(f"why did we choose {decision.recommended}", 300)),
        # Deciding the same question again replaces the earlier answer, which stays in its history.
        key=one_line(f"decision: {choice.question.casefold()}", 1000),
        confidence=0.8 if decision.decisive else 0.5,
        data={"decision": msgspec.json.decode(msgspec.json.encode(choice))},
    )


def _option_line(option: Option, standing: Standing) -> str:
    scores = [f"{name} {score:g}" for name, score in option.scores.items()]
    scores += [f"{name} {option.model_scores[name]:g} (a model's estimate)" for name in standing.estimated]
    scores += [f"{name} unknown" for name in standing.missing]
    parts = [
        f"blocked by {'; '.join(option.hard_blocks)}" if option.hard_blocks else "",
        f"scores {interval_text(standing.score_interval)} ({', '.join(scores)})",
        "reversible" if option.reversible else "",
        option.description,
    ]
    return f"- {option.name}: {'; '.join(filter(None, parts))}"
