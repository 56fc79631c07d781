"""Reading and writing times. Everything is stored as UTC milliseconds."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta

from afterword.errors import BadInput

Period = tuple[datetime, datetime]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*(m|h|d|w)", re.IGNORECASE)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_SPELLED = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def utc_now() -> datetime:
    return datetime.now(UTC)


def to_ms(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(milliseconds=1)


def from_ms(ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=ms)


def day(time: datetime | None) -> str:
    """As the person reads it: in their own time zone."""
    return f"{local(time):%Y-%m-%d}" if time else "undated"


def minute(time: datetime) -> str:
    return f"{local(time):%Y-%m-%d %H:%M}"


def local(time: datetime) -> datetime:
    try:
        return time.astimezone()
    except (OverflowError, OSError, ValueError):  # at the edge of the calendar
        return time


def start_of(date: date) -> datetime:
    """Local midnight, with the offset that held on that day."""
    return datetime(date.year, date.month, date.day).astimezone()


def read_time(value: object, *, typed: bool = False) -> datetime | None:
    """A time in any spelling that has one meaning, or None. One with no zone is UTC, or local if a person `typed` it."""
    try:
        if isinstance(value, str):
            time = _read_text(value.strip())
        elif isinstance(value, datetime):
            time = value
        elif isinstance(value, int | float) and not isinstance(value, bool):
            time = _read_number(value)
        else:
            return None
        time = time.astimezone(UTC) if time.tzinfo or typed else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return time if time.year >= 1970 else None


def _read_number(number: float) -> datetime:
    # As milliseconds, anything smaller would lie in 1973 or before.
    return from_ms(int(number if abs(number) >= 1e11 else number * 1000))


def _read_text(text: str) -> datetime:
    if text.isdigit() and len(text) > 8:
        return _read_number(int(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    text, in_utc = re.subn(r"\s*(?:UTC|GMT|z)$", "", text)
    time = _read_spelled(text)
    return time.replace(tzinfo=UTC) if in_utc and not time.tzinfo else time


def _read_spelled(text: str) -> datetime:
    if _YEAR_FIRST.match(text):
        return datetime.fromisoformat(_YEAR_FIRST.sub(lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text))
    plain = re.sub(r"^[A-Za-z]{3,9}, ", "", text).replace(",", "")
    for spelling in (order + clock for order in _SPELLED for clock in _CLOCKS):
        try:
            return datetime.strptime(plain, spelling)  # noqa: DTZ007 - the caller knows the zone
        except ValueError:
            continue
    raise ValueError(text)


def parse_span(text: str, what: str) -> timedelta:
    """`90m`, `48h`, `3d` or `2w`."""
    match = _SPAN.fullmatch(text.strip().removeprefix("+"))
    if not match or float(match[1]) > 400_000:
        raise BadInput(f"{what} {text!r} is not a length of time. Write it as 90m, 48h, 3d or 2w.")
    return timedelta(**{_UNITS[match[2].lower()]: float(match[1])})


def parse_deadline(value: str | int | datetime, now: datetime) -> datetime:
    if isinstance(value, str) and value.strip().startswith("+"):
        return now + parse_span(value, "The deadline")
    if isinstance(value, int) or (isinstance(value, str) and value.isdigit() and len(value) > 8):
        time = from_ms(int(value)) if 0 <= int(value) < 253_402_300_800_000 else None
    else:
        time = read_time(value)
    if time is None:
        raise BadInput(
            f"The deadline {value!r} is not a date from 1970 to 9999. "
            "Write +48h, +3d, YYYY-MM-DD, YYYY-MM-DDTHH:MM (UTC) or epoch milliseconds."
        )
    return time


def parse_past(value: str | datetime | None, now: datetime, what: str, *, end_of_day: bool = False) -> datetime | None:
    """A local date, `today`, `yesterday`, or a span such as `7d` counted back from now.

    `end_of_day` makes a bare date include that whole day.
    """
    if value is None:
        return None
    text = value.strip().lower() if isinstance(value, str) else ""
    if _SPAN.fullmatch(text):
        span = parse_span(text, what)
        return now - span if span < now - _EPOCH else _EPOCH
    if text in ("today", "yesterday"):
        value = str(local(now).date() - timedelta(days=text == "yesterday"))
    time = read_time(value, typed=bool(text))
    if time is None:
        raise BadInput(
            f"{what} {value!r} is not a date. Write YYYY-MM-DD, YYYY-MM-DDTHH:MM, yesterday or an age such as 7d."
        )
    if end_of_day and text and ":" not in text and not text.isdigit() and time.year < 9999:
        return start_of(local(time).date() + timedelta(days=1)).astimezone(UTC) - timedelta(milliseconds=1)
    return time


def whole_day(day: date) -> Period:
    return start_of(day), start_of(day + timedelta(days=1))


def whole_month(year: int, month: int) -> Period:
    return start_of(date(year, month, 1)), start_of(date(year + month // 12, month % 12 + 1, 1))


def whole_year(year: int) -> Period:
    return whole_month(year, 1)[0], whole_month(year, 12)[1]
