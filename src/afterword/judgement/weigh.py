"""Comparing options without hiding what is unknown. Data in, data out."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from afterword.judgement.requests import Name, Request, Share, check_shares, check_unique, read, refuse
from afterword.judgement.results import Decision, Flip, Standing

Weights = Mapping[str, float]
_WELL_FOUNDED = 0.7
_NEARLY_AS_GOOD = 0.02
_MOST = 1000
# Trying every change takes about a second at this many options times criteria, and grows faster than they do.
_MOST_SCORES_TO_VARY = 1000


class Criterion(Request, frozen=True):
    id: Name
    weight: Annotated[float, Meta(ge=0, le=1e300)]
    description: str = ""


class Option(Request, frozen=True):
    name: Name
    description: str | None = None
    scores: dict[str, Any] = {}  # noqa: RUF012 - msgspec copies an empty default
    model_scores: dict[str, Any] = {}  # noqa: RUF012
    evidence_confidence: Share = 0.5
    hard_blocks: tuple[Name, ...] = ()
    reversible: bool = False


class Choice(Request, frozen=True):
    question: Annotated[str, Meta(min_length=1)]
    criteria: Annotated[list[Criterion], Meta(min_length=1, max_length=_MOST)]
    options: Annotated[list[Option], Meta(min_length=1, max_length=_MOST)]


def read_choice(given: object) -> Choice:
    choice = read(given, Choice)
    ids = [criterion.id for criterion in choice.criteria]
    check_unique(ids, "criteria[{}].id")
    check_unique((option.name for option in choice.options), "options[{}].name")
    if not any(criterion.weight for criterion in choice.criteria):
        refuse("criteria[0].weight", "every weight is zero, and at least one must be above it")
    for position, option in enumerate(choice.options):
        check_shares(option.scores, ids, f"options[{position}].scores", "criterion")
        check_shares(option.model_scores, ids, f"options[{position}].model_scores", "criterion")
    return choice


def weigh(choice: Choice) -> Decision:
    weights = {criterion.id: criterion.weight for criterion in choice.criteria}
    ranked = sorted((_standing(weights, option) for option in choice.options), key=_rank)
    chosen = _recommended(ranked)
    rivals = [other for other in ranked if other is not chosen and not other.hard_blocks]
    threats = [other.name for other in rivals if chosen and other.evidence_interval[1] >= chosen.evidence_interval[0]]
    too_large = len(choice.options) * len(weights) > _MOST_SCORES_TO_VARY
    displaced = chosen is not None and chosen is not ranked[0]
    if chosen is None:
        reason = "Every option is blocked."
    elif displaced:
        reason = f"It is reversible and within {_NEARLY_AS_GOOD} of {ranked[0].name}, which is irreversible on weak evidence."
    elif threats:
        reason = f"The evidence does not rule out {', '.join(threats)}."
    else:
        reason = "On evidence alone, no other option can reach it." if rivals else "It is the only unblocked option."
    return Decision(
        question=choice.question,
        recommended=chosen.name if chosen else None,
        decisive=chosen is not None and not threats,
        reason=reason,
        preferred_reversible=displaced,
        options=[chosen, *(other for other in ranked if other is not chosen)] if chosen else ranked,
        flips=list(_flips(weights, choice.options, chosen.name)) if chosen and rivals and not too_large else [],
        notes=["There are too many options and criteria to work out what would change it."] if too_large else [],
    )


def _settled(value: float) -> float:
    """Without the noise of floating point, which would otherwise break ties by the scale of the weights."""
    return round(value, 12)


def _standing(weights: Weights, option: Option) -> Standing:
    total = math.fsum(weights.values())

    def interval(scores: Mapping[str, float]) -> tuple[float, float]:
        known = math.fsum(weights[name] / total * score for name, score in scores.items())
        unknown = math.fsum(weight / total for name, weight in weights.items() if name not in scores)
        return _settled(known), _settled(known + unknown)

    return Standing(
        name=option.name,
        score_interval=interval(option.model_scores | option.scores),
        evidence_interval=interval(option.scores),
        coverage=_settled(math.fsum(weights[name] for name in option.scores) / total),
        evidence_confidence=option.evidence_confidence,
        reversible=option.reversible,
        hard_blocks=list(option.hard_blocks),
        missing=[name for name in weights if name not in option.scores and name not in option.model_scores],
        estimated=[name for name in weights if name not in option.scores and name in option.model_scores],
    )


def _rank(standing: Standing) -> tuple[bool, float, float, bool, str]:
    low, high = standing.score_interval
    return bool(standing.hard_blocks), -low, -high, not standing.reversible, standing.name


def _recommended(standings: Sequence[Standing]) -> Standing | None:
    free = sorted((standing for standing in standings if not standing.hard_blocks), key=_rank)
    if not free:
        return None
    leader = free[0]
    if leader.reversible or _settled(leader.evidence_confidence * leader.coverage) >= _WELL_FOUNDED:
        return leader
    close = (other for other in free if _settled(leader.score_interval[0] - other.score_interval[0]) <= _NEARLY_AS_GOOD)
    return next((other for other in close if other.reversible), leader)


def _flips(weights: Weights, options: Sequence[Option], chosen: str) -> Iterator[Flip]:
    """Found by trying changes on the real rule, one at a time, so reversibility and ties are taken into account."""
    free = [option for option in options if not option.hard_blocks]
    standings = {option.name: _standing(weights, option) for option in free}

    def winner(among: Sequence[Standing]) -> str:
        return (_recommended(among) or among[0]).name

    def with_score(option: Option, criterion: str, score: float) -> str:
        measured = _standing(weights, replace(option, scores=option.scores | {criterion: score}))
        return winner(list((standings | {option.name: measured}).values()))

    def with_weight(criterion: str, weight: float) -> str:
        changed = {**weights, criterion: weight}
        return winner([_standing(changed, option) for option in free]) if any(changed.values()) else chosen

    for option in free:
        for name in (name for name in weights if name not in option.scores):
            # Only a low score can unseat the chosen option, and only a high one can lift a rival.
            steps = range(100, -1, -1) if option.name == chosen else range(101)
            if found := _first(partial(with_score, option, name), steps, -2, chosen):
                yield _flip(name, option.name, steps, *found)
    # In steps of at most a hundredth of the total weight, up to ten times that total.
    total = Decimal(math.fsum(weights.values()))
    exponent = total.adjusted() - 2
    for name, weight in weights.items():
        now = Decimal(str(weight)).scaleb(-exponent)
        for steps in (range(math.ceil(now) - 1, -1, -1), range(int(now) + 1, int(total.scaleb(1 - exponent)))):
            if found := _first(partial(with_weight, name), steps, exponent, chosen):
                yield _flip(name, None, steps, *found)


def _first(winner_at: Callable[[float], str], steps: range, exponent: int, chosen: str) -> tuple[float, str] | None:
    """The first value, of `steps` times ten to the `exponent`, at which another option wins, and that option."""

    def value(step: int) -> float:
        return float(Decimal(step).scaleb(exponent))

    if not steps or winner_at(value(steps[-1])) == chosen:
        return None
    first = value(steps[bisect.bisect_left(steps, True, key=lambda step: winner_at(value(step)) != chosen)])
    return first, winner_at(first)


def _flip(criterion: str, option: str | None, steps: range, value: float, winner: str) -> Flip:
    return Flip(
        change="score" if option else "weight",
        criterion=criterion,
        option=option,
        direction="at least" if steps.step > 0 else "at most",
        value=value,
        winner=winner,
    )
