"""Whether a conversation's last test run failed, read from the end of its transcript."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from afterword.hosts.entries import Called, Entry, Returned
from afterword.hosts.reader import UnknownRecord, lines
from afterword.ingest.files import open_transcript, reader_for
from afterword.text.shell import is_test_run, shows_failure

# A run from before this much conversation says little about the code as it is now.
_TAIL = 2 << 20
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
    except (OSError, ValueError, RuntimeError):  # ValueError covers BadInput; RuntimeError, an unknown ~user
        return None
    return failed


def _runs_tests(call: Called) -> bool:
    """Another tool's summary, such as a search for `pytest`, can look like a command."""
    return call.name == "Bash" and is_test_run(call.summary[:4000])


def _failed(command: str, result: Returned) -> bool:
    """A pipe hides a failure's exit code, and a linter or `grep` after passing tests gives one of its own."""
    if shows_failure(result.output) or _ERRORS.search(result.output):
        return True
    return result.failed and not _PASSES.search(result.output) and not _FILTERED.search(command)


def _last_entries(path: Path) -> Iterator[Entry]:
    if not path.is_file():
        return
    with open_transcript(path) as file:
        kind = reader_for(path, file)
        if kind is None:
            return
        reader, start = kind(path, {}), file.seek(0, os.SEEK_END) - _TAIL
        file.seek(0)
        first = list(itertools.islice(lines(file), 1))  # some formats name the conversation only there
        if start > file.tell():
            file.seek(start)
            file.readline()
        for records, _ in itertools.chain(first, lines(file)):
            for record in records or ():
                with contextlib.suppress(UnknownRecord, LookupError, TypeError, AttributeError, ValueError):
                    yield from reader.read(record)
