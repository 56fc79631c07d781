"""One spelling for each amount, so that "three days" equals "72 hours" and "10am" equals "10:00"."""

from __future__ import annotations

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SPELLED = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6}
# Months and years have no fixed length in days, and a kilobyte has two sizes, so these are not converted.
_UNITS = {
    name: (dimension, size)
    for names, dimension, size in (
        ("ms millisecond", "time", 1),
        ("s sec second", "time", 1000),
        ("min minute", "time", 60_000),
        ("h hr hour", "time", 3_600_000),
        ("d day", "time", 86_400_000),
        ("week", "time", 604_800_000),
        ("month", "months", 1),
        ("year yr", "months", 12),
        ("% percent", "percent", 1),
        ("px pixel", "pixels", 1),
        ("kb kilobyte", "kb", 1),
        ("mb megabyte", "mb", 1),
        ("gb gigabyte", "gb", 1),
        ("tb terabyte", "tb", 1),
    )
    for name in names.split()
}
_KINDS = {"months": "time", "kb": "size", "mb": "size", "gb": "size", "tb": "size"}
_OFTEN = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month", "yearly": "year"}
_ORDINALS = {"1st": "first", "2nd": "second", "3rd": "third"}
# In "a second approver", `second` is no period.
_PERIODS = "second(?! (?!per|for|in|on|at)[a-z])|minute|hour|day|night|week|month|year"
_START = r"(?<![\w./:=§-])"
_WORDS = re.compile(
    rf"\b(?:({'|'.join(_TENS)})[- ]({'|'.join(_SMALL[1:10])})|({'|'.join(_SPELLED)}))\b(?![-_/]\w{{1,3}}\b)", re.I
)
_SCALED = re.compile(rf"{_START}(\d{{1,9}}) ?({'|'.join(_SCALES)})\b", re.I)
_CLOCK = re.compile(rf"{_START}(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|{_START}(\d\d?):(\d\d)(?![\w:])", re.I)
_AMOUNT = re.compile(rf"{_START}(\d{{1,12}}(?:\.\d{{1,6}})?)[ -]?({'|'.join(_UNITS)})(?:(?<=\w\w)s)?(?![\w/])", re.I)


def normalised(text: str) -> str:
    """The text with each amount written as `§dimension:value`, and each spelled number in digits."""
    text = _WORDS.sub(lambda m: str(sum(_SPELLED.get(word.lower(), 0) for word in m.groups() if word)), text)
    text = re.sub(rf"{_START}\d{{1,3}}(?:,\d{{3}})+\b", lambda m: m[0].replace(",", ""), text)
    text = _SCALED.sub(lambda m: str(int(m[1]) * _SCALES.get(m[2].lower(), 1)), text)
    text = re.sub(rf"(?i)\b(for|after|within|in|to|of|is|lasts?) an? ({_PERIODS})\b", r"\1 1 \2", text)
    text = re.sub(rf"(?i)\b(?:{'|'.join(_OFTEN)})\b", lambda m: f"every {_OFTEN.get(m[0].lower())}", text)
    text = re.sub(rf"(?i)\b(?:once )?(?:every|each|per|an?|(?<=of )the) ({_PERIODS})\b", r"every 1 \1", text)
    text = re.sub(r"\b(?:1st|2nd|3rd)\b", lambda m: _ORDINALS[m[0]], text.replace("every 1 night", "§every:night"))
    text = re.sub(r"(?i)\b(mon|tues|wednes|thurs|fri|satur|sun)days?\b", lambda m: f"§day:{m[1].lower()}", text)
    text = re.sub(r"(?i)\btwice\b", "2 times", text)
    text = re.sub(r"(?i)\b(?:noon|midday)\b", "12:00", re.sub(r"(?i)\bmidnight\b", "0:00", text))
    text = _AMOUNT.sub(_amount, _CLOCK.sub(_clock, text))
    return re.sub(r"(?i)\b(?:once )?(?:every|each|per) §(time|months):", r"§every:\1", text)


def kind_of(word: str) -> str | None:
    """What a normalised word measures. Only amounts of one kind can disagree."""
    if word.startswith("§"):
        dimension = word[1:].partition(":")[0]
        return _KINDS.get(dimension, dimension)
    return "number" if re.fullmatch(r"[-+]?\d[\d.]*", word) else None


def _clock(found: re.Match[str]) -> str:
    if found[3]:
        return f"§clock:{int(found[1]) % 12 + 12 * (found[3].lower() == 'p')}.{found[2] or '00'}"
    return f"§clock:{int(found[4])}.{found[5]}"


def _amount(found: re.Match[str]) -> str:
    if found[2].lower() not in _UNITS or found[2] in ("Mb", "Gb", "Kb"):  # bits
        return found[0]
    dimension, size = _UNITS[found[2].lower()]
    return f"§{dimension}:{(Decimal(found[1]) * size).normalize():f}"
