"""List everything that programs may rely on, one line each.

`uv run python scripts/surface.py > tests/data/surface.txt` pins additions. A line may never be taken out.
"""

import ast
import dataclasses
import inspect
import typing

import click
from reference import leaves

import afterword
from afterword.cli import every_command
from afterword.mcp.declare import every_tool
from afterword.settings import Settings
from afterword.settings.file import described


def fields_of(kind, seen):
    """The names in a result, which are also those of its JSON."""
    for part in typing.get_args(kind):
        yield from fields_of(part, seen)
    if dataclasses.is_dataclass(kind) and kind not in seen:
        seen.add(kind)
        for name, inner in typing.get_type_hints(kind).items():
            yield f"field {kind.__name__}.{name}"
            yield from fields_of(inner, seen)


def lazily_imported(method):
    """The names that a method's module imports only for type checking, to keep start-up quick."""
    names = {}
    for node in ast.parse(inspect.getsource(inspect.getmodule(method))).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            exec(ast.unparse(node.body), names)
    return names


def surface():
    yield from (f"name {name}" for name in afterword.__all__)
    seen = set()
    for name, method in inspect.getmembers(afterword.Afterword, inspect.isfunction):
        if not name.startswith("_"):
            yield f"method {name}"
            yield from (
                f"method {name} {argument}" for argument in inspect.signature(method).parameters if argument != "self"
            )
            yield from fields_of(typing.get_type_hints(method, localns=lazily_imported(method))["return"], seen)
    for name, command in leaves("afterword", every_command()):
        flags = (
            flag
            for option in command.params
            if isinstance(option, click.Option)
            for flag in option.opts + option.secondary_opts
        )
        yield from (f"{name} {flag}" for flag in flags if flag not in ("--project", "--yes", "-y"))
    for name, tool in every_tool().items():
        yield from (f"tool {name} {argument}" for argument in tool.schema()["properties"])
    yield from (f"setting {key}" for key, _, _ in described(Settings()))


if __name__ == "__main__":
    print("\n".join(sorted(set(surface()))))
