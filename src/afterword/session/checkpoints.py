"""Checkpoints: where the work stands, for picking it up after a compaction or a break.

A written one is kept in the ledger. An automatic one is read from the archive when it is needed, so it is as fresh as the
last capture, costs no storage, and loses whatever is erased.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime

import msgspec

from afterword.home import Home
from afterword.records import Conversation, ToolCall, Turn
from afterword.store import archive, items
from afterword.text.shell import command_shape, error_lines, is_shell
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import terms

FAMILY = "checkpoint"
_RECENT_ENTRIES = 120
_DECISION = re.compile(
    r"\b(?:decided|we(?:'ll| will) (?:use|go with)|let's (?:use|go with)|going with|chose|opted|instead of)\b",
    re.IGNORECASE,
)
_NEXT = re.compile(
    r"^\W*(?:next\b|still to do|remaining|todo)|\b(?:next,? I|I(?:'ll| will) (?:now|next)|still needs?|next step)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    id: str = ""  # empty for an automatic one
    task: str
    next: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    notes: str = ""
    conversation: str | None = None  # None: it belongs to the project
    time: datetime | None = None


def written(home: Home, project: str) -> list[Checkpoint]:
    """Newest first."""

    def read() -> list[Checkpoint]:
        found = items.listed(home.db, FAMILY, project, 200)
        return [msgspec.convert(item.data | {"id": item.id, "time": item.updated}, Checkpoint) for item in found]

    return home.until_changed((FAMILY, project), read)


def of_conversation(home: Home, project: str, conversation: str) -> list[Checkpoint]:
    """Its own written one, else the project's, and then its automatic one. Never another conversation's."""
    kept = written(home, project)
    chosen = next((one for owner in (conversation, None) for one in kept if one.conversation == owner), None)
    own = [
        found for found in archive.conversations_starting_with(home.db, conversation, whole=True) if not found.subagent
    ]
    return [one for one in (chosen, automatic(home, own[0]) if own else None) if one]


def of_project(home: Home, project: str) -> list[Checkpoint]:
    """For someone in no conversation: the newest written one, and the last conversation's if that went on later."""
    kept, last = written(home, project)[:1], last_conversation(home, project, "")
    since = (
        automatic(home, last)
        if last and not (kept and kept[0].time and last.updated and kept[0].time > last.updated)
        else None
    )
    return [*kept, *([since] if since else [])]


def last_conversation(home: Home, project: str, other_than: str) -> Conversation | None:
    recent = archive.conversations(home.db, project, 12)
    return next((found for found in recent if not found.subagent and found.id != other_than), None)


def requests_of(home: Home, conversation: Conversation) -> list[str]:
    """What the person asked for, newest first, without "yes" and "go on"."""
    asked = archive.requests(home.db, conversation.number, 12)
    return [text for text in asked if len(terms(text)) >= 3] or asked


def automatic(home: Home, conversation: Conversation) -> Checkpoint | None:
    asked = requests_of(home, conversation)
    if not asked:
        return None
    recent = [entry for _, entry in archive.timeline(home.db, conversation.number, -_RECENT_ENTRIES)]
    calls = [entry for entry in reversed(recent) if isinstance(entry, ToolCall)]
    turns = [entry for entry in reversed(recent) if isinstance(entry, Turn)]
    last_word = next((turn.text for turn in turns if turn.role != "user"), "")
    said = [
        line
        for turn in turns[:30]
        for line in sentences(turn.text[:4000])
        if len(line) < 400 and not line.endswith("?")
    ]
    opening = archive.title_and_files(home.db, conversation.number)[0]
    earlier = [
        text
        for text in dict.fromkeys(one_line(text, 160) for text in (opening, *reversed(asked[1:3])))
        if text != one_line(asked[0], 160)
    ]
    notes = [f"Earlier: {' / '.join(earlier)}"] if earlier else []
    return Checkpoint(
        task=one_line(asked[0], 400),
        next=_few([line for line in sentences(last_word[-3000:]) if _NEXT.search(line)], 3),
        decisions=_few([line for line in said if _DECISION.search(line)], 4),
        files=_few([call.file for call in sorted(calls, key=lambda call: not call.changes_file) if call.file], 8),
        errors=_few(_open_errors(calls), 3),
        notes="\n".join(notes + ([f"Last said: {one_line(last_word, 300)}"] if last_word else [])),
        conversation=conversation.id,
        time=conversation.updated,
    )


def _few(texts: list[str], count: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(text, 200) for text in texts))[:count]


def _open_errors(newest_first: list[ToolCall]) -> list[str]:
    last_runs = {command_shape(call.summary): call for call in reversed(newest_first[:25]) if is_shell(call.name)}
    failed = [call for call in reversed(last_runs.values()) if call.failed]
    return [f"`{one_line(call.summary, 70)}`: {' '.join(error_lines(call.output, 1))}" for call in failed]


def checkpoint_text(checkpoint: Checkpoint, width: int | None = None) -> str:
    """`width` shortens each part, for a budget."""
    when = f", {checkpoint.time:%Y-%m-%d %H:%M} UTC" if checkpoint.time else ""
    parts = {
        "Task": checkpoint.task,
        "Next": "; ".join(checkpoint.next),
        "Decisions": "; ".join(checkpoint.decisions),
        "Files": ", ".join(checkpoint.files),
        "Open errors": "; ".join(checkpoint.errors),
        "Open questions": "; ".join(checkpoint.questions),
        "Notes": checkpoint.notes,
    }
    lines = [f"{name}: {one_line(text, width) if width else text}" for name, text in parts.items() if text]
    return "\n".join([f"{'Checkpoint' if checkpoint.id else 'Automatic checkpoint'}{when}", *lines])
