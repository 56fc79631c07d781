"""Making an erasure that arrives as thorough as one made here, and passing it on.

A teammate's tombstones are never used, because they could stand for any wording. Their erasure removes the text that
this store held for that memory, and leaves the user's private memories alone.
"""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from afterword.erase import copies, erasure
from afterword.erase.plan import Plan
from afterword.home import Home
from afterword.records import Memory
from afterword.store import ledger, memories, origins, projection, sync, tombstones
from afterword.store.database import Database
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
    notes, edits = [], _edits_of_erased(db)
    if not arrived and not edits:
        return []

    def fill(plan: Plan) -> None:
        for memory in edits:
            plan.erased[memory.id] = "an edit of an erased memory"
            plan.tombstones[memory.id] = tombstones_for(memory.text)[:1]
            plan.swept[memory.project or ""] += plan.tombstones[memory.id]
        copies.hunt_marks(plan, {key: [*arrived.get(key, ()), *plan.swept[key]] for key in {*arrived, *plan.swept}})

    notes += erasure.run(home, fill, "erased elsewhere").warnings
    with db.write():
        db.set_meta(_ARRIVED, None)
        db.set_meta(_ARRIVED_IN_FORMAT_1, None)
    notes += [
        f"The memory {memory.id[:8]} was an edit of one that had been erased, so it is erased too." for memory in edits
    ]
    return notes + (finish(home) if edits else [])


def _edits_of_erased(db: Database) -> list[Memory]:
    """Versions that the eraser did not know of. A teammate's erasure reaches only shared ones."""
    found = {}
    for memory, erased in memories.successors_of_erased(db):
        erasures = [event for event in ledger.about(db, erased) if event.type == ERASED]
        fitting = (event for event in erasures if (event.visibility == SHARED) == (memory.privacy == SHARED))
        if any(isinstance(kept := event.content().get("kept"), list) and memory.id not in kept for event in fitting):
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
