"""Not failing the same way twice: what fixed an error before, and warnings about what keeps failing."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from afterword.home import Home
from afterword.ingest.fixes import what_fixed
from afterword.records import short
from afterword.session.block import Offer
from afterword.session.scene import Scene
from afterword.store import attempts, memories
from afterword.store.attempts import Attempt, Failure
from afterword.text.diagnostics import ERROR, Diagnostic, diagnostics, shared
from afterword.text.shell import error_lines, gives_news, only_looks, without_noise
from afterword.text.sizes import count, one_line
from afterword.text.terms import terms
from afterword.times import day, from_ms

_KEEPS_FAILING = 2
_FORGIVEN_AFTER = timedelta(days=30)
_FAILURES_SEARCHED = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Trouble:
    """A command or approach whose latest tries all failed, or an error that keeps coming back."""

    what: str
    streak: int  # 0 for an error that comes back, whose `failures` are conversations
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
        error=one_line(" ".join([one.text for one in diagnostics(last.error)][:1] or error_lines(last.error, 1)), 200),
        last=from_ms(last.time),
        fix=next((offer.text for offer in known_fixes(home, project, last.error)), None),
    )


def troubles(home: Home, project: str, limit: int) -> list[Trouble]:
    """What is failing now, and then the errors that most conversations ran into."""
    failures = attempts.failures(home.db, project, _FAILURES_SEARCHED)
    found = (trouble_with(home, project, shape, depth=-1) for shape in attempts.failing_shapes(home.db, project, 500))
    failing = (trouble for trouble in found if trouble and not _has_passed(home, project, trouble, failures))
    return list(itertools.islice(itertools.chain(failing, _returning(home, project, failures)), limit))


def _has_passed(home: Home, project: str, trouble: Trouble, failures: list[Failure]) -> bool:
    """A command is seldom run again in just the same words, so its last failure alone does not show that it still fails."""
    if home.now() - trouble.last > _FORGIVEN_AFTER or only_looks(trouble.what) or gives_news(trouble.what):
        return True
    last = next((one for one in failures if (one.command, from_ms(one.time)) == (trouble.what, trouble.last)), None)
    if last is None:
        return not trouble.error and bool(attempts.archived(home.db, project, attempts.shape_of(trouble.what), 1))
    errors = diagnostics(last.output)
    # With no error it only reported something, and an error in a file goes with the work in progress.
    return not errors or bool(errors[0].file or what_fixed(home.db, last, errors[0]))


def _returning(home: Home, project: str, failures: list[Failure]) -> Iterator[Trouble]:
    """Those for which a pitfall has been learned, which says what to do."""
    met: dict[str, list[tuple[Failure, Diagnostic]]] = defaultdict(list)
    for failure in failures:
        for error in diagnostics(failure.output):
            met[error.fingerprint].append((failure, error))
    found = []
    for pitfall in memories.listed(home.db, memories.Scope(project=project, kinds=("pitfall",))):
        if pitfall.privacy != "sensitive" and (group := met.get(pitfall.data.get(ERROR, ""))):
            (last, error), conversations = group[0], {failure.conversation for failure, _ in group}
            found.append(
                Trouble(
                    what=last.command,
                    streak=0,
                    failures=len(conversations),
                    successes=0,
                    error=one_line(error.text, 200),
                    last=from_ms(last.time),
                    fix=f"[{short(pitfall.id)}] {one_line(pitfall.text, 400)}",
                )
            )
    yield from sorted(found, key=lambda trouble: (trouble.failures, trouble.last), reverse=True)


def trouble_text(trouble: Trouble) -> str:
    if not trouble.streak:
        return f"Met in {count(trouble.failures, 'conversation')}, last on {day(trouble.last)}: {trouble.fix}"
    error = f", last with: {trouble.error}" if trouble.error else ""
    text = f"`{one_line(without_noise(trouble.what), 120)}` failed its last {trouble.streak} tries ({day(trouble.last)}){error}"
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


def known_fixes(home: Home, project: str, output: str, covered: Collection[str] = ()) -> Iterator[Offer]:
    """One for each of the output's errors that was fixed before, unless its key is `covered`."""
    new, done = diagnostics(output), set(covered)
    earlier = attempts.failures(home.db, project, _FAILURES_SEARCHED) if new else []
    met = ((failure, error) for failure in earlier for error in shared(new, diagnostics(failure.output)))
    for failure, error in itertools.islice((pair for pair in met if pair[1].key not in done), 12):
        if fix := what_fixed(home.db, failure, error):
            done.add(error.key)
            said = f' "{fix.explanation}"' if fix.explanation else ""
            name, origin = (f"[{short(fix.turn.id)}] ", fix.turn.source.conversation) if fix.turn else ("", None)
            text = f"{name}`{one_line(error.text, 130)}` was met on {day(fix.failed.time)}. What fixed it: {fix.steps}.{said}"
            subject = f"fix:{error.fingerprint}"
            yield Offer(subject, text, "this error was fixed before", origin=origin, is_kept=bool(origin))
