"""Tidying up: plan the steps for each project, apply them as one run that `undo` reverses, and note how it went."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby

import msgspec

from afterword.home import Home
from afterword.memory import staleness
from afterword.memory.consolidate import episodes, steps
from afterword.memory.consolidate.proposals import proposals
from afterword.memory.consolidate.results import Consolidated, LastRun, Tidied
from afterword.memory.consolidate.steps import TidyStep
from afterword.records import new_id
from afterword.store import curation, ledger, memories
from afterword.store.staleness import citing_files

_DEEP_EVERY = timedelta(hours=6)
_OVER_AFTER = timedelta(minutes=30)  # of silence, for a conversation
# Links are many and harmless, so they share a commit. Few enough that no other writer waits long.
_LINKS_AT_ONCE = 50


def consolidate(
    home: Home, project: str | None, *, deep: bool = False, dry_run: bool = False, ended_by: datetime | None = None
) -> Consolidated:
    """A project and the global memories, or every project. With `ended_by`, later conversations are left alone."""
    started, run, db = time.monotonic(), new_id(), home.db
    done: list[Tidied] = []
    for place in [*([project] if project else curation.projects_in_use(db)), None]:
        size = ledger.size(db)
        plan = _plan(home, place, deep, ended_by)
        if dry_run:
            done += [step.report for step in plan]
            continue
        done += _apply(home, plan, run)
        with db.write():
            # Its own events need no second look, but those of anyone who wrote meanwhile do.
            size = ledger.size(db) if curation.all_of_run(db, size, run) else size
            for depth in ("usual", "deep") if deep else ("usual",):
                db.set_meta(_examined(depth, place), size)
    if not dry_run:
        last = LastRun(home.now(), round(time.monotonic() - started, 3), dict(Counter(step.action for step in done)))
        with db.write():
            db.set_meta("consolidated", last)
    return Consolidated(run if done and not dry_run else None, done, proposals(home, project))


def consolidate_when_idle(home: Home) -> None:
    """For the worker. It is cheap when nothing is new, and goes deep at most every six hours."""
    staleness.refresh(home, None, citing_files(home.db))
    if not home.settings.upkeep.consolidate:
        return
    now = home.now()
    last_deep = msgspec.convert(home.db.meta("consolidated_deeply"), datetime | None)
    deep = last_deep is None or abs(now - last_deep) >= _DEEP_EVERY
    consolidate(home, None, deep=deep, ended_by=now - _OVER_AFTER)
    if deep:
        with home.db.write():
            home.db.set_meta("consolidated_deeply", now)


def _examined(depth: str, project: str | None) -> str:
    return f"examined {depth} {project or ''}"


def _plan(home: Home, project: str | None, deep: bool, ended_by: datetime | None) -> list[TidyStep]:
    active = curation.active_in(home.db, project)
    own = {memory.id for memory in active}
    fresh, unexamined = (
        curation.stated_after(home.db, home.db.meta(_examined(depth, project), 0)) & own for depth in ("usual", "deep")
    )
    plan: list[TidyStep] = []
    if fresh or (deep and unexamined):
        survey = steps.Survey(home, active, fresh)
        plan += [*survey.folds(), *survey.links(), *survey.patterns()]
        plan += survey.connections(unexamined) if deep else ()
        active = survey.remaining(active)
    plan += steps.tuning(home, active)
    return plan + list(episodes.summaries(home, project, ended_by) if project else ())


def _apply(home: Home, plan: list[TidyStep], run: str) -> Iterator[Tidied]:
    for batch in _operations(plan):
        with home.change(batch[0].report.reason, run) as change:
            # The plan was made without the lock, and someone may have forgotten or erased a memory since.
            now = memories.get_many(home.db, (identifier for step in batch for identifier in step.report.memories))
            ended = {memory.id for memory in now.values() if memory.status != "active"}
            applied = [step for step in batch if ended.isdisjoint(step.report.memories)]
            for step in applied:
                step.apply(change)
        yield from (step.report for step in applied)


def _operations(plan: list[TidyStep]) -> Iterator[list[TidyStep]]:
    for action, group in groupby(plan, key=lambda step: step.report.action):
        alike, size = list(group), _LINKS_AT_ONCE if action == "link" else 1
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
