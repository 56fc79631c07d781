"""The separate errors in a failed command's output, and when two of them are the same."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

from afterword.text.shell import is_error_line, without_volatile
from afterword.text.terms import terms

# In a pitfall's data: the error's fingerprint, and for a linter's rule the kind of file that it holds for.
ERROR, SUFFIX = "error", "suffix"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m|\[\d[0-9;]*m")
_RUNNER = re.compile(
    r"^(?:\[[\w:.-]+\] +|\S+:(?:build|test|lint|typecheck): +|\S+ (?:build|test|lint|typecheck): +|E {2,})"
)
_LOCATION = re.compile(
    r"\s*(?:\w:)?[\w./\\@~-]{0,200}?([\w-]{1,80}\.[a-z]{1,5})(?::\d+(?::\d+)?:?|\(\d+,\d+\):) +(?=\S)"
)
# How linters name a rule: `(errcheck)`, `[no-untyped-def]`, `F401 …`, `lint/style/noVoid`, `  no-unused-vars`.
_RULE = re.compile(
    r"[(\[]([a-z][a-z-]{3,30})[)\]]$|^((?!TS)[A-Z]{1,4}\d{3,4})\b(?!.*\w\)$)|^lint/\w+/(\w+)|  ([@a-z/-]+-[a-z-]+)$"
)
_ESLINT = re.compile(r"\s+\d+:\d+ +(?:error|warning) +")
_COMPILERS = frozenset({"typecheck"})
_NOT_A_MESSAGE = re.compile(
    r"\s*(?:exit(?:ed with)? (?:code|status)|traceback|file \"|at \S|raise |\W*$|warn|hint|ok\b|\(?pass|[$>#?•✓]|\d+ \|"
    r"|===|\[…\]|<tool_use_error>|[\d/:. T-]+ (?:info|debug|warn)|(?:to|from) \S+$|.*afterword guard \[)",
    re.IGNORECASE,
)
# All that a test runner, a build tool or a task runner says of any failure.
_OF_EVERY_FAILURE = frozenset(
    terms(
        """error errors err fail failed failure failures exit exited code status test tests task tasks command script run
        build recipe line make npm pnpm yarn elifecycle lifecycle process completed finished found problem problems issue
        issues warning warnings passed skipped file files suite suites total summary short info exception see details log
        complete path workspace location result previous compile aborting due target execution emitted checks running fatal"""
    )
)
_QUOTED_TASK = re.compile(r"\b(script|recipe|compile|task|workspace) \S+", re.IGNORECASE)
_PATH = re.compile(r"(?<![\w@.~/\\-])(?:\w:|\.{0,2}|~)[/\\][^\s'\"`:,)]++|(?<![^\s'\"`])[\w.-]++(?:/[^\s/'\"`]++){2,}+")
_SHORT_OUTPUT, _MOST = 6, 8


@dataclass(frozen=True, slots=True)
class Diagnostic:
    text: str  # without its place in a file
    key: str  # equal for the same error on another line, machine or day
    rule: str = ""  # of a linter
    file: str = ""  # the name of the file that it points at

    @property
    def fingerprint(self) -> str:
        """The key without its words, for keeping."""
        return f"{zlib.crc32(self.key.encode(errors='replace')):08x}"


@lru_cache(maxsize=2000)
def diagnostics(output: str) -> tuple[Diagnostic, ...]:
    """In order, each once. What a runner appends to every failure is none."""
    text = output if len(output) < 12_000 else f"{output[:6000]}\n{output[-6000:]}"
    lines = [_RUNNER.sub("", line[:400].rstrip()) for line in _COLOUR.sub("", text).splitlines()]
    is_short = sum(map(bool, lines)) <= _SHORT_OUTPUT and "[…]" not in lines
    lines = [line for line in lines if not _NOT_A_MESSAGE.match(line)]
    found = [one for line in lines if (one := _read(line, marked_only=True))]
    if not found and is_short:
        found = [one for line in lines[:1] if (one := _read(line, marked_only=False))]
    return tuple({one.key: one for one in reversed(found)}[key] for key in dict.fromkeys(one.key for one in found))[
        :_MOST
    ]


def shared(new: tuple[Diagnostic, ...], old: tuple[Diagnostic, ...]) -> list[Diagnostic]:
    """The errors of a new failure that an old one had too.

    A linter's findings stand each for itself. Otherwise the first error is the cause and the rest follow from it.
    """
    keys = {one.key for one in old}
    alike = new and old and new[0].key == old[0].key and 2 * sum(one.key in keys for one in new[:3]) > len(new[:3])
    return [one for one in new if (one.rule and one.key in keys) or (alike and one is new[0])]


def _read(line: str, *, marked_only: bool) -> Diagnostic | None:
    place = _LOCATION.match(line) or _ESLINT.match(line)
    file = place[1] if place and place.groups() else ""
    message = line[place.end() if place else 0 :].strip()
    rule = "".join(found.groups("")) if place and (found := _RULE.search(message)) else ""
    if rule and rule not in _COMPILERS:
        return Diagnostic(" ".join(message.split()), rule, rule, file)
    # An indented line is code or a stack, shown to explain another.
    if not place and marked_only and (line[:2].isspace() or line[0] == "\t" or not is_error_line(line)):
        return None
    core = ": ".join(_PATH.sub(" ", _QUOTED_TASK.sub(r"\1", message)).split(": ")[-2:])
    words = [term for term in dict.fromkeys(terms(without_volatile(core))) if term not in _OF_EVERY_FAILURE]
    if len(words) < (1 if place else 2):
        return None
    # "want 3, have 2" is the same error only in the same test.
    return Diagnostic(message, " ".join([file] * ("test" in file.lower()) + words[:12]), file=file)
