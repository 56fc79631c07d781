"""What the person, and not the model, is told as a conversation starts."""

from __future__ import annotations

import contextlib

from afterword.errors import AfterwordError
from afterword.session.scene import Scene
from afterword.store import jobs, ledger, review, spend
from afterword.text.clean import clean
from afterword.text.sizes import count, one_line
from afterword.times import day

_WARNED, _OFFERED = "warned_on", "offered a rescan"
_FAILURES = 3  # in a row, before the person is troubled
_PATIENCE = 0.1


def at_start(scene: Scene) -> str:
    """One line. What cannot be noted as said, because the store is busy, is said the next time."""
    if scene.moment.source == "compact" or scene.moment.agent or not scene.moment.shows_notices:
        return ""
    db, project, today = scene.db, scene.project.key, day(scene.now)
    clock, learned = ledger.last_clock(db), _learned(scene)
    trouble = _trouble(scene) if db.meta(_WARNED) != today else ""
    offer = "" if db.meta(_OFFERED) else _rescan(scene)
    if trouble or offer or clock != review.told(db, project):
        with contextlib.suppress(AfterwordError):
            with db.write(patience=_PATIENCE):
                review.note_told(db, project, clock)
                if trouble:
                    db.set_meta(_WARNED, today)
                if offer:
                    db.set_meta(_OFFERED, True)
            return " ".join(filter(None, (learned, trouble, offer)))
    return ""


def _learned(scene: Scene) -> str:
    number, foremost = review.untold(scene.db, scene.project.key)
    if not foremost:
        return ""
    example = f"“{one_line(clean(foremost[0].text), 110)}”"
    told = example if number == 1 else f"{count(number, 'lesson')}, such as {example}"
    return f"Afterword learned {told} (`afterword review` to keep, edit or drop)."


def _rescan(scene: Scene) -> str:
    """Said once, after an upgrade. `doctor` goes on saying it."""
    from afterword.erase import redaction

    return redaction.offer(scene.home) or ""


def _trouble(scene: Scene) -> str:
    """Learning and capture must not stop silently, and must not nag either."""
    if any(job.attempts >= _FAILURES for job in jobs.failing(scene.db)):
        return "Afterword's background work keeps failing. Run `afterword doctor`."
    settings = scene.home.settings
    provider = scene.moment.host if settings.llm.provider == "agent" else settings.llm.provider
    pause = spend.pauses(scene.db).get(provider) if settings.learning.enabled and settings.learning.with_llm else None
    return f"Afterword's learning is paused: {pause.problem}" if pause and pause.failures >= _FAILURES else ""
