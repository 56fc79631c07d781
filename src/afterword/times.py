"""Reading and writing times. Everything is stored as UTC milliseconds."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from afterword.errors import BadInput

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
    return f"{time:%Y-%m-%d}" if time else "undated"


def read_time(value: object) -> datetime | None:
    """A time in any spelling that has one meaning, or None. A time with no zone is UTC."""
    try:
        if isinstance(value, str):
            time = _read_text(value.strip())
        elif isinstance(value, datetime):
            time = value
        elif isinstance(value, int | float) and not isinstance(value, bool):
            time = _read_number(value)
        else:
            return None
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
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
    text = re.sub(r"\s*(?:UTC|GMT|z)$", "", text)
    if _YEAR_FIRST.match(text):
        return datetime.fromisoformat(_YEAR_FIRST.sub(lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text))
    plain = re.sub(r"^[A-Za-z]{3,9}, ", "", text).replace(",", "")
    for spelling in (date + clock for date in _SPELLED for clock in _CLOCKS):
        try:
            return datetime.strptime(plain, spelling).replace(tzinfo=UTC)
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
    """A date, or a span such as `7d` counted back from now. `end_of_day` makes a bare date include that whole day."""
    if value is None:
        return None
    if isinstance(value, str) and _SPAN.fullmatch(value.strip()):
        span = parse_span(value, what)
        return now - span if span < now - _EPOCH else _EPOCH
    time = read_time(value)
    if time is None:
        raise BadInput(
            f"{what} {value!r} is not a date. Write YYYY-MM-DD, YYYY-MM-DDTHH:MM (UTC) or an age such as 7d."
        )
    if end_of_day and isinstance(value, str) and ":" not in value and not value.isdigit():
        return time.replace(hour=23, minute=59, second=59, microsecond=999_000)
    return time
