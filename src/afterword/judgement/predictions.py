"""Recording what someone expects, and later what happened."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from afterword import lookup
from afterword.errors import BadInput
from afterword.home import Home
from afterword.judgement.requests import Name, QuestionType, Request, Share, check_shares, check_unique, read, refuse
from afterword.memory.save import save
from afterword.records import Memory, Saved, Source, new_id, short
from afterword.store import predictions
from afterword.text.sizes import one_line
from afterword.times import parse_deadline

YES_OR_NO = ("true", "false")
Options = Annotated[list[Name], msgspec.Meta(min_length=2, max_length=255)]
Levels = Annotated[list[Name], msgspec.Meta(min_length=2, max_length=10)]
_SPELLINGS = {"true": "true", "yes": "true", "false": "false", "no": "false"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Forecast:
    """A prediction's payload. The defaults describe one that was saved as plain text."""

    type: QuestionType = "boolean"
    family: str = "general"
    answers: tuple[str, ...] = YES_OR_NO
    answer: str | None = None
    probability: Share | None = None  # of true for a boolean, else of `answer`

    @property
    def event(self) -> str | None:
        """The answer that `probability` is about."""
        return "true" if self.type == "boolean" else self.answer


class _Prediction(Request, frozen=True):
    question: Annotated[str, msgspec.Meta(min_length=1)]
    type: QuestionType | None = None
    options: Options | None = None
    levels: Levels | None = None
    answer: str | bool | None = None
    probability: Share | None = None
    distribution: dict[str, Any] | None = None
    family: Name = "general"
    source: Name | None = None
    due: str | int | None = None
    decision: Name | None = None


class _Outcome(Request, frozen=True):
    prediction: Name
    value: bool | int | str
    source: Name | None = None
    note: str = ""


def forecast_of(prediction: Memory) -> Forecast:
    """A payload that cannot be read, perhaps an imported one, is a forecast with no probability."""
    try:
        return msgspec.convert(prediction.data.get("prediction", {}), Forecast)
    except msgspec.ValidationError:
        return Forecast()


def value_of(outcome: Memory | None) -> str | None:
    payload = outcome.data.get("outcome") if outcome and not outcome.source.by_model else None
    return str(payload["value"]) if isinstance(payload, dict) and "value" in payload else None


def answer_space(kind: QuestionType, options: list[str] | None, levels: list[str] | None, path: str) -> tuple[str, ...]:
    """`path` is what comes before the field's name."""
    for name, given, owner in (("options", options, "choice"), ("levels", levels, "score")):
        if (given is None) == (kind == owner):
            refuse(path + name, f"a {kind} question {'needs them' if kind == owner else 'has none'}")
        check_unique(given or (), f"{path}{name}[{{}}]")
    return tuple(options or levels or YES_OR_NO)


def tolerance(answers: int) -> float:
    """How far probabilities may be from adding up to 1: each may have been rounded to two places."""
    return max(0.02, 0.005 * answers) + 1e-9


def as_memory(home: Home, project: str, question: str, forecast: Forecast, source: str, **fields: Any) -> Memory:
    chance = None if forecast.probability is None else f"probability {forecast.probability:.3g}"
    expected = ", ".join(filter(None, [forecast.answer, chance]))
    now = home.now()
    return Memory(
        id=new_id(),
        kind="prediction",
        text=f"{question} ({expected})" if expected else question,
        created=now,
        source=Source(name=source, time=now),
        project=project,
        data={"prediction": msgspec.json.decode(msgspec.json.encode(forecast))},
        **fields,
    )


def predict(home: Home, project: str, given: object) -> Saved:
    request = read(given, _Prediction)
    due = None if request.due is None else parse_deadline(request.due, home.now())
    about = (lookup.memory(home.db, request.decision).id,) if request.decision else ()
    source = request.source or ("agent" if home.agent else "user")
    forecast = _forecast(request)
    return save(home, as_memory(home, project, request.question, forecast, source, deadline=due, derived_from=about))


def _forecast(request: _Prediction) -> Forecast:
    kind = request.type or ("choice" if request.options else "score" if request.levels else "boolean")
    answers = answer_space(kind, request.options, request.levels, "")
    answer = None if request.answer is None else _among(request.answer, kind, answers, "answer")
    probability = request.probability
    if (distribution := request.distribution) is not None:
        check_shares(distribution, answers, "distribution", "answer")
        if abs(math.fsum(distribution.values()) - 1) > tolerance(len(answers)):
            refuse("distribution", "the probabilities must add up to 1")
        if probability is not None:
            refuse("probability", "give it or a distribution, not both")
        answer = answer or max(answers, key=lambda name: distribution.get(name, 0))
        probability = distribution.get("true" if kind == "boolean" else answer, 0)
    if kind != "boolean" and answer is None:
        refuse("answer", f"a {kind} needs an answer or a distribution")
    if kind == "boolean" and probability is not None:
        if answer and probability != 0.5 and (answer == "true") != (probability > 0.5):
            refuse("answer", "it is at odds with the probability, which is always that of true")
        answer = None
    return Forecast(type=kind, family=request.family, answers=answers, answer=answer, probability=probability)


def _among(value: bool | int | str, kind: QuestionType, answers: tuple[str, ...], path: str) -> str:
    """The answer that is meant, whatever its case."""
    typed = str(value)
    if typed in answers:
        return typed
    typed = _SPELLINGS.get(typed.lower(), typed) if kind == "boolean" else typed
    fitting = [answer for answer in answers if answer.casefold() == typed.casefold()]
    if len(fitting) != 1:
        refuse(path, f"it must be one of {', '.join(answers[:20])}")
    return fitting[0]


def settle(home: Home, given: object) -> Saved:
    """Record an outcome. It replaces any earlier one of the same prediction."""
    request = read(given, _Outcome)
    prediction = lookup.active_memory(home.db, request.prediction)
    if prediction.kind != "prediction":
        raise BadInput(f"{short(prediction.id)} is no prediction. `afterword list --kind prediction` shows them.")
    now = home.now()
    source = Source(name=request.source or ("agent" if home.agent else "user"), time=now)
    if source.by_model or source.name.lower() == "agent":
        raise BadInput("source: a model cannot record an outcome. Name the person or measurement that showed it.")
    forecast = forecast_of(prediction)
    value = _among(request.value, forecast.type, forecast.answers, "value")
    text = f"Outcome: {value}. Predicted: {one_line(prediction.text, 500)}\n{request.note}".strip()
    earlier = predictions.outcomes_of(home.db, prediction.id)
    if earlier and (earlier[-1].text, earlier[-1].source.name) == (text, source.name):
        return Saved(earlier[-1].id, "duplicate")
    outcome = Memory(
        id=new_id(),
        kind="outcome",
        text=text,
        created=now,
        source=source,
        project=prediction.project,
        privacy=prediction.privacy,
        supersedes=tuple(old.id for old in earlier),
        derived_from=(prediction.id,),
        data={"outcome": {"prediction": prediction.id, "value": value}},
    )
    return save(home, outcome)
