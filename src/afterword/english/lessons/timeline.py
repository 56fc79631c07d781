"""What distilling finds, before it is a memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from afterword.records import Claim, ToolCall, Turn

Timeline = Sequence[Turn | ToolCall]
LONGEST_LESSON = 480
BRIEF = 400  # characters: a longer turn of an agent's is a report on its work
_RECENT = 20  # entries


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    kind: str
    text: str
    turn: Turn
    quote: str
    label: str = ""  # tells it from the other lessons of its turn, and stays the same as the conversation grows
    confidence: float = 0.5
    cues: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    claim: Claim | None = None
    everywhere: bool = False


def said_by(entry: Turn | ToolCall, role: str) -> str:
    """The entry's text if it is a turn of that role, else nothing."""
    return entry.text if isinstance(entry, Turn) and entry.role == role else ""


def opening_of(turn: Turn) -> str:
    """Enough of it to quote."""
    return turn.text[:300].strip()


def is_edit(entry: Turn | ToolCall) -> bool:
    return isinstance(entry, ToolCall) and entry.changes_file


def calls_in(timeline: Timeline) -> list[ToolCall]:
    return [entry for entry in timeline if isinstance(entry, ToolCall)]


def is_brisk(before: Timeline) -> bool:
    """The agent has been answering in a few words. After a report or a plan, people speak of its details."""
    recent = before[-_RECENT:]
    answered = any(not said_by(entry, "user") for entry in recent[-1:])
    return answered and all(len(entry.text) <= BRIEF for entry in recent if isinstance(entry, Turn))
