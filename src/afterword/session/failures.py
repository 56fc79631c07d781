"""Not failing the same way twice: what fixed an error before, and warnings about what keeps failing."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from afterword.home import Home
from afterword.records import ToolCall, Turn, short
from afterword.session.block import Offer
from afterword.session.scene import Scene
from afterword.store import archive, attempts
from afterword.store.attempts import Attempt, Failure
from afterword.text.shell import command_shape, error_lines, error_shape, is_shell
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import overlap, terms
from afterword.times import day, from_ms

_KEEPS_FAILING = 2
_FORGIVEN_AFTER = timedelta(days=30)
_FAILURES_SEARCHED = 500
_SAME_ERROR = 0.75
# A success later than this many turns and calls after the failure is probably about something else.
_REACH = 30
_ONLY_LOOKS = re.compile(
    r"(?:cat|ls|grep|rg|find|head|tail|sed -n|echo|pwd|which|wc|git (?:status|diff|log|show|branch))\b"
)
_EXPLAINS = re.compile(
    r"\b(?:fix(?:ed|es)?|because|caused?|problem|issue|needs?|needed|missing|solved|resolved|instead)\b", re.IGNORECASE
)
_EVERY_FAILURE = frozenset(terms("error fail failed failure exit code status test tests command tool use"))


@dataclass(frozen=True, slots=True, kw_only=True)
class Trouble:
    """A command or approach whose latest tries all failed."""

    what: str
    streak: int
    failures: int
    successes: int
    error: str
    last: datetime
    fix: str | None  # what cured that error on another occasion


def trouble_with(home: Home, project: str, shape: int, *, depth: int = 50) -> Trouble | None:
    archived, reported = (source(home.db, project, shape, depth) for source in (attempts.archived, attempts.reported))
    # A hook and the transcript both see the same run, so the two are compared and not added.
    last_success = max((run.time for run in (*archived, *reported) if not run.failed), default=-1)
    streak = max(
        (
            list(itertools.takewhile(lambda run: run.failed and run.time >= last_success, runs))
            for runs in (archived, reported)
        ),
        key=len,
    )
    if len(streak) < _KEEPS_FAILING:
        return None
    failures, successes = (
        max(sum(bool(run.failed) == failed for run in runs) for runs in (archived, reported))
        for failed in (True, False)
    )
    last = streak[0]
    return Trouble(
        what=last.what,
        streak=len(streak),
        failures=failures,
        successes=successes,
        error=one_line(" ".join(error_lines(last.error, 1)), 200),
        last=from_ms(last.time),
        fix=next((text for _, text in known_fixes(home, project, last.error)), None),
    )


def troubles(home: Home, project: str, limit: int) -> list[Trouble]:
    found = (trouble_with(home, project, shape, depth=-1) for shape in attempts.failing_shapes(home.db, project, 500))
    return list(itertools.islice(filter(None, found), limit))


def trouble_text(trouble: Trouble) -> str:
    error = f", last with: {trouble.error}" if trouble.error else ""
    text = f"`{one_line(trouble.what, 120)}` failed its last {trouble.streak} tries ({day(trouble.last)}){error}"
    return f"{text}\n{trouble.fix}" if trouble.fix else text


def warnings(scene: Scene, about: list[str]) -> Iterator[Offer]:
    for shape in map(attempts.shape_of, about):
        subject = f"warning:{shape:x}"
        trouble = None if subject in scene.seen else trouble_with(scene.home, scene.project.key, shape, depth=10)
        if trouble and scene.now - trouble.last < _FORGIVEN_AFTER:
            yield Offer(
                subject, f"Warning: {trouble_text(trouble)}", "a command or approach that keeps failing", is_kept=False
            )


def approaches_in(scene: Scene, prompt: str) -> list[str]:
    known = attempts.approaches(scene.db, scene.project.key)
    said = set(terms(prompt[:4000])) if known else set()
    return [what for what in known if (own := set(terms(what))) and len(own & said) >= 0.75 * len(own)]


def note_outcome(scene: Scene, time: int) -> None:
    """A success matters only where it ends a run of failures; the transcript has the rest."""
    moment = scene.moment
    last = attempts.reported(scene.db, scene.project.key, attempts.shape_of(moment.command), 1)
    if moment.error is not None or (last and last[0].failed):
        storable, error = scene.home.storable(), moment.error or ""
        error = storable(error if len(error) < 20_000 else f"{error[:10_000]}\n{error[-10_000:]}")
        what = storable(moment.command[:3000]).strip()[:200]
        scene.notes.attempt = Attempt(what, moment.error is not None, "\n".join(error_lines(error)), time)


@lru_cache(maxsize=2 * _FAILURES_SEARCHED)
def _signature(output: str) -> tuple[frozenset[str], ...]:
    found = (frozenset(terms(error_shape(line))) for line in error_lines(output))
    return tuple(held for held in found if len(held - _EVERY_FAILURE) >= 2)


def _is_same(one: tuple[frozenset[str], ...], other: tuple[frozenset[str], ...]) -> bool:
    """The most telling line of each must be among the other's."""

    def among(line: frozenset[str], lines: tuple[frozenset[str], ...]) -> bool:
        return any(overlap(set(line), set(candidate)) >= _SAME_ERROR for candidate in lines)

    return bool(one and other) and among(one[-1], other) and among(other[-1], one)


