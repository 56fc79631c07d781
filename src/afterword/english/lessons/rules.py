"""Distilling with no model."""

from __future__ import annotations

from afterword.english.lessons import fixes, stated
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import Lesson, Timeline
from afterword.records import ToolCall, Turn

_AGENT_NAME = pattern(words("assistant, agent, ai, bot, claude, codex, copilot, gemini, (?:chat)?gpt"))


def lessons(timeline: Timeline) -> list[Lesson]:
    """In the order that they came up. People talking among themselves instruct no agent, and give nothing."""
    turns = {entry.id: at for at, entry in enumerate(timeline) if isinstance(entry, Turn)}
    speakers = {entry.source.speaker for entry in timeline if isinstance(entry, Turn)}
    if len(speakers - {None}) > 1 and not any(map(_is_by_agent, timeline)):
        return []
    return sorted([*stated.lessons(timeline), *fixes.lessons(timeline)], key=lambda lesson: turns[lesson.turn.id])


def _is_by_agent(entry: Turn | ToolCall) -> bool:
    """An export of two people's chat often gives one of them the assistant's role."""
    if isinstance(entry, ToolCall):
        return True
    return entry.role == "assistant" and bool(not entry.source.speaker or _AGENT_NAME.search(entry.source.speaker))
