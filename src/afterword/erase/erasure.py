"""Carrying out a plan.

One transaction changes the store and records what is left to do: wikis, backups, free pages and the write-ahead log. So
a kill leaves either everything as it was, or a record from which the next process finishes.
"""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import cache

import msgspec

from afterword import backups
from afterword.erase import copies, reach, redaction
from afterword.erase.inventory import Inventory
from afterword.erase.plan import ErasurePlan, Removed
from afterword.erase.rewriting import erase_subject, rewrite_subjects
from afterword.errors import AfterwordError, BadInput
from afterword.files import write_atomically
from afterword.home import Home
from afterword.store import archive, graph, jobs, scrub, tombstones, usage
from afterword.store.changes import Change
from afterword.store.fields import Rewrite
from afterword.system import file_lock
from afterword.text.erased import ERASED, Scrubber, Tombstone
from afterword.text.secrets import redact

Fill = Callable[[ErasurePlan], None]
_UNFINISHED = "erasure unfinished"
_LATER = "The next command finishes it."


class _Unfinished(msgspec.Struct):
    """It holds no text."""

    swept: dict[str, list[Tombstone]] = {}
    redacts: bool = False
    plans: int = 0  # so that one recorded while another is being finished is not taken for done


def erase(home: Home, choose: Fill, *, dry_run: bool = False, expect: str | None = None) -> Removed:
    """Erase what `choose` puts into the plan, with all that belongs to it and its quotes."""

    def fill(plan: ErasurePlan) -> None:
        choose(plan)
        if plan:
            reach.extend(plan, by_agent=bool(home.agent))
            copies.hunt(plan)

    return run(home, fill, "erased on request", dry_run=dry_run, expect=expect)


def run(home: Home, fill: Fill, reason: str, *, dry_run: bool = False, expect: str | None = None) -> Removed:
    db = home.db

    def planned() -> ErasurePlan:
        fill(plan := ErasurePlan(Inventory(db)))
        return plan

    # Planning reads everything, so it takes the write lock only if someone wrote meanwhile.
    with db.snapshot():
        version, plan = scrub.version(db), planned()
        if dry_run:
            return plan.shown(home, with_text=not plan.redacts)
    with home.change(reason) as change:
        if scrub.version(db) != version:
            plan = planned()
        if expect not in (None, plan.fingerprint()):
            raise BadInput("What would go has changed since the preview, so nothing was erased. Look at it again.")
        removed = plan.shown(home, with_text=False)
        _apply(home, plan, change)
    try:
        warnings = finish(home)
    except (AfterwordError, OSError) as error:
        raise AfterwordError(
            f"The text is erased from the store, but copies remain in files. {error} {_LATER}"
        ) from error
    return replace(removed, warnings=[*removed.warnings, *warnings])


def _apply(home: Home, plan: ErasurePlan, change: Change) -> None:
    db, inventory = home.db, plan.inventory
    if plan.redacts:
        db.set_meta(redaction.DUE, None)
    if not (plan or plan.swept or plan.redacts):
        return
    for scrap in plan.scraps:
        scrub.clear(db, scrap)
    for identifier in plan.erased:
        if subject := inventory.subjects.get(identifier):
            later = subject.memory.superseded_by if subject.memory else ()
            kept = [key for key in (*later, *inventory.successors.get(identifier, ())) if key not in plan.erased]
            erase_subject(db, change, identifier, plan.tombstones[identifier], sorted(set(kept)))
        else:
            scrub.set_texts(db, inventory.entries[identifier], None)
            tombstones.add(db, plan.tombstones[identifier], inventory.get(identifier).project)
    for identifier, texts in plan.new_texts.items():
        entry = inventory.entries[identifier]
        scrub.set_texts(db, entry, None if entry.role and texts[0].strip(" .\n") == ERASED else texts)
    rewrite_subjects(plan, change)
    if plan.muted:
        archive.mute(db, plan.muted)
    graph.clear(db)
    usage.note_erasure(db, home.now())
    before = msgspec.convert(db.meta(_UNFINISHED, {}), _Unfinished)
    swept = defaultdict(list, before.swept)
    for project, marks in plan.swept.items():
        swept[project] += marks
    db.set_meta(_UNFINISHED, _Unfinished(swept, before.redacts or plan.redacts, before.plans + 1))
    # In case no command is ever run again: the worker finishes it as part of its upkeep.
    jobs.request(db, "maintain", home.now() + timedelta(minutes=1))


def is_unfinished(home: Home) -> bool:
    return home.db.meta(_UNFINISHED) is not None


def resume(home: Home) -> None:
    """For any process that opens the home. It waits for no other, and `doctor` tells of a failure."""
    if is_unfinished(home):
        with contextlib.suppress(AfterwordError, OSError):
            finish(home, wait=False)


def finish(home: Home, *, wait: bool = True) -> list[str]:
    """Every step can be repeated. Returns what could not be reached."""
    from afterword.wiki.erase import remove_erased

    db = home.db
    if not is_unfinished(home):
        return []
    with file_lock(home.path / backups.LOCK, wait=wait) as held:
        if held is None or (recorded := db.meta(_UNFINISHED)) is None:
            return []
        # First, because on a full disk this makes the room for the rest.
        had_backups = backups.delete_all(home.path)
        (home.path / "errors.log").unlink(missing_ok=True)
        _strip_spool(home)
        warnings = remove_erased(home, _rewrites(home, msgspec.convert(recorded, _Unfinished)))
        with db.write():
            graph.clear(db)
        if not scrub.leave_no_trace(db, 30 if wait else 0):
            return [*warnings, f"Another program is reading the store, so its write-ahead log keeps a copy. {_LATER}"]
        with db.write(durable=True):
            if db.meta(_UNFINISHED) == recorded:
                db.set_meta(_UNFINISHED, None)
    if had_backups:
        backups.make_daily(home)
    return warnings


def _rewrites(home: Home, unfinished: _Unfinished) -> Callable[[str | None], Rewrite]:
    @cache
    def of(project: str | None) -> Rewrite:
        applying = (marks for key, marks in unfinished.swept.items() if project is None or key in ("", project))
        scrubber = Scrubber(mark for marks in applying for mark in marks)
        if not unfinished.redacts:
            return scrubber
        return lambda text: scrubber(redact(text, home.settings.privacy.patterns))

    return of


def _strip_spool(home: Home) -> None:
    """What hooks could not write yet loses the parts that quote anything. The rest, such as an off switch, must arrive."""
    with home.db.write():  # which whoever drains it holds too
        for path in (home.path / "spool").glob("*.json"):
            with contextlib.suppress(msgspec.DecodeError, FileNotFoundError):
                notes = msgspec.json.decode(path.read_bytes(), type=dict[str, object])
                if (stripped := notes | {"logged": [], "attempt": None, "mentions": {}}) != notes:
                    write_atomically(path, msgspec.json.encode(stripped))
