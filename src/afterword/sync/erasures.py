"""Making an erasure that arrives as thorough as one made here, and passing it on.

A teammate's tombstones are never used, because they could stand for any wording. Their erasure removes the text that
this store held for that memory, and leaves the user's private memories alone.
"""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from afterword.erase import copies, erasure
from afterword.erase.plan import ErasurePlan
from afterword.home import Home
from afterword.records import Memory, short
from afterword.store import ledger, memories, origins, projection, sync, tombstones
from afterword.store.database import Database
from afterword.store.fold import SAVED
from afterword.store.ledger import ERASED, PRIVATE, SHARED, Event, Stream
from afterword.text.erased import Scrubber, Tombstone, tombstones_for

# Kept in the store, so that a sync that is killed leaves the clearing to the next.
_ARRIVED = "erasures arrived"
_ARRIVED_IN_FORMAT_1 = "erasures_unfinished"
_Marks = dict[str, list[Tombstone]]  # by project


def notice(db: Database, events: list[Event], before: dict[str, Memory], *, own: bool) -> None:
    """Call in the transaction that applied the events. `before` has their memories as they were."""
    after = memories.get_many(db, ledger.erased_subjects(db) & {event.subject for event in events})
    erased = {key for key, now in after.items() if now.status == "erased"}
    lost = [before[key] for key in erased if key in before and before[key].text]
    erasures = origins.placed(db, [event for event in events if event.type == ERASED])[0] if own else []
    # Text that arrived for what was erased already has been in the write-ahead log.
    passed_through = any(e.payload and e.type != ERASED and e.subject in erased for e in events)
    if not (lost or erasures or passed_through):
        return
    arrived = msgspec.convert(db.meta(_ARRIVED, {}), _Marks)
    arrived.setdefault("", [])
    for memory in () if own else lost:
        marks = tombstones_for(memory.text)[:1]
        if not any(
            Scrubber(marks).matches(later.text) for later in memories.get_many(db, memory.superseded_by).values()
        ):
            tombstones.add(db, marks, memory.project or "")
            arrived.setdefault(memory.project or "", []).extend(marks)
    for event in erasures:
        arrived.setdefault(event.project, []).extend(tombstones.in_payload(event.content()))
    db.set_meta(_ARRIVED, arrived)


def finish(home: Home) -> list[str]:
    """Returns what the user should know."""
    db = home.db
    arrived = msgspec.convert(db.meta(_ARRIVED, {}), _Marks)
    for marks in msgspec.convert(db.meta(_ARRIVED_IN_FORMAT_1, {}), _Marks).values():
        arrived.setdefault("", []).extend(marks)
    edits = _edits_of_erased(db)
    if not arrived and not edits:
        return []

    def fill(plan: ErasurePlan) -> None:
        waiting = list(edits)
        for memory in waiting:
            if memory.id not in plan.erased:
                plan.erased[memory.id] = "an edit of an erased memory"
                plan.tombstones[memory.id] = tombstones_for(memory.text)[:1]
                plan.swept[memory.project or ""] += plan.tombstones[memory.id]
                later = memories.get_many(db, plan.inventory.successors.get(memory.id, ())).values()
                waiting += [one for one in later if one.privacy == memory.privacy and one.text]
        copies.hunt_marks(plan, {key: [*arrived.get(key, ()), *plan.swept[key]] for key in {*arrived, *plan.swept}})

    removed = erasure.run(home, fill, "erased elsewhere")
    with db.write():
        db.set_meta(_ARRIVED, None)
        db.set_meta(_ARRIVED_IN_FORMAT_1, None)
    return removed.warnings + [
        f"The memory {short(one.id)} was an edit of one that had been erased, so it is erased too."
        for one in removed.erased
    ]


def _edits_of_erased(db: Database) -> list[Memory]:
    """Versions that the eraser did not know of. A teammate's erasure reaches only shared ones."""
    found = {}
    for memory, erased in memories.successors_of_erased(db):
        is_shared = memory.privacy == SHARED
        saves, erasures = (
            [e.content() for e in ledger.about(db, subject) if e.type == kind and (e.visibility == SHARED) == is_shared]
            for subject, kind in ((memory.id, SAVED), (erased, ERASED))
        )
        # One that was shared after the erasure does not name the erased version to the team.
        if any(erased in str(save.get("memory")) for save in saves) and any(
            isinstance(kept := content.get("kept"), list) and memory.id not in kept for content in erasures
        ):
            found[memory.id] = memory
    return list(found.values())


def pass_on(home: Home, carried: Callable[[Stream, int], bool], *, personal: bool) -> None:
    """Erase again, in our own stream, whatever a target would hold without the erasure that we know of.

    That happens when the erasure came in a stream that may not go there.
    """
    db = home.db
    known = sync.erasures(db)
    covered = {subject for subject, stream, position in known if carried(stream, position)}
    for subject in {subject for subject, stream, _ in known if stream.visibility == SHARED} - covered:
        events = ledger.about(db, subject)
        if any(carried(event.stream, event.position) for event in events):
            state = projection.state_of(db, events)
            if state.erased and state.memory:
                with home.change("erased elsewhere") as change:
                    change.append(subject, state.memory.project, PRIVATE if personal else SHARED, ERASED, {})
