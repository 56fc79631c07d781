"""Reading a request. Every refusal gives the path of the field, such as `options[1].scores.cost`."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, NoReturn, TypeVar

import msgspec

from afterword.errors import BadInput
from afterword.memory.validation import tidy

T = TypeVar("T")
QuestionType = Literal["boolean", "choice", "score"]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An unknown field is refused, because a misspelt `hard_blocks` would otherwise let a blocked option win."""


class Filters(Request, frozen=True):
    source: str | None = None
    family: str | None = None
    all_projects: bool = False


def from_json(text: str) -> dict[str, Any]:
    """NaN is let through, so that `read` can refuse it by its path."""
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        cause = error if text.strip() else "it is empty"
        raise BadInput(f"The input is not valid JSON: {cause}. `--example` prints a valid input.") from error
    return value if isinstance(value, dict) else refuse("The input", "expected a JSON object")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"the key {key!r} appears twice in one object")
    return dict(pairs)


def read(given: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(_cleaned(given), shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `")
        path = place.rstrip("`").rpartition("$")[2].lstrip(".")
        if field := re.search(r"(missing required|unknown) field `(.*)`", problem):
            path = f"{path}.{field[2]}".lstrip(".")
            problem = "there is no such field" if field[1] == "unknown" else "it is missing"
        refuse(path or "The input", problem[0].lower() + problem[1:].replace("`", ""))
    except (RecursionError, OverflowError):
        refuse("The input", "it is nested too deeply, or holds a number that is too large")


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item) for item in value]
    return tidy(value) if isinstance(value, str) else value


def refuse(path: str, problem: str) -> NoReturn:
    raise BadInput(f"{path}: {problem}. `--example` prints a valid input.")


def check_unique(names: Iterable[str], path: str) -> None:
    """`path` has `{}` where the position goes."""
    seen: set[str] = set()
    for position, name in enumerate(names):
        if name in seen:
            refuse(path.format(position), f"{name!r} is a duplicate")
        seen.add(name)


def check_shares(shares: dict[str, Any], known: Iterable[str], path: str, what: str) -> None:
    """For a map from names to numbers, in which msgspec would not say which key is at fault."""
    names = dict.fromkeys(known)
    for name, value in shares.items():
        if name not in names:
            refuse(f"{path}.{name}", f"unknown {what}; use one of {', '.join([*names][:20])}")
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
            refuse(f"{path}.{name}", "expected a number from 0 to 1")
