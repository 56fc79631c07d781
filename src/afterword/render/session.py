"""Workflows, triggers, reminders, rules and restored checkpoints as plain text."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.items import Checkpoint, Reminder, Rule, Trigger, Workflow
from afterword.records import Memory, short
from afterword.render.memories import memory_line
from afterword.session.checkpoints import checkpoint_text
from afterword.session.reminders import CountedReminder
from afterword.session.triggers import CountedTrigger
from afterword.text.sizes import count, one_line

Habit = Workflow | Trigger | Reminder | Rule


def habit_text(habit: Habit) -> str:
    notes: list[str | None]
    if isinstance(habit, Workflow):
        text, notes = f"{habit.phrase} -> {one_line(habit.steps, 200)}", []
    elif isinstance(habit, Trigger):
        text = f"{habit.word} -> {short(habit.memory) if habit.memory else 'the best memory for it'}"
        counted = f"{habit.mentions} in the last 10 minutes" if isinstance(habit, CountedTrigger) else None
        notes = [f"after {count(habit.after, 'mention')}", counted, None if habit.enabled else "off"]
    elif isinstance(habit, Reminder):
        text = one_line(habit.text, 200) or f"the memory {short(habit.memory or '')}"
        counted = (
            ("retired" if habit.retired else f"shown {count(habit.fired, 'time')}")
            if isinstance(habit, CountedReminder)
            else None
        )
        notes = [habit.path and f"at {habit.path}", " or ".join(habit.words), habit.at and f"at {habit.at}", counted]
    else:
        text = (
            f"{'keep only' if habit.action == 'filter' else f'{habit.action} {habit.amount:g} for'} {habit.condition}"
        )
        notes = [
            habit.path and f"at {habit.path}",
            f"priority {habit.priority}" if habit.priority else None,
            None if habit.enabled else "off",
        ]
    shown = ", ".join(filter(None, [*notes, None if habit.project else "global"]))
    return f"[{short(habit.id) or 'config'}] {text}" + (f" ({shown})" if shown else "")


def habits_text(habits: Sequence[Habit]) -> str:
    return "\n".join(map(habit_text, habits)) or "None here yet."


def restored_text(checkpoints: list[Checkpoint], pinned: list[Memory]) -> str:
    parts = [*map(checkpoint_text, checkpoints)] or ["No checkpoint here yet."]
    return "\n\n".join([*parts, *(["\n".join(["Pinned:", *map(memory_line, pinned)])] if pinned else [])])
