"""Conversations as plain text, the same for people and for agents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from afterword.api.conversations import ConversationSummary, Transcript
from afterword.ingest.details import ConversationDetails
from afterword.projects import name_of
from afterword.records import Hit, short
from afterword.text.sizes import count, one_line
from afterword.times import day, minute

if TYPE_CHECKING:
    from afterword.health.status import Status
    from afterword.ingest.blame import Blamed

_MOST_FILES = 15


def conversations_text(
    found: Sequence[ConversationSummary], *, with_project: bool = False, outcomes: bool = False
) -> str:
    # Codex's ids begin with the time, so two of one minute begin alike.
    starts, lines = Counter(short(one.id) for one in found), []
    for one in found:
        notes = [name_of(one.project)] * with_project + [one.branch, one.host, count(one.turns, "turn")]
        name, when = (
            short(one.id) if starts[short(one.id)] == 1 else one.id[:18],
            minute(one.updated) if one.updated else "undated",
        )
        lines.append(f"[{name}] {when}  {one.title} ({', '.join(filter(None, notes))})")
        lines += [f"  {one_line(one.outcome, 240)}"] if outcomes and one.outcome else []
    return "\n".join(lines) or "No conversations."


def import_text(status: Status) -> str:
    """Said beside an empty answer, which would otherwise read as final."""
    left = status.jobs.get("backfill", 0)
    return f"The import is still running, with {count(left, 'transcript')} to go. Try again shortly." if left else ""


def misses_text(hits: Sequence[Hit], status: Status) -> str:
    """For a search of which no hit fits."""
    return f"{import_text(status)} {'Nothing fits well. The closest:' if hits else 'Nothing found.'}".strip()


def conversation_text(found: ConversationDetails) -> str:
    times = dict.fromkeys(minute(time) for time in (found.started, found.updated) if time)
    more = f" and {len(found.files) - _MOST_FILES} more" if len(found.files) > _MOST_FILES else ""
    facts = {
        "id": found.id,
        "when": " to ".join(times),
        "where": ", ".join(
            filter(None, [name_of(found.project), found.branch, found.source.host, count(found.turns, "turn")])
        ),
        "files": ", ".join(found.files[:_MOST_FILES]) + more,
        "commits": "\n         ".join(f"{one.hash} {one.subject}".strip() for one in found.committed),
        "refers": ", ".join([*found.tickets, *found.pull_requests]),
        "since": found.fate,
        "resume": found.command,
    }
    points = [
        f"- {'Taken back' if point.taken_back else point.kind.capitalize()}: {point.text} [{short(point.turn)}]"
        for point in found.points
    ]
    sections = {
        "Asked: ": found.asked,
        "Outcome: ": found.outcome,
        "Open:\n": "\n".join(f"- {still}" for still in found.open),
        "On the way:\n": "\n".join(points),
    }
    table = "\n".join(f"{name:<9}{value}" for name, value in facts.items() if value)
    return "\n\n".join([found.title or "(erased)", *(name + text for name, text in sections.items() if text), table])


def transcript_text(found: Transcript, onward: str, width: int | None = None) -> str:
    """`onward` says how to get the next page, and `width` shortens each turn."""
    last, total = found.offset + len(found.steps), found.conversation.turns
    blocks = [f"{found.conversation.title} (turns {found.offset + 1} to {last} of {total})"]
    for step in found.steps:
        turn = step.turn
        when = f", {minute(turn.source.time)}" if turn.source.time else ""
        text = turn.text if width is None or len(turn.text) <= width else f"{turn.text[:width]} […]"
        calls = [
            f"  > {c.name} {one_line(c.file or c.summary, 100)}{' (failed)' if c.failed else ''}" for c in step.calls
        ]
        calls = calls if len(calls) <= 6 else [*calls[:5], f"  > and {count(len(calls) - 5, 'more call')}"]
        heading = f"[{short(turn.id)}] {turn.source.speaker or turn.role}{when}{', rewound' if turn.rewound else ''}"
        blocks.append("\n".join([heading, text, *calls]))
    return "\n\n".join(blocks + [onward] * (last < total))


def blamed_text(found: Sequence[Blamed]) -> str:
    blocks = [
        f"[{short(one.conversation)}] {day(one.time)}  {one.title}\n  It {one.reason}"
        + (f" ({one.commit[:10]})." if one.commit else ".")
        + (f"\n  {one.explanation}" if one.explanation else "")
        for one in found
    ]
    return "\n\n".join(blocks) or "No archived conversation is behind it."
