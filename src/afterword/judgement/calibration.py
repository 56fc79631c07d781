"""Whether a forecaster's probabilities hold up."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from afterword.home import Home
from afterword.judgement.predictions import Forecast, forecast_of, value_of
from afterword.judgement.requests import QuestionType
from afterword.records import Memory
from afterword.store import predictions

BINS = 5
ENOUGH = 50
_SIGNIFICANT = 1.96

Point = tuple[float, bool]  # the probability that was given, and whether the event came about


@dataclass(frozen=True, slots=True)
class Bin:
    low: float
    high: float
    n: int
    predicted: float | None  # the mean probability
    observed: float | None  # how often it came about


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    """One forecaster on one kind of question. A figure that cannot be computed is None."""

    source: str
    engine: bool
    family: str
    type: QuestionType
    n: int
    pending: int
    unscored: int
    verdict: Literal["anecdotal", "measurable", "calibrated"]
    base_rate: float | None
    brier: float | None
    ece: float | None
    skill: float | None
    z: float | None
    bins: list[Bin]


@dataclass(frozen=True, slots=True)
class Calibration:
    groups: list[Group]
    due: list[Memory]  # predictions whose time has come and that have no outcome


def calibration(home: Home, project: str | None, source: str | None, family: str | None) -> Calibration:
    grouped: dict[tuple[str, bool, str, QuestionType], list[tuple[Forecast, str | None]]] = defaultdict(list)
    chosen = set()
    for prediction, outcome in predictions.with_outcomes(home.db, project):
        forecast, name = forecast_of(prediction), prediction.source.name.lower()
        if (not source or source.lower() == name) and (not family or family == forecast.family):
            forecaster = f"{name} (from {prediction.author})" if prediction.author else name
            key = (forecaster, prediction.source.by_model, forecast.family, forecast.type)
            grouped[key].append((forecast, value_of(outcome)))
            chosen.add(prediction.id)
    due = [prediction for prediction in predictions.due(home.db, project, home.now()) if prediction.id in chosen]
    return Calibration([_group(*key, grouped[key]) for key in sorted(grouped)], due)


def points_of(forecasts: Sequence[tuple[Forecast, str | None]]) -> list[Point]:
    return [
        (forecast.probability, value == forecast.event)
        for forecast, value in forecasts
        if forecast.probability is not None and value in forecast.answers
    ]


def _group(
    source: str, engine: bool, family: str, kind: QuestionType, forecasts: list[tuple[Forecast, str | None]]
) -> Group:
    points, unscored = points_of(forecasts), sum(forecast.probability is None for forecast, _ in forecasts)
    n, bins = len(points), _bins(points)
    rate = brier = ece = skill = z = None
    if points:
        rate = fmean(y for _, y in points)
        brier = fmean((p - y) ** 2 for p, y in points)
        ece = math.fsum(bin.n * abs((bin.predicted or 0) - (bin.observed or 0)) for bin in bins) / n
        skill = 1 - brier / (rate * (1 - rate)) if 0 < rate < 1 else None
        spread = math.sqrt(math.fsum((1 - 2 * p) ** 2 * p * (1 - p) for p, _ in points))
        z = math.fsum((y - p) * (1 - 2 * p) for p, y in points) / spread if spread else None
    # Always forecasting the base rate has a skill of exactly 0, which rounding must not lift above it.
    holds = z is not None and abs(z) < _SIGNIFICANT and skill is not None and skill > 1e-9
    return Group(
        source=source,
        engine=engine,
        family=family,
        type=kind,
        n=n,
        pending=len(forecasts) - n - unscored,
        unscored=unscored,
        verdict="anecdotal" if n < ENOUGH else "calibrated" if holds else "measurable",
        base_rate=rate,
        brier=brier,
        ece=ece,
        skill=skill,
        z=z,
        bins=bins,
    )


def _bins(points: list[Point]) -> list[Bin]:
    members: list[list[Point]] = [[] for _ in range(BINS)]
    for point in points:
        members[min(int(point[0] * BINS), BINS - 1)].append(point)
    return [
        Bin(
            index / BINS,
            (index + 1) / BINS,
            len(inside),
            fmean(p for p, _ in inside) if inside else None,
            fmean(y for _, y in inside) if inside else None,
        )
        for index, inside in enumerate(members)
    ]
