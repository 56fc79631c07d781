"""Keeping one memory for something that comes back, with each conversation in which it did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from afterword.errors import BadInput
from afterword.home import Home
from afterword.learn.keep import BY_RULES
from afterword.memory.save import save
from afterword.records import Memory, Source
from afterword.store import distilled, fold, memories, recurring
from afterword.store.memories import Scope
from afterword.text.sizes import count


class Occurrence(NamedTuple):
    conversation: int
    position: int
    label: int
    source: Callable[[], Source | None]


def keep_recurring(
    home: Home, occurrences: Sequence[Occurrence], make: Callable[[], Memory | None], run: str
) -> str | None:
    """The memory's id, if it is new. What has been forgotten or replaced is not learned again."""
    db = home.db
    noted = {one: recurring.memory_at(db, one.conversation, one.position, one.label) for one in occurrences}
    fresh = [one for one, memory in noted.items() if memory is None]
    known, created = next(filter(None, noted.values()), None), None
    if not fresh:
        return None
    if known is None:
        memory = make()
        if memory is None or home.storable()(memory.text) != memory.text:
            return None
        reason = f"it came up in {count(len({one.conversation for one in occurrences}), 'conversation')}"
        # Two of them share their frame and differ in the rest, which would read as a contradiction.
        alike = {one.id for one in memories.listed(db, Scope(project=memory.project, kinds=(memory.kind,)))}
        try:
            saved = save(home, memory, reason=reason, run=run, apart=alike)
        except BadInput:
            return None
        known, created = saved.id, None if saved.outcome == "duplicate" else saved.id
    with home.change("it came up again", run) as change:
        kept = memories.get(db, known)
        cited = {source.conversation for source in (kept.source, *kept.repeats)} if kept else set()
        for one in fresh:
            distilled.note_lesson(db, one.conversation, (one.position, one.label), known)
            if kept and kept.status == "active" and (source := one.source()) and source.conversation not in cited:
                cited.add(source.conversation)
                change.add(kept, fold.REPEATED, source=replace(source, name=BY_RULES))
    return created
