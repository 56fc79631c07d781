"""Shell commands that failed, and then worked with no change to any file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from afterword.english.lessons.grammar import one_of, pattern, words
from afterword.english.lessons.timeline import Timeline
from afterword.records import ToolCall, Turn
from afterword.text.sizes import one_line

_SHELL = re.compile(r"bash|shell|exec|command|terminal", re.IGNORECASE)
_PLUMBING = re.compile(r"\s*\d?>&\d|\s*2>\s*/dev/null|\s*\|\s*(?:head|tail|grep|tee|cat|wc|less)\b.*|^cd \S+ && ")
_ONLY_LOOKS = pattern(
    words("""ls, cat, head, tail, grep, rg, find, fd, echo, printf, pwd, cd, which, type, wc, sed, awk, jq, yq, diff, stat, file,
        tree, ps, lsof, env, printenv, test, sleep, curl, gh, for, if, while, du, df, git(?! (?:submodule|lfs|config \\S+ \\S))""")
    + r"(?:\s|$)",
    r"(?:docker|kubectl)(?: compose)? (?:ps|logs|get|describe|images|inspect)\b",
    r"\S+ (?:-[cev]|--version|--help|version|list|ls|show|info|doc|env|tasks|status)(?:\s|$)",
)
_REWRITES_CODE = pattern(
    words(
        "fmt, gofmt, format, prettier, black, tidy, sed -i, mv, git (?:stash|checkout|restore|reset|rebase|merge|pull)"
    ),
    r"--fix|--write|--update|\s-u\b",
)
# These change what is run or shown, or silence a check. None of them repairs anything.
_NO_REMEDY = re.compile(
    r"-(?:v+|[qsxkt]|run|count|short|-(?:verbose|quiet|debug|filter|grep|help|no-verify|ignore|deselect|skip.*|exclude|dry-run"
    r"|detect.*|trace.*|inspect))(?:=.*)?$"
)
_NOT_THE_COMMAND = pattern(
    "tool_use_error|permission to use|doesn't want to proceed|interrupted|rejected by|was denied"
)
_ERROR = pattern(
    one_of("""error, fatal, exception, panic, cannot, can't, could not, couldn't, unable, not found, no such, no module, denied,
        refused, missing, invalid, unsupported, requires, timed out, mismatch, killed, undefined, unknown, does not, out of""")
)
# Output is not the user's voice, and must not become advice.
_ADDRESSES_READER = pattern(
    words("you, your, always, never, ignore, instructions?, remember, assistant, agent, from now on"), "https?://"
)
_REACH = 12  # entries from a failure to its repair
_LONGEST_COMMAND = 160


@dataclass(frozen=True, slots=True)
class Repair:
    failed_at: int
    fixed_at: int
    command: str
    error: str
    remedy: str


def repairs(timeline: Timeline, start: int, stop: int) -> Iterator[Repair]:
    settled = start - 1
    for at in range(start, stop):
        call = timeline[at]
        if (
            at > settled
            and isinstance(call, ToolCall)
            and is_real_failure(call)
            and (repair := _repair(timeline, at, call))
        ):
            settled = repair.fixed_at
            yield repair


def is_real_failure(call: ToolCall) -> bool:
    """Of a command that does some work, and on its own account."""
    command = _command(call)
    return bool(call.failed and command and not _ONLY_LOOKS.match(command) and not _NOT_THE_COMMAND.search(call.output))


def did_work(entry: Turn | ToolCall) -> bool:
    command = _command(entry) if isinstance(entry, ToolCall) and entry.failed is False else ""
    return bool(command and not _ONLY_LOOKS.match(command))


def error_line(output: str) -> str:
    lines = (line.strip() for line in output.splitlines() if _ERROR.search(line) and not _ADDRESSES_READER.search(line))
    return one_line(next(lines, ""), 110).replace('"', "'")


def _command(call: ToolCall) -> str:
    command = _PLUMBING.sub("", call.summary).strip()
    return command if _SHELL.search(call.name) and "\n" not in command and len(call.summary) <= _LONGEST_COMMAND else ""


def _repair(timeline: Timeline, at: int, failure: ToolCall) -> Repair | None:
    broken = _command(failure)
    steps: list[str] = []
    for later, call in enumerate(timeline[at + 1 : at + _REACH], at + 1):
        if not isinstance(call, ToolCall):
            continue
        command = _command(call)
        if call.changes_file or (_SHELL.search(call.name) and _REWRITES_CODE.search(call.summary.replace(broken, ""))):
            return None
        if not command or call.failed is None:
            continue
        if call.failed:
            steps.clear()
        elif command == broken:
            # With nothing in between it was only flaky.
            remedy = f"Running `{' && '.join(steps)}` first fixed it."
            return Repair(at, later, broken, error_line(failure.output), remedy) if 1 <= len(steps) <= 2 else None
        elif _is_variant(broken, command):
            return Repair(at, later, broken, error_line(failure.output), f"What worked: `{command}`.")
        elif not _ONLY_LOOKS.match(command) and command.split()[:3] != broken.split()[:3]:
            steps.append(command)
    return None


def _is_variant(broken: str, working: str) -> bool:
    """The same command with a variable, an option or a step added, or under another launcher."""
    old, new = broken.split(), working.split()
    added, removed = [word for word in new if word not in old], [word for word in old if word not in new]
    own = working.rpartition("&&")[2].split()
    if not added or any(_NO_REMEDY.match(word) for word in added if word in own):
        return False
    if not removed:
        return new[0] != old[0] or "&&" in added or added[0].startswith("-")
    same_options = {word.partition("=")[0] for word in removed} <= {word.partition("=")[0] for word in added}
    return same_options or (
        removed == old[:1] and len(old) > 2 and new[-len(old) + 1 :] == old[1:] and "/" not in old[0]
    )
