"""Shortening a project's documents, manifests and CI files. Each gives nothing if there is nothing to say."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import methodcaller
from pathlib import PurePosixPath
from typing import Any

from afterword.text.sizes import one_line

ROOM = 1850  # of a memory's 2,000 characters; the rest names the file
_DECORATION = re.compile(
    r"<!--.*?-->|\A---\n.*?\n---\n|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?|</?(?:a|p|img|div|h\d|br|picture|source)\b[^>]*>",
    re.DOTALL,
)
_DEPENDENCY_TABLES = (
    "dependencies", "devDependencies", "dev-dependencies", "peerDependencies", "require", "require-dev", "imports",
)  # fmt: skip
# For manifests that are neither JSON nor TOML: what each list is called, and the lines that give its entries.
_LISTS = {
    r"go\.mod": {"Module": r"^module (\S+)", "Go": r"^go (\S+)", "Dependencies": r"^(?:require |\t)(\S+) v\S+$"},
    r"requirements.*\.txt": {"Dependencies": r"^([A-Za-z][\w.-]*)"},
    r"Gemfile": {"Dependencies": r"^\s*gem ['\"]([^'\"]+)"},
    r"pom\.xml": {"Artifacts": r"<artifactId>([^<]+)"},
    r"build\.gradle(?:\.kts)?": {"Dependencies": r"(?:[iI]mplementation|api)\W+([\w.-]+:[\w.-]+)"},
    r".*\.csproj": {"Framework": r"<TargetFrameworks?>([^<]+)", "Dependencies": r'PackageReference Include="([^"]+)'},
    r"mix\.exs": {"Dependencies": r"\{:(\w+),"},
    r"CMakeLists\.txt": {"Name": r"^project\((\S+?)[\s)]", "Dependencies": r"find_package\((\w+)"},
    r"Makefile|[jJ]ustfile": {"Targets": r"^([A-Za-z][\w-]*)(?: [^:=\n]*)?:(?!=)"},
    r"Dockerfile": {"Built on": r"^FROM (?:--\S+ )?(\S+)"},
    r"(?:docker-)?compose\.ya?ml": {"Images": r"^\s+image: *(\S+)"},
}
_STRUCTURED = r"package\.json|composer\.json|deno\.json|pyproject\.toml|Cargo\.toml|\.?mise\.toml"
MANIFEST = re.compile("|".join([_STRUCTURED, *_LISTS]))
_STEP = re.compile(r"([ \t]*(?:- )?)(?:run|script|command):[ \t]*(?:[|>][-+]?)?(.*)")


def document(text: str) -> str:
    """Whole if it fits. Otherwise the opening of every section, with more of the first."""
    text = re.sub(r"\n\s*\n+", "\n", re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", _DECORATION.sub("", text))).strip()
    if len(text) <= ROOM:
        return text
    first, *rest = re.split(r"\n(?=#{2,3} )", text)[:12]
    share = (ROOM - min(len(first), ROOM // 3)) // len(rest) - 1 if rest else 0
    later = [one_line(section.replace("\n", ": ", 1), share) for section in rest]
    return "\n".join([one_line(first, ROOM - sum(len(line) + 1 for line in later)), *later])


def manifest(path: PurePosixPath, text: str) -> str:
    """Names, dependencies and scripts. Versions are left out, so that a routine upgrade changes no memory."""
    for names, lists in _LISTS.items():
        if re.fullmatch(names, path.name):
            return _listed({title: re.findall(entry, text, re.MULTILINE) for title, entry in lists.items()})
    try:
        whole = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)
        return _structured(whole)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return ""


def _structured(whole: dict[str, Any]) -> str:
    tables = [whole, whole.get("project", {}), whole.get("package", {}), whole.get("tool", {}).get("poetry", {})]
    groups = [table.get(name, ()) for table in tables for name in _DEPENDENCY_TABLES]
    groups += [*whole.get("dependency-groups", {}).values(), *tables[1].get("optional-dependencies", {}).values()]
    scripts = [pair for table in tables for name in ("scripts", "tasks") for pair in table.get(name, {}).items()]

    def values(*names: str) -> list[str]:
        return [table[name] for table in tables for name in names if isinstance(table.get(name), str)]

    return _listed(
        {
            "Name": values("name"),
            "About": values("description"),
            "Needs": values("packageManager") + [f"Python {version}" for version in values("requires-python")],
            "Scripts": [f"{name} (`{one_line(run, 80)}`)" if isinstance(run, str) else name for name, run in scripts],
            "Dependencies": [
                re.split(r"[\s\[<>=!~;]", entry)[0] for group in groups for entry in group if isinstance(entry, str)
            ],
            "Tools": [*whole.get("tool", {}), *whole.get("tools", {})],
        }
    )


def pipeline(text: str) -> str:
    """The commands that a CI file runs."""
    commands = [*_steps(text.splitlines()), *re.findall(r"^\s*sh ['\"](.+)['\"]", text, re.MULTILINE)]
    return _listed(
        {
            "Name": re.findall(r"^name: *(.+)", text, re.MULTILINE),
            "Runs": [f"`{one_line(command, 120)}`" for command in commands if command and not command.startswith("#")],
            "Uses": re.findall(r"\buses: *([^@\s]+)", text),
        }
    )


def _steps(lines: list[str]) -> Iterator[str]:
    """By indentation alone, because redaction or the limit on size may have left it invalid YAML."""
    for at, line in enumerate(lines):
        if step := _STEP.fullmatch(line):
            deeper, listed = " " * (len(step[1]) + 1), " " * len(step[1]) + "- "
            block = takewhile(methodcaller("startswith", (deeper, listed)), lines[at + 1 :])
            yield from (part.strip(" \t-") for part in (step[2], *block) if not re.match(r"\s*[\w-]+:(?: |$)", part))


def _listed(lists: dict[str, Iterable[str]]) -> str:
    lines = ((title, ", ".join(dict.fromkeys(entries))) for title, entries in lists.items())
    return one_line(
        " ".join(f"{title}: {one_line(line, ROOM // 2).rstrip('.')}." for title, line in lines if line), ROOM
    )
