"""Naming what broke when a command failed."""

from __future__ import annotations

import re

from afterword.text.entities import Entity, entities
from afterword.text.shell import is_test_run, only_looks

_CHECKS = re.compile(r"\b(?:build|lint|check|typecheck|vet|clippy|compile|deploy|migrate|tsc|mypy|eslint|make)\b")
# Their arguments are names and messages, which may hold any word.
_NO_CHECKERS = ("cd", "gh", "git")
_FAILED_TEST = re.compile(r"^(?:--- FAIL: |FAILED \S+::|FAIL: |test (?=\S+ \.\.\. FAILED))([\w:]+)", re.MULTILINE)
_MOST_NAMED = 3


def check_in(command: str) -> str | None:
    """The test, build or lint step of a command line, without its options and paths: `npm run lint`."""
    for step in reversed(re.split(r"&&|\|\||;", command.partition("\n")[0])):
        words = [word for word in step.partition("|")[0].split() if not re.match(r"\w+=", word)]
        plain = re.match(r"(?:\./)?[a-z][\w:-]*(?: (?:-m )?[a-z][\w:-]*(?!\S)){0,2}", " ".join(words))
        is_named_so = plain and (is_test_run(plain[0]) or _CHECKS.search(plain[0]))
        if plain and is_named_so and words[0] not in _NO_CHECKERS and not only_looks(plain[0]):
            return plain[0]
    return None


def broken(command: str, output: str) -> list[Entity]:
    """The check that failed, and the first few tests and errors that its output names."""
    check = check_in(command)
    failing = [*([check] if check else []), *list(dict.fromkeys(_FAILED_TEST.findall(output)))[:_MOST_NAMED]]
    named = [entity for entity in entities(output) if entity.kind == "error"][:_MOST_NAMED]
    return [Entity("error", f"{name} fails") for name in failing] + named
