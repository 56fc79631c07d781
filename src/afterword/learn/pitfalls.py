"""An error that returns is a pitfall, kept with the fix that worked."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from afterword.home import Home
from afterword.ingest.fixes import Fix, what_fixed
from afterword.learn import keep
from afterword.learn.occurrences import Occurrence, keep_recurring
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
    cures = Counter(fix.steps for fix, _ in fixes)
    lasting = [(fix, error) for fix, error in fixes if error.rule or _teaches(fix, cures[fix.steps])]
    fix, error = max(lasting, key=lambda pair: _worth(*pair) + cures[pair[0].steps], default=(None, None))
    if fix is None or error is None or fix.turn is None:
        return None
    command = one_line(without_noise(fix.failed.summary), 80)
    if error.rule:
        # What was said and edited was about one finding. The shortest says least of its occasion.
        example = min((one for _, one in group), key=lambda one: len(one.text))
        text, quote = f'`{command}` keeps reporting findings like "{_shortened(example)}".', ""
    else:
        quote, is_varied = fix.explanation, fix.options and not (fix.edited or fix.ran)
        cure = f"It worked {fix.options}." if is_varied else f"What worked: {fix.steps}."
        text = " ".join(filter(None, [f'`{command}` fails with "{_shortened(error)}".', quote, cure]))
    lesson = keep.Lesson(kind="pitfall", text=text, turn=fix.turn, quote=quote)
    data = {ERROR: error.fingerprint} | ({SUFFIX: PurePosixPath(error.file).suffix} if error.rule else {})
    return replace(keep.as_memory(home, lesson, keep.BY_RULES), data=data)


def _teaches(fix: Fix, times: int) -> bool:
    """An edit, or the same command with other arguments, cured that one occasion, unless it is explained or comes back."""
    return bool(fix.explanation or times > 1 or (not fix.edited and (fix.ran or fix.options)))


def _worth(fix: Fix, error: Diagnostic) -> float:
    """The fewer the steps, the surer it is that they were the cure."""
    if error.rule:
        return -len(without_noise(fix.failed.summary))  # the linter's plainest command
    return 2.5 * bool(fix.explanation) - len(fix.ran) - min(len(fix.edited), 2) - len(fix.explanation) / 300


def _shortened(error: Diagnostic) -> str:
    text = one_line(re.sub(r"(?<![\w.])/(?:[^\s/]+/){3,}", "…/", error.text), 130)
    return text if error.rule in text else f"{text} ({error.rule})"
