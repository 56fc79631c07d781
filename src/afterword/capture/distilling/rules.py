"""Distilling with no model."""

from __future__ import annotations

from afterword.capture.distilling import fixes, stated
from afterword.capture.distilling.lessons import Lesson, Timeline, said_by
from afterword.records import Turn


def lessons(timeline: Timeline) -> list[Lesson]:
    """In the order that they came up. People talking among themselves instruct no agent, and give nothing."""
    turns = {entry.id: at for at, entry in enumerate(timeline) if isinstance(entry, Turn)}
    speakers = {entry.source.speaker for entry in timeline if isinstance(entry, Turn) and entry.role == "user"}
    if len(speakers - {None}) > 1 and not any(said_by(entry, "assistant") for entry in timeline):
        return []
    return sorted([*stated.lessons(timeline), *fixes.lessons(timeline)], key=lambda lesson: turns[lesson.turn.id])
