"""Declaring a tool as a plain function. Its signature is its schema, and its docstring its description.

Models send `"a,b"` for a list, `"5"` for a number and `""` for nothing, so arguments are read leniently.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec

from afterword.api import Afterword
from afterword.errors import BadInput
from afterword.mcp import tools as tool_modules

Function = Callable[..., str]
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_PROJECT = {"type": "string", "description": "Project folder or name. Default: the current one."}


@dataclass(frozen=True)
class Caller:
    """Every tool's first argument."""

    memory: Afterword
    project: str | None


@dataclass(frozen=True)
class Tool:
    function: Function
    everyday: bool  # shown without `--tools all`
    read_only: bool
    destructive: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def _parameters(self) -> dict[str, tuple[Any, str | None, bool]]:
        """Name: type, description and whether it is required."""
        hints, found = get_type_hints(self.function, include_extras=True), {}
        for name, parameter in list(inspect.signature(self.function).parameters.items())[1:]:
            kind, about = get_args(hints[name]) if get_origin(hints[name]) is Annotated else (hints[name], None)
            kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
            found[name] = (kind, about, parameter.default is inspect.Parameter.empty)
        return found

    def schema(self) -> dict[str, Any]:
        properties, parameters = {}, self._parameters()
        for name, (kind, about, _) in parameters.items():
            entry: dict[str, Any] = {"type": _JSON_TYPES[get_origin(kind) or kind]}
            if get_origin(kind) is list:
                item = get_args(kind)[0]
                entry["items"] = {"type": _JSON_TYPES[get_origin(item) or item]}
            properties[name] = entry | ({"description": about} if about else {})
        required = [name for name, (_, _, needed) in parameters.items() if needed]
        return {"type": "object", "properties": properties | {"project": _PROJECT}, "required": required}

    def call(self, memory: Afterword, given: dict[str, Any], project: str | None) -> str:
        parameters, arguments = self._parameters(), {}
        if unknown := given.keys() - {*parameters, "project"}:
            raise BadInput(f"{self.name} has no argument {min(unknown)!r}. It takes: {', '.join(parameters)}.")
        for name, (kind, _, required) in parameters.items():
            if given.get(name) not in (None, ""):
                arguments[name] = _coerce(name, given[name], kind)
            elif required:
                raise BadInput(f"{self.name} needs {name}, which is missing or empty.")
        return self.function(Caller(memory, str(given.get("project") or "").strip() or project), **arguments)


_declared: dict[str, Tool] = {}


def tool(
    *, everyday: bool = False, read_only: bool = False, destructive: bool = False
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        _declared[function.__name__] = Tool(function, everyday, read_only, destructive)
        return function

    return declare


def every_tool() -> dict[str, Tool]:
    for module in pkgutil.iter_modules(tool_modules.__path__):
        importlib.import_module(f"{tool_modules.__name__}.{module.name}")
    return dict(sorted(_declared.items(), key=lambda entry: not entry[1].everyday))


def _coerce(name: str, value: Any, kind: Any) -> Any:
    container = get_origin(kind) or kind
    if isinstance(value, str) and container in (list, dict):
        with contextlib.suppress(msgspec.DecodeError):
            value = msgspec.json.decode(value, type=container)
        if isinstance(value, str) and container is list:
            value = [part.strip() for part in value.split(",") if part.strip()]
    elif kind is str and isinstance(value, int | float):
        value = str(value)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"The argument {name} is wrong: {error}.") from error
