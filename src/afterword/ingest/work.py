"""What an agent has just done and how it went, read from the end of its transcript.

The archive will not do for this: it lags, it keeps no output of what succeeded, and capture may be off.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from afterword.hosts.entries import Called, Entry, Returned
from afterword.hosts.opencode.database import is_session
from afterword.hosts.reader import SHELL, UnknownRecord, lines
from afterword.ingest.files import open_transcript, reader_for
from afterword.records import ToolCall
from afterword.text.command_line import Command, read
from afterword.text.shell import shows_failure

Outcome = Literal["passed", "failed", "unknown"]
# What can be read well within a hook's deadline.
_TAIL = 4 << 20
_MOST_SUBAGENTS = 8
# Seconds. A hook waits one for the worker.
_LONGEST_LAG = 0.4
_OUTPUT = 6000
_PASSES = re.compile(r"\b[1-9]\d{0,9} pass(?:ed|ing)?\b|^ok\b|^OK\b|^PASS\b|\b0 fail", re.MULTILINE)
_ERRORS = re.compile(r"\bpassed, (?:\d+ \w+, ){0,4}[1-9]\d* errors?\b|^ *[1-9]\d* fail$|^make.*\*\*\*", re.MULTILINE)
# Hosts report these as they do a success.
_NEVER_RAN = re.compile(r".{0,40}\b(?:blocked by PreToolUse hook|rejected by user|aborted by user)")
_STILL_RUNNING = re.compile(r"Command (?:is )?(?:running in|moved to|was \w+ backgrounded|did not complete)")


def recent_calls(transcript: str | None, folder: str = "") -> list[ToolCall] | None:
    """Oldest first, with those of Claude Code's subagents. None if the file is missing or cannot be understood.

    An edit outside the folders that the agent works in, such as of a plan or a scratch file, is not marked as one.
    """
    try:
        path = Path(transcript or "").expanduser()
        if not (path.is_file() or is_session(path)):
            return None
        threads = [_paired(path, _TAIL), *(_paired(file, _TAIL // 4) for file in _subagents(path))]
    except (OSError, ValueError, RuntimeError):  # ValueError covers BadInput; RuntimeError, an unknown ~user
        return None
    merged = sorted(itertools.chain(*map(_timed, threads)), key=lambda row: row[0])
    places = {os.path.realpath(place) for place in {folder, *(called.folder for _, called, _ in merged)} if place}
    return [replace(call, changes_file=call.changes_file and _is_inside(call, places)) for _, _, call in merged]


def await_text(transcript: str | None, text: str) -> None:
    """Claude Code writes its transcript in batches. Once a call's id or a reply is there, so is all that came before."""
    path, deadline = Path(transcript or ""), time.monotonic() + _LONGEST_LAG
    # JSON spells these characters in only one way.
    mark = max(re.findall(r"[\w ,.-]*", text[:2000], re.ASCII), key=len).encode()
    while transcript and mark and time.monotonic() < deadline:
        with contextlib.suppress(OSError, ValueError):
            if any(mark in _end_of(file) for file in (path, *_subagents(path)) if file.is_file()):
                return
        time.sleep(0.02)


def since_last_edit(
    calls: Sequence[ToolCall], matters: Callable[[str], bool] = lambda _: True
) -> tuple[str | None, Sequence[ToolCall]]:
    """The last file that was edited, and the calls after that. An edit that failed or was refused is none."""
    is_pending = True
    for at in reversed(range(len(calls))):
        call = calls[at]
        is_pending = is_pending and call.failed is None
        if call.changes_file and call.file and (call.failed is False or is_pending) and matters(call.file):
            return call.file, calls[at + 1 :]
    return None, calls


def tests_failed(output: str) -> bool:
    return shows_failure(output) or bool(_ERRORS.search(output))


def tests_passed(output: str) -> bool:
    return bool(_PASSES.search(output)) and not tests_failed(output)


def outcome(
    call: ToolCall, is_wanted: Callable[[Command], bool], shows_fault: Callable[[str], object] = tests_failed
) -> Outcome | None:
    """How the wanted command fared in a call. None if the call has no such command.

    The exit code is that of the whole line, so a pipe or a later command hides it. Then the output has to tell.
    """
    if call.name != SHELL:
        return None
    line = read(call.summary)
    wanted = [command for command in line.commands if is_wanted(command)]
    if not wanted:
        return None
    if call.failed is None or _STILL_RUNNING.match(call.output):
        return "unknown"
    is_proved = any(command is wanted[-1] for command in line.proves)
    if is_proved and not call.failed:
        return "passed"
    if shows_fault(call.output) or (is_proved and _ends(line.commands, wanted[-1])):
        return "failed"
    return "passed" if tests_passed(call.output) else "unknown"


def _subagents(transcript: Path) -> list[Path]:
    """Those that wrote last."""
    files = (transcript.with_suffix("") / "subagents").glob("*.jsonl")
    return sorted(files, key=lambda file: file.stat().st_mtime)[-_MOST_SUBAGENTS:]


def _end_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL // 16))
        return file.read()


def _ends(commands: Sequence[Command], wanted: Command) -> bool:
    """Whether nothing comes after it but what it wraps."""
    last = commands[-1].words[1:]
    return commands[-1] is wanted or (bool(last) and wanted.words[-len(last) :] == last)


def _is_inside(call: ToolCall, places: set[str]) -> bool:
    file = Path(call.file or "")
    return not places or not file.is_absolute() or any(map(Path(os.path.realpath(file)).is_relative_to, places))


def _timed(thread: list[tuple[Called, Returned | None]]) -> Iterator[tuple[float, Called, ToolCall]]:
    """Times can run backwards within one file, whose own order is the true one."""
    latest = 0.0
    for called, result in thread:
        latest = max(latest, called.time.timestamp() if called.time else 0.0)
        output = result.output if result else ""
        yield (
            latest,
            called,
            ToolCall(
                name=called.name,
                summary=called.summary,
                file=called.file,
                changes_file=called.changes_file,
                failed=None if result is None else result.failed or bool(_NEVER_RAN.match(output)),
                output=output if len(output) <= _OUTPUT else f"{output[: _OUTPUT // 2]}\n{output[-_OUTPUT // 2 :]}",
                time=called.time,
            ),
        )


def _paired(path: Path, tail: int) -> list[tuple[Called, Returned | None]]:
    calls: dict[str, Called] = {}
    results: dict[str, Returned] = {}
    for entry in _last_entries(path, tail):
        if isinstance(entry, Called):
            calls.setdefault(entry.id, entry)
        elif isinstance(entry, Returned):
            results[entry.id] = entry
    # A patch to several files is several calls with one result.
    return [(called, results.get(key) or results.get(key.rpartition(":")[0])) for key, called in calls.items()]


def _last_entries(path: Path, tail: int) -> Iterator[Entry]:
    if not (path.is_file() or is_session(path)):
        return
    with open_transcript(path) as file:
        kind = reader_for(path, file)
        if kind is None:
            return
        reader, start = kind(path, {}), file.seek(0, os.SEEK_END) - tail
        file.seek(0)
        first = list(itertools.islice(lines(file), 1))  # some formats name the conversation only there
        if start > file.tell():
            file.seek(start)
            file.readline()
        for records, _ in itertools.chain(first, lines(file)):
            for record in records or ():
                with contextlib.suppress(UnknownRecord, LookupError, TypeError, AttributeError, ValueError):
                    yield from reader.read(record)
