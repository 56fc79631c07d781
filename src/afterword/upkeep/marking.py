"""Pinning, rating and confirming a memory, none of which touches its text."""

from __future__ import annotations

from dataclasses import replace

from afterword.capture.fingerprints import hashes_for
from afterword.errors import BadInput
from afterword.home import Home
from afterword.projects import Project
from afterword.recall.heat import unretired
from afterword.records import Memory
from afterword.store import folding, memories, staleness, usage

RATINGS = ("helpful", "wrong")


def pin(home: Home, memory: Memory, pinned: bool) -> Memory:
    if memory.pinned != pinned:
        with home.change("pinned" if pinned else "unpinned") as change:
            change.add(memory, folding.CHANGED, fields={"pinned": pinned})
    return replace(memory, pinned=pinned)


def rate(home: Home, memory: Memory, rating: str) -> Memory:
    if rating not in RATINGS:
        raise BadInput(f"There is no rating {rating!r}. Use helpful or wrong.")
    with home.db.write():
        usage.note_rated(home.db, memory.id, rating == "helpful", home.now())
    return memory


def confirm(home: Home, place: Project, memory: Memory) -> Memory:
    """It is still true of its files as they are now. A file that is gone is watched no longer."""
    wanted = {"file_hashes": hashes_for(home, memory, place), "data": unretired(memory)}
    fields = {name: value for name, value in wanted.items() if value != getattr(memory, name)}
    with home.change("confirmed") as change:
        if fields:
            change.add(memory, folding.CHANGED, fields=fields)
        staleness.mark(home.db, {memory.id: False})
        usage.note_used(home.db, [memory.id], home.now())
    return memories.get(home.db, memory.id) or memory
