"""Whether a conversation's last test run failed, read from the end of its transcript."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from afterword.capture.entries import Called, Entry, Returned
from afterword.hosts.reading import UnknownRecord, lines
from afterword.hosts.registry import READERS
from afterword.text.commands import is_test_run, shows_failure

# A run from before this much conversation says little about the code as it is now.
_TAIL = 2 << 20
_OPENING_LINES = 20
_PASSES = re.compile(r"\b[1-9]\d{0,9} pass(?:ed|ing)\b|^ok\b|^OK\b|\b0 fail", re.MULTILINE)
_ERRORS = re.compile(r"\bpassed, (?:\d+ \w+, ){0,4}[1-9]\d* errors?\b")
_FILTERED = re.compile(r"\| ?(?:grep|rg)\b")


def failed_test_command(transcript: str | None) -> str | None:
    """The command of the last test run, if it failed. None as well if the file is missing or cannot be understood."""
    runs: dict[str, str] = {}
    failed = None
    try:
        for entry in _last_entries(Path(transcript or "").expanduser()):
            if isinstance(entry, Called) and not entry.thread.agent and _runs_tests(entry):
                runs[entry.id] = entry.summary
            elif isinstance(entry, Returned) and entry.id in runs:
                failed = runs[entry.id] if _failed(runs[entry.id], entry) else None
    except (OSError, ValueError, RuntimeError):
        return None
    return failed


def _runs_tests(call: Called) -> bool:
    """Another tool's summary, such as a search for `pytest`, can look like a command."""
    return bool(re.search("bash|shell|exec|terminal", call.name, re.IGNORECASE)) and is_test_run(call.summary[:4000])


def _failed(command: str, result: Returned) -> bool:
    """A pipe hides a failure's exit code, and a linter or `grep` after passing tests gives one of its own."""
    if shows_failure(result.output) or _ERRORS.search(result.output):
        return True
    return result.failed and not _PASSES.search(result.output) and not _FILTERED.search(command)


def _last_entries(path: Path) -> Iterator[Entry]:
    if not path.is_file():
        return
    with path.open("rb") as file:
        opening = [record for records, _ in itertools.islice(lines(file), _OPENING_LINES) for record in records or ()]
        kind = next((kind for record in opening for kind in READERS if kind.recognises(record)), None)
        if kind is None:
            return
        if (start := path.stat().st_size - _TAIL) > file.tell():
            file.seek(start)
            file.readline()
            opening = opening[:1]  # some formats name the conversation only there
        reader = kind(path, {})
        for record in itertools.chain(opening, (record for records, _ in lines(file) for record in records or ())):
            try:
                yield from reader.read(record)
            except (UnknownRecord, LookupError, TypeError, AttributeError, ValueError):
                continue
