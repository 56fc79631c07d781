"""Making a lesson a memory, and withdrawing one."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.save import save
from afterword.records import Claim, Memory, Source, Turn, new_id, short
from afterword.store import ledger, memories

BY_RULES = "model:rules"


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """What was found in a conversation, before it is a memory."""

    kind: str
    text: str
    turn: Turn
    quote: str
    confidence: float = 0.5
    cues: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    claim: Claim | None = None
    everywhere: bool = False


def as_memory(home: Home, lesson: Lesson, source: str) -> Memory:
    storable = home.storable()
    return Memory(
        id=new_id(),
        kind=lesson.kind,
        text=lesson.text,
        created=home.now(),
        source=replace(lesson.turn.source, name=source, quote=storable(lesson.quote)),
        project=None if lesson.everywhere else lesson.turn.project,
        cues=tuple(filter(None, map(storable, lesson.cues))),
        files=lesson.files,
        confidence=lesson.confidence,
        claim=lesson.claim,
    )


def keep(
    home: Home,
    lesson: Lesson,
    source: str,
    run: str,
    supersedes: tuple[str, ...] = (),
    *,
    overrules: bool = False,
    apart: Collection[str] = (),
    repeats: tuple[Source, ...] = (),
) -> str | None:
    """The new memory's id. None if it was known already, or cannot be stored."""
    if home.storable()(lesson.text) != lesson.text:
        return None
    memory = replace(as_memory(home, lesson, source), supersedes=supersedes, repeats=repeats)
    try:
        saved = save(
            home,
            memory,
            reason=f"distilled from turn {short(lesson.turn.id)}",
            run=run,
            overrules=overrules,
            apart=apart,
        )
    except BadInput:
        return None
    return None if saved.outcome == "duplicate" else saved.id


def is_untouched(memory: Memory) -> bool:
    """Only the rules stand behind it: nobody has repeated, pinned or replaced it."""
    return memory.source.name == BY_RULES and memory.status == "active" and not (memory.repeats or memory.pinned)


def withdraw(home: Home, identifier: str, run: str) -> None:
    """Undo the memory's save, which also restores whatever it had replaced."""
    with home.change("taken back later in its conversation", run) as change:
        memory = memories.get(home.db, identifier)
        if memory and is_untouched(memory):
            for event in reversed(ledger.written_with(home.db, ledger.about(home.db, identifier)[0].id)):
                change.append(event.subject, event.project, event.visibility, ledger.UNDO, {"event": event.id})
