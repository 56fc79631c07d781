"""Whether the commands that the agent ran bear out what it says has succeeded.

Doubt goes to the agent: a script that might have run the tests, or a result that cannot be read, counts for the claim.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from afterword.hosts.reader import SHELL
from afterword.ingest import work
from afterword.records import ToolCall
from afterword.text.command_line import Command, read
from afterword.text.patterns import CommandPattern


@dataclass(frozen=True, slots=True)
class _Check:
    noun: str
    names: re.Pattern[str]  # in a program, or in the task that it is given
    fault: Callable[[str], object]


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_COMPILER_FAULT = re.compile(
    r"\berror(?: TS\d+|\[E\d+\]):|\b(?:Found|with) [1-9]\d* errors?\b|problems? \([1-9]\d* errors?|^[1-9]\d* issues:"
    r"|Failed to compile|(?i:\bbuild failed\b)|^make.*\*\*\*",
    re.MULTILINE,
).search
_CHECKS = {
    "tests": _Check(
        "test run",
        _names(r"[a-z]*tests?|r?spec|jest|mocha|tox|nox|phpunit|gotestsum|bats|e2e|cypress"),
        work.tests_failed,
    ),
    "build": _Check("build", _names(r"[a-z]*build|compile|tsc|gcc|g\+\+|clang|javac|webpack|ninja"), _COMPILER_FAULT),
    "lint": _Check(
        "lint or type check",
        _names(r"[a-z]*lint|type-?check|ruff|mypy|pyright|flake8|clippy|tsc|biome|vet|rubocop|[a-z]+check"),
        _COMPILER_FAULT,
    ),
}
_GIT_FAULTS = {
    "commit": re.compile(r"^(?:fatal: |husky - .* failed)|^- hook id: ", re.MULTILINE).search,
    "push": re.compile(r"^error: failed to push|^ ! \[|^fatal: ", re.MULTILINE).search,
}
_COMMITTED = re.compile(r"^\[[^\]\n]+ [0-9a-f]{7,}\] |nothing to commit", re.MULTILINE)
_ANY_CHECK = _names(r"checks?|validate|verify|ci|all|pre-commit|precommit|qa")
_TASK_RUNNERS = frozenset("make just task rake mvn mvnw gradle gradlew bazel tox nox hatch turbo nx act".split())
_SCRIPT = re.compile(r"\S+\.(?:sh|bash|py|js|mjs|ts|rb|ps1)")
_RUNS_NO_CHECK = frozenset(
    """cat cd ls echo printf grep rg find head tail sed awk wc sort diff git gh rm cp mv mkdir touch chmod which test tee
    pip gofmt export set xargs tree stat""".split()
)
# A change to prose leaves a test, a build or a linter where it was, as a rule.
_PROSE = re.compile(r"\.(?:mdx?|markdown|rst|adoc)$|(?:^|/)(?:LICENSE|CHANGELOG|README|\.gitignore)[^/]*$")
_DELEGATES = frozenset({"Agent", "Task", "TaskOutput", "BashOutput", "spawn_agent", "wait_agent", "exec"})


def against(kind: str, calls: Sequence[ToolCall], quoted: Callable[[str], str]) -> str | None:
    """What speaks against the claim of a success, as a sentence."""
    if kind in _GIT_FAULTS:
        failed = _failed_git(kind, calls)
        return failed and f"But the last `git {kind}` did not succeed: {quoted(failed)}"
    check = _CHECKS[kind]
    edited, later = work.since_last_edit(calls, lambda file: not _PROSE.search(file))
    for call in reversed(later):
        result = work.outcome(call, partial(_is_named, check.names), check.fault)
        if result == "failed" or (result and kind == "tests" and check.fault(call.output)):
            return f"But the last {check.noun} failed: {quoted(call.summary)}"
        if result or _may_have_run(kind, call):
            return None
    return edited and f"But there has been no {check.noun} since the last edit, of {quoted(edited)}."


def _failed_git(kind: str, calls: Sequence[ToolCall]) -> str | None:
    for call in reversed(calls):
        result = work.outcome(call, CommandPattern.of(f"git {kind}").fits, _GIT_FAULTS[kind])
        if result:
            return (
                call.summary
                if result == "failed" and not (kind == "commit" and _COMMITTED.search(call.output))
                else None
            )
        if call.name in _DELEGATES:
            break
    return None


def _may_check(command: Command) -> bool:
    program, *arguments = command.words
    return program not in _RUNS_NO_CHECK and {"install", "add", "--version", "--help"}.isdisjoint(arguments[:2])


def _is_named(names: re.Pattern[str], command: Command) -> bool:
    program, *arguments = command.words
    tasks = [word for word in arguments if not word.startswith("-") and " " not in word][:3]
    words = [program, *(task for task in tasks if "/" not in task or _SCRIPT.fullmatch(task))]
    if program not in _TASK_RUNNERS:
        # What follows the check is what it is run on, as in `ruff check tests`.
        checks = (at for at, word in enumerate(words) if any(check.names.search(word) for check in _CHECKS.values()))
        words = words[: next(checks, len(words)) + 1]
    return _may_check(command) and any(map(names.search, words))


def _is_mentioned(names: re.Pattern[str], command: Command) -> bool:
    return _may_check(command) and any(names.search(word) for word in command.words if "/" not in word or " " in word)


def _may_have_run(kind: str, call: ToolCall) -> bool:
    names = _CHECKS[kind].names
    if call.name != SHELL:
        return call.name in _DELEGATES or bool(call.name.startswith("mcp") and names.search(call.name.lower()))
    for command in read(call.summary).commands:
        program, task = (*command.words, "")[:2]
        if program == "gh":
            is_possible = task == "run" or "checks" in command.words
        elif program == "git":
            # Its hooks speak before it does.
            before = re.split(r"^(?:\[\S+ \w+\]|To |remote:)", call.output, maxsplit=1, flags=re.MULTILINE)[0]
            is_possible = task in ("commit", "push") and bool(names.search(before.lower()))
        elif named := [other for other, check in _CHECKS.items() if _is_named(check.names, command)]:
            is_possible = kind == "build" and "tests" in named  # what is tested has been compiled
        elif program not in _RUNS_NO_CHECK and any(map(_SCRIPT.fullmatch, (program, task))):
            is_possible = program.endswith(".sh") or bool(
                re.search(rf"{names.pattern}|\bpass|\bok\b", call.output.lower())
            )
        elif (program, task) in (("npm", "ci"), ("cargo", "check")):
            is_possible = program == "cargo" and kind != "tests"
        else:
            is_possible = program in _TASK_RUNNERS or _is_named(_ANY_CHECK, command)
            is_possible |= kind == "tests" and program not in _RUNS_NO_CHECK and work.tests_passed(call.output)
        # Wrappers are too many to know: `docker compose run api pytest`, `node --test`.
        if is_possible or (not _is_named(_CHECKS["lint"].names, command) and _is_mentioned(names, command)):
            return True
    return False
