"""The stretch of time that a query names, such as "last week" or "in March"."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta

from afterword.times import Period, local, start_of, whole_day, whole_month, whole_year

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


def _dates(text: str, now: datetime) -> list[Period]:
    periods = [whole_day(date.fromisoformat(found)) for found in re.findall(r"\b\d{4}-\d\d-\d\d", text)]
    for match in _DATE.finditer(text):
        day = int(match["before"] or match["after"] or 0)
        # Alone, "may", "march" and "dec" are as likely to be ordinary words.
        if not (day or match["year"] or match["lead"]):
            continue
        month = next(number for number, name in enumerate(_MONTHS, 1) if name.startswith(match["month"]))
        for year in [int(match["year"])] if match["year"] else range(now.year - _YEARS_BACK, now.year + 1):
            first, stop = whole_month(year, month)
            periods.append(whole_day(first.date() + timedelta(days=day - 1)) if day else (first, stop))
    return periods or [whole_year(int(year)) for year in re.findall(r"\b(?:in|during|of) ((?:19|20)\d\d)\b", text)]


def _relative(text: str, now: datetime) -> list[Period]:
    today = local(now).date()
    monday = today - timedelta(days=today.weekday())
    previous_month = today.replace(day=1) - timedelta(days=1)
    named = {
        "today|this morning": whole_day(today),
        "yesterday|last night": whole_day(today - timedelta(days=1)),
        "this week": (start_of(monday), now),
        "last week": (start_of(monday - timedelta(days=7)), start_of(monday)),
        "this month": whole_month(today.year, today.month),
        "last month": whole_month(previous_month.year, previous_month.month),
        "last year": whole_year(today.year - 1),
        "recently|the other day": (start_of(today - timedelta(days=14)), now),
    }
    for number, name in enumerate(_WEEKDAYS):
        named[f"(?:last|on) {name}"] = whole_day(today - timedelta(days=(today.weekday() - number - 1) % 7 + 1))
    periods = [period for phrase, period in named.items() if re.search(rf"\b(?:{phrase})\b", text)]
    for number, unit in _AGO.findall(text):
        middle = now - timedelta(days=(_COUNTS.get(number) or int(number)) * _DAYS[unit])
        periods.append((middle - timedelta(days=_DAYS[unit] / 2), middle + timedelta(days=_DAYS[unit] / 2)))
    return periods
