"""Making a lesson a memory, and withdrawing one."""

from __future__ import annotations

from dataclasses import replace

from afterword.english.lessons.timeline import Lesson
from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.save import save
from afterword.records import Memory, new_id, short
from afterword.store import ledger, memories

BY_RULES = "model:rules"


def keep(home: Home, lesson: Lesson, source: str, run: str, supersedes: tuple[str, ...] = ()) -> str | None:
    """The new memory's id. None if it was known already, or cannot be stored."""
    storable, turn = home.storable(), lesson.turn
    if storable(lesson.text) != lesson.text:
        return None
    memory = Memory(
        id=new_id(),
        kind=lesson.kind,
        text=lesson.text,
        created=home.now(),
        source=replace(turn.source, name=source, quote=lesson.quote),
        project=None if lesson.everywhere else turn.project,
        cues=tuple(map(storable, lesson.cues)),
        files=lesson.files,
        confidence=lesson.confidence,
        claim=lesson.claim,
        supersedes=supersedes,
    )
    try:
        saved = save(home, memory, reason=f"distilled from turn {short(turn.id)}", run=run)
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
