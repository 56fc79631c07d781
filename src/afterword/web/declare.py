"""Declaring what the page may ask. A function's keyword arguments are the request's fields, checked by their types."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec

from afterword.api import Afterword
from afterword.errors import BadInput

PAGE_SIZE = 30
EVERY_PROJECT = "*"
PageNumber = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
# Each lane has a library of its own, so that a slow answer holds up neither typing nor a plain list.
Lane = Literal["quick", "search", "slow"]
Answer = TypeVar("Answer", bound=Callable[..., object])


@dataclass(frozen=True, slots=True)
class Visit:
    """One request: an endpoint's first argument."""

    memory: Afterword
    project: str | None  # with every project chosen, the one that the server was started in
    all_projects: bool

    @property
    def scope(self) -> dict[str, Any]:
        return {"project": self.project, "all_projects": self.all_projects}


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: Literal["GET", "POST"]
    lane: Lane
    answer: Callable[..., object]
    fields: type[msgspec.Struct]

    def arguments(self, given: object) -> dict[str, Any]:
        try:
            # A query string holds only text, which is read as each field's type.
            return msgspec.structs.asdict(msgspec.convert(given, self.fields, strict=self.method == "POST"))
        except msgspec.ValidationError as error:
            raise BadInput(f"The request does not fit: {error}.") from error


ENDPOINTS: dict[str, Endpoint] = {}


def endpoint(method: Literal["GET", "POST"], lane: Lane = "quick") -> Callable[[Answer], Answer]:
    """Serves a function at `/api/` and its name. Whatever changes something is a POST."""

    def declare(answer: Answer) -> Answer:
        types = get_type_hints(answer, include_extras=True)
        fields = [
            (name, types[name], msgspec.NODEFAULT if one.default is one.empty else one.default)
            for name, one in inspect.signature(answer).parameters.items()
            if one.kind is one.KEYWORD_ONLY
        ]
        checked = msgspec.defstruct(answer.__name__, fields, kw_only=True, forbid_unknown_fields=True)
        ENDPOINTS[answer.__name__] = Endpoint(method, lane, answer, checked)
        return answer

    return declare


def paged(fetch: Callable[..., Sequence[object]], page: int, **options: Any) -> dict[str, Any]:
    """One row more is asked for, to learn whether there is another page without counting them all."""
    rows = fetch(limit=PAGE_SIZE + 1, offset=(page - 1) * PAGE_SIZE, **options)
    return {"rows": rows[:PAGE_SIZE], "page": page, "more": len(rows) > PAGE_SIZE}