def known_fixes(home: Home, project: str, error: str) -> Iterator[tuple[str, str]]:
    """Subject and text, newest first."""
    wanted = _signature(error if len(error) < 8000 else f"{error[:4000]}\n{error[-4000:]}")
    earlier = attempts.failures(home.db, project, _FAILURES_SEARCHED) if wanted else []
    for failure in itertools.islice((one for one in earlier if _is_same(wanted, _signature(one.output))), 10):
        if text := _what_fixed(home, failure):
            yield f"fix:{failure.number}", text


def _what_fixed(home: Home, failure: Failure) -> str | None:
    """What happened between a failure and the next success of the same command, or of a variation of it."""
    failed, *later = [entry for _, entry in archive.timeline(home.db, failure.conversation, failure.position, _REACH)]
    if not isinstance(failed, ToolCall) or not is_shell(failed.name):
        return None
    worked = next(
        (
            at
            for at, call in enumerate(later)
            if isinstance(call, ToolCall) and call.failed is False and _is_retry(failed, call)
        ),
        None,
    )
    # With no retry, an agent's word that it is fixed, before the person speaks again, is the next best thing.
    until = (
        worked + 2
        if worked is not None
        else next((at for at, e in enumerate(later) if isinstance(e, Turn) and e.role == "user"), len(later))
    )
    between = [
        call for call in later[: until if worked is None else worked] if isinstance(call, ToolCall) and not call.failed
    ]
    said = [(turn, line) for turn in later[:until] if isinstance(turn, Turn) for line in sentences(turn.text[:1500])]
    said = [(turn, line) for turn, line in said if _EXPLAINS.search(line) and not line.endswith("?")]
    if worked is None and not any(
        re.search(r"(?<!not )(?<!n't )\b(?:fixed|solved|resolved)\b", line, re.IGNORECASE) for _, line in said
    ):
        return None
    files = list(dict.fromkeys(call.file for call in between if call.changes_file and call.file))
    commands = [
        call.summary for call in between if is_shell(call.name) and not _ONLY_LOOKS.match(command_shape(call.summary))
    ]
    retry = later[worked] if worked is not None else None
    if isinstance(retry, ToolCall) and command_shape(retry.summary) != command_shape(failed.summary):
        commands.append(retry.summary)
    steps = [f"edited {', '.join(files[:4])}"] if files else []
    steps += [f"ran `{one_line(command, 140)}`" for command in commands[-2:]]
    if not steps:
        return None
    quote = f' [{short(said[0][0].id)}] "{one_line(" ".join(line for _, line in said[:2]), 320)}"' if said else ""
    return f"This error was met on {day(failed.time)}. What fixed it: {'; '.join(steps)}.{quote}"


def _is_retry(failed: ToolCall, call: ToolCall) -> bool:
    before, after = (set(command_shape(one.summary).split()) for one in (failed, call))
    looks = _ONLY_LOOKS.match(command_shape(call.summary)) and before != after
    return is_shell(call.name) and not looks and (before <= after or overlap(before, after) >= 0.6)
