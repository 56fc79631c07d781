"""Retiring the memories that a person takes back, in any later conversation."""

from __future__ import annotations

from afterword.english.rules import Retraction
from afterword.home import Home
from afterword.records import Memory, Turn, short
from afterword.store import fold, memories
from afterword.store.memories import Scope
from afterword.text.terms import terms

_NOT_TAKEN_BACK = ("episode", "prediction", "outcome", "commitment", "pitfall", "note")
_MOST_MEANT = 3


def meant_by(home: Home, turn: Turn, retraction: Retraction) -> list[Memory]:
    """The earlier memories that hold most of what it names. If many do, it is unclear, and none is meant."""
    about = set(terms(retraction.about))
    held = [
        (len(about & own), len(own), memory)
        for memory in memories.listed(home.db, Scope(project=turn.project, without_kinds=_NOT_TAKEN_BACK), 2000)
        if _may_be_retired(memory, turn) and (own := set(terms(" ".join([memory.text[:600], *memory.cues]))))
    ]
    if not about:
        # "Forget what I said" means the last thing said.
        own_talk = [memory for _, _, memory in held if memory.source.conversation == turn.source.conversation]
        return own_talk[:1] if retraction.is_explicit else []
    needed = (
        len(about) / 2
        if retraction.is_explicit
        else max(0.6 * len(about), 1 if retraction.instead else min(2, len(about)))
    )
    best = max((shared for shared, _, _ in held), default=0)
    # "The test no longer fails" shares words with many a long note, and is about none.
    meant = [
        memory
        for shared, size, memory in held
        if shared == best >= needed and (retraction.is_explicit or retraction.instead or 4 * shared >= size)
    ]
    return meant if len(meant) <= _MOST_MEANT else []


def retire(home: Home, turn: Turn, old: list[Memory], successor: str | None, run: str) -> None:
    with home.change(f"taken back in turn {short(turn.id)}", run) as change:
        for memory in memories.get_many(home.db, (one.id for one in old)).values():
            if memory.status == "active" and memory.id != successor:
                if successor:
                    change.add(memory, fold.SUPERSEDED, by=successor)
                else:
                    change.add(memory, fold.FORGOTTEN)


def _may_be_retired(memory: Memory, turn: Turn) -> bool:
    said = [memory.observed, *(source.time for source in memory.repeats if source.time)]
    is_earlier = turn.source.time is None or max(said) <= turn.source.time
    is_ours = not memory.author and not memory.source.verified and memory.source.name != "model:seed"
    return is_earlier and is_ours and memory.source.turn != turn.source.turn
