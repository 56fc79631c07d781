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

UserItem = Workflow | Trigger | Reminder | Rule


def item_text(item: UserItem) -> str:
    notes: list[str | None]
    if isinstance(item, Workflow):
        text, notes = f"{item.phrase} -> {one_line(item.steps, 200)}", []
    elif isinstance(item, Trigger):
        text = f"{item.word} -> {short(item.memory) if item.memory else 'the best memory for it'}"
        counted = f"{item.mentions} in the last 10 minutes" if isinstance(item, CountedTrigger) else None
        notes = [f"after {count(item.after, 'mention')}", counted, None if item.enabled else "off"]
    elif isinstance(item, Reminder):
        text = one_line(item.text, 200) or f"the memory {short(item.memory or '')}"
        counted = (
            ("retired" if item.retired else f"shown {count(item.fired, 'time')}")
            if isinstance(item, CountedReminder)
            else None
        )
        notes = [item.path and f"at {item.path}", " or ".join(item.words), item.at and f"at {item.at}", counted]
    else:
        text = f"{'keep only' if item.action == 'filter' else f'{item.action} {item.amount:g} for'} {item.condition}"
        notes = [
            item.path and f"at {item.path}",
            f"priority {item.priority}" if item.priority else None,
            None if item.enabled else "off",
        ]
    shown = ", ".join(filter(None, [*notes, None if item.project else "global"]))
    return f"[{short(item.id) or 'config'}] {text}" + (f" ({shown})" if shown else "")


def items_text(items: Sequence[UserItem]) -> str:
    return "\n".join(map(item_text, items)) or "None here yet."


def restored_text(checkpoints: list[Checkpoint], pinned: list[Memory]) -> str:
    parts = [*map(checkpoint_text, checkpoints)] or ["No checkpoint here yet."]
    return "\n\n".join([*parts, *(["\n".join(["Pinned:", *map(memory_line, pinned)])] if pinned else [])])
