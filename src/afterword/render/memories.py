"""Memories, turns and hits as plain text, the same for people and for agents."""

from __future__ import annotations

from afterword.projects import name_of
from afterword.records import Hit, Memory, Saved, Source, Turn, marks, short
from afterword.text.sizes import one_line
from afterword.times import day


def origin(source: Source) -> str:
    conversation = f"{source.host} conversation {short(source.conversation)}" if source.conversation else None
    name = source.speaker or source.name
    return ", ".join(filter(None, [f"{name} (verified)" if source.verified else name, conversation, day(source.time)]))


def memory_line(memory: Memory, limit: int = 300) -> str:
    notes = [
        memory.kind,
        *(["pinned"] if memory.pinned else []),
        *([] if memory.project else ["global"]),
        *marks(memory),
    ]
    return f"[{short(memory.id)}] {one_line(memory.text, limit)} ({', '.join(notes)}, {day(memory.observed)})"


def hit_heading(hit: Hit, *, with_project: bool = False) -> str:
    notes = [hit.kind or "turn", origin(hit.source), *([name_of(hit.project)] if with_project else []), *marks(hit)]
    notes += [f"conflicts with {', '.join(map(short, hit.conflicts))}"] if hit.conflicts else []
    notes += ["overdue"] if hit.overdue else []
    notes += [f"{hit.folded} more like it"] if hit.folded else []
    return f"[{short(hit.id)}] {' · '.join(notes)}"


def turn_text(turn: Turn, limit: int | None = None) -> str:
    return f"[{short(turn.id)}] {origin(turn.source)}\n{one_line(turn.text, limit) if limit else turn.text}"


def saved_text(saved: Saved) -> str:
    lines = [
        {
            "created": "Saved as {}.",
            "duplicate": "Already known as {}.",
            "superseded": "Saved as {}, in place of the earlier version.",
        }[saved.outcome].format(short(saved.id))
    ]
    if saved.conflicts:
        lines.append(
            f"It conflicts with {', '.join(map(short, saved.conflicts))}. Use `resolve` on the one that is right."
        )
    if related := [other for other in saved.related if other not in saved.conflicts]:
        lines.append(f"Related: {', '.join(map(short, related))}.")
    return "\n".join(lines)
