"""Making an erasure that arrives as thorough as one made here, and passing it on.

A teammate's tombstones are never used, because they could stand for any wording. Their erasure removes the text that
this store held for that memory, and leaves the user's private memories alone.
"""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from afterword.erase.erasure import finish_erasure
from afterword.home import Home
from afterword.records import Memory
from afterword.store import ledger, memories, projection, replica, sync, tombstones
from afterword.store.database import Database
from afterword.store.ledger import ERASED, PRIVATE, SHARED, Event, Stream
from afterword.store.scrub import rewrite_json
from afterword.text.erased import Scrubber, Tombstone, tombstones_for

_UNFINISHED = "erasures_unfinished"


class _Unfinished(msgspec.Struct):
    """Kept in the store, so that a sync that is killed leaves the clearing to the next."""

    own: list[Tombstone] = []
    teammates: list[Tombstone] = []


def notice(db: Database, events: list[Event], before: dict[str, Memory], *, own: bool) -> None:
    """Call in the transaction that applied the events. `before` has their memories as they were."""
    erased = ledger.erased_subjects(db) & {event.subject for event in events}
    after = memories.get_many(db, erased)
    lost = [before[key] for key, now in after.items() if now.status == "erased" and key in before and before[key].text]
    erasures = [event for event in events if event.type == ERASED] if own else []
    # Text that arrived for what was erased already has been in the write-ahead log.
    passed_through = any(e.payload and e.type != ERASED and e.subject in erased for e in events)
    if not (lost or erasures or passed_through):
        return
    unfinished = msgspec.convert(db.meta(_UNFINISHED, {}), _Unfinished)
    marks = [mark for memory in lost for mark in tombstones_for(memory.text)]
    tombstones.add(db, marks)
    unfinished.teammates += marks
    for erasure in erasures:
        unfinished.own += _tombstones_of(erasure)
    db.set_meta(_UNFINISHED, unfinished)


def finish(home: Home) -> None:
    db = home.db
    if (kept := db.meta(_UNFINISHED)) is None:
        return
    unfinished, own = msgspec.convert(kept, _Unfinished), replica.own(db)
    scrub = Scrubber(unfinished.own)

    def is_ours_to_rewrite(subject: str) -> bool:
        # Each store rewrites only what it wrote, or every replica would make its own copy without the text.
        events = projection.state_of(db, ledger.about(db, subject)).events
        if not events or events[0].replica not in own:
            return False
        memory = memories.get(db, subject)
        quotes_own = any(rewrite_json(content := event.content(), scrub) != content for event in events)
        return quotes_own or (memory is not None and memory.privacy == SHARED)

    finish_erasure(home, Scrubber([*unfinished.own, *unfinished.teammates]), among=is_ours_to_rewrite)
    with db.write():
        db.set_meta(_UNFINISHED, None)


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


def _tombstones_of(erasure: Event) -> list[Tombstone]:
    try:
        return msgspec.convert(erasure.content().get("tombstones"), list[Tombstone])
    except msgspec.ValidationError:
        return []
