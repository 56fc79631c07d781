"""The stretch of time that a query names, such as "last week" or "in March"."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta

from afterword.times import local, start_of

Period = tuple[datetime, datetime]

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_DATE = re.compile(
    rf"(?P<lead>\b(?:in|of|during|since|last|early|late|mid)[ -])?\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{_MONTH})\b\.?(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_AGO = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago\b")
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_YEARS_BACK = 10


def periods_in(query: str, now: datetime) -> list[Period]:
    """A date with no year stands for that date in each recent year. Days are local ones."""
    text = query.lower()
    try:
        return _dates(text, now) or _relative(text, now)
    except (ValueError, OverflowError, OSError):
        return []


def _day(day: date) -> Period:
    return start_of(day), start_of(day + timedelta(days=1))


def _month(year: int, month: int) -> Period:
    return start_of(date(year, month, 1)), start_of(date(year + month // 12, month % 12 + 1, 1))


def _year(year: int) -> Period:
    return _month(year, 1)[0], _month(year, 12)[1]


def _dates(text: str, now: datetime) -> list[Period]:
    periods = [_day(date.fromisoformat(found)) for found in re.findall(r"\b\d{4}-\d\d-\d\d", text)]
    for match in _DATE.finditer(text):
        day = int(match["before"] or match["after"] or 0)
        # Alone, "may", "march" and "dec" are as likely to be ordinary words.
        if not (day or match["year"] or match["lead"]):
            continue
        month = next(number for number, name in enumerate(_MONTHS, 1) if name.startswith(match["month"]))
        for year in [int(match["year"])] if match["year"] else range(now.year - _YEARS_BACK, now.year + 1):
            first, stop = _month(year, month)
            periods.append(_day(first.date() + timedelta(days=day - 1)) if day else (first, stop))
    return periods or [_year(int(year)) for year in re.findall(r"\b(?:in|during|of) ((?:19|20)\d\d)\b", text)]


def _relative(text: str, now: datetime) -> list[Period]:
    today = local(now).date()
    monday = today - timedelta(days=today.weekday())
    previous_month = today.replace(day=1) - timedelta(days=1)
    named = {
        "today|this morning": _day(today),
        "yesterday|last night": _day(today - timedelta(days=1)),
        "this week": (start_of(monday), now),
        "last week": (start_of(monday - timedelta(days=7)), start_of(monday)),
        "this month": _month(today.year, today.month),
        "last month": _month(previous_month.year, previous_month.month),
        "last year": _year(today.year - 1),
        "recently|the other day": (start_of(today - timedelta(days=14)), now),
    }
    for number, name in enumerate(_WEEKDAYS):
        named[f"(?:last|on) {name}"] = _day(today - timedelta(days=(today.weekday() - number - 1) % 7 + 1))
    periods = [period for phrase, period in named.items() if re.search(rf"\b(?:{phrase})\b", text)]
    for number, unit in _AGO.findall(text):
        middle = now - timedelta(days=(_COUNTS.get(number) or int(number)) * _DAYS[unit])
        periods.append((middle - timedelta(days=_DAYS[unit] / 2), middle + timedelta(days=_DAYS[unit] / 2)))
    return periods
