"""Offering a memory to the team, and taking a teammate's as one's own."""

from __future__ import annotations

from afterword import lookup
from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.details import earlier_versions
from afterword.memory.visibility import visible_to
from afterword.records import Memory, short
from afterword.store import fold, ledger, projection


def share(home: Home, given: str) -> Memory:
    db = home.db
    with home.change() as change:
        memory = lookup.active_memory(db, given)
        if not visible_to(memory, "team"):
            raise BadInput(f"The memory {short(memory.id)} is sensitive, so it never leaves. Save a version that may.")
        if memory.privacy != ledger.SHARED:
            change.share(memory)
            # While it was private, it replaced these for this user alone.
            for old in earlier_versions(db, memory):
                if old.privacy == ledger.SHARED and not _superseded_for_the_team(home, old):
                    change.add(old, fold.SUPERSEDED, by=memory.id)
        return lookup.memory(db, memory.id)


def accept(home: Home, given: str) -> Memory:
    db = home.db
    if home.agent:
        raise BadInput("Only a person may accept a teammate's memory. Run this from your own terminal.")
    with home.change() as change:
        memory = lookup.active_memory(db, given)
        if memory.author:
            events = projection.state_of(db, ledger.about(db, memory.id)).events
            change.add(memory, fold.ACCEPTED, event=next(e.id for e in events if e.type == fold.SAVED))
        return lookup.memory(db, memory.id)


def _superseded_for_the_team(home: Home, memory: Memory) -> bool:
    events = ledger.about(home.db, memory.id)
    cancelled = ledger.undone(events)
    return any(e.type == fold.SUPERSEDED and e.visibility == ledger.SHARED and e.id not in cancelled for e in events)
