"""An error that returns is a pitfall, kept with the fix that worked."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from afterword.home import Home
from afterword.ingest.fixes import Fix, what_fixed
from afterword.learn import keep
from afterword.learn.recurrence import Occurrence, keep_recurring
from afterword.records import Memory, Source
from afterword.store import archive, attempts
from afterword.store.attempts import Failure
from afterword.store.database import hash64
from afterword.text.diagnostics import ERROR, SUFFIX, Diagnostic, diagnostics
from afterword.text.shell import gives_news, is_test_run, without_noise
from afterword.text.sizes import one_line

_MOST_FAILURES = 2000
_FIXES_TRIED = 8
# When tests fail with this, they could not run at all.
_OF_THE_SET_UP = re.compile(
    r"not found|no such|cannot find|could not|missing|no module|refused|denied|in use|not set|needed|exclude|out of memory",
    re.IGNORECASE,
)
# Within so many milliseconds, it is one piece of work that is still failing.
_ONE_SITTING = 3 * 3_600_000


def learn(home: Home, project: str, run: str) -> Iterator[str]:
    met: dict[str, list[tuple[Failure, Diagnostic]]] = defaultdict(list)
    for failure in attempts.failures(home.db, project, _MOST_FAILURES):
        errors = diagnostics(failure.output) if not gives_news(failure.command) else ()
        first = [error for error in errors[:1] if not _is_a_slip(failure, error)]
        for error in [error for error in errors if error.rule] or first:
            met[error.key].append((failure, error))
    for key, group in met.items():
        firsts = {failure.conversation: failure for failure, _ in group}.values()
        times = [failure.time for failure in firsts]
        if len(firsts) >= 3 or (len(firsts) == 2 and max(times) - min(times) > _ONE_SITTING):
            label = hash64(f"error {key}")
            found = [Occurrence(one.conversation, one.position, label, partial(_source, home, one)) for one in firsts]
            if created := keep_recurring(home, found, partial(_memory, home, group), run):
                yield created


def _is_a_slip(failure: Failure, error: Diagnostic) -> bool:
    """A compiler's complaint and a failing test come of the work in progress, and go with it."""
    is_of_the_set_up = _OF_THE_SET_UP.search(error.text)
    return bool(error.file or (is_test_run(failure.command) and not is_of_the_set_up))


def _source(home: Home, failure: Failure) -> Source | None:
    turn = archive.turn_before(home.db, failure.conversation, failure.position)
    return turn.source if turn else None


def _memory(home: Home, group: list[tuple[Failure, Diagnostic]]) -> Memory | None:
    fixes = [(fix, error) for failure, error in group[:_FIXES_TRIED] if (fix := what_fixed(home.db, failure, error))]
    fix, error = max(fixes, key=lambda pair: _worth(pair[0]), default=(None, None))
    # "Edited a file" with no word of why teaches nothing.
    if (
        fix is None
        or error is None
        or fix.turn is None
        or not (error.rule or fix.explanation or fix.ran or len(fix.edited) == 1)
    ):
        return None
    command = one_line(without_noise(fix.failed.summary), 80)
    # Which files were edited says nothing for a linter's next finding.
    steps = "" if error.rule else f"What worked: {fix.steps}."
    text = " ".join(filter(None, [f'`{command}` fails with "{_shortened(error)}".', fix.explanation, steps]))
    lesson = keep.Lesson(kind="pitfall", text=text, turn=fix.turn, quote=fix.explanation)
    data = {ERROR: error.fingerprint} | ({SUFFIX: PurePosixPath(error.file).suffix} if error.rule else {})
    return replace(keep.as_memory(home, lesson, keep.BY_RULES), data=data)


def _worth(fix: Fix) -> float:
    """The fewer the steps, the surer it is that they were the cure."""
    return 2.5 * bool(fix.explanation) - len(fix.ran) - min(len(fix.edited), 2) - len(fix.explanation) / 300


def _shortened(error: Diagnostic) -> str:
    text = one_line(re.sub(r"(?<![\w.])/(?:[^\s/]+/){3,}", "…/", error.text), 130)
    return text if error.rule in text else f"{text} ({error.rule})"
