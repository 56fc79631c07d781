"""Checkpoints: where the work stands, for picking it up after a compaction or a break.

A written one is kept in the ledger. An automatic one is read from the archive when it is needed, so it is as fresh as the
last capture, costs no storage, and loses whatever is erased.
"""

from __future__ import annotations

from afterword.home import Home
from afterword.items import Checkpoint
from afterword.projects import checkout_of
from afterword.records import Conversation, ToolCall
from afterword.session import handover
from afterword.store import archive, items
from afterword.text.shell import command_shape, error_lines, is_shell
from afterword.text.sizes import one_line
from afterword.times import minute

_RECENT_ENTRIES = 120


def written(home: Home, project: str) -> list[Checkpoint]:
    """Newest first."""
    return home.until_changed((Checkpoint, project), lambda: items.of_kind(home.db, Checkpoint, project, 200))


def of_conversation(home: Home, project: str, conversation: str) -> list[Checkpoint]:
    """Its own written one, else the project's, and then its automatic one. Never another conversation's."""
    kept = written(home, project)
    chosen = next((one for owner in (conversation, None) for one in kept if one.conversation == owner), None)
    own = archive.main_thread(home.db, conversation)
    return [one for one in (chosen, automatic(home, own) if own else None) if one]


def of_project(home: Home, project: str, folder: str) -> list[Checkpoint]:
    """For someone in no conversation: the newest written one, and that of the last conversation here if it went on later."""
    kept, found = written(home, project)[:1], handover.last_here(home.db, project, checkout_of(folder), "")
    last = found[0] if found else next(iter(archive.attended(home.db, project, 1)), None)
    is_later = last and not (kept and kept[0].time and last.updated and kept[0].time > last.updated)
    since = automatic(home, last) if last and is_later else None
    return [*kept, *([since] if since else [])]


def automatic(home: Home, conversation: Conversation) -> Checkpoint | None:
    from afterword.ingest import digests

    digest = digests.of(home.db, conversation)
    if not digest.task:
        return None
    recent = archive.timeline(home.db, conversation.number, -_RECENT_ENTRIES)
    calls = [entry for _, entry in reversed(recent) if isinstance(entry, ToolCall)]
    settled = [point for point in digest.points if point.kind in ("decision", "reversal") and not point.taken_back]
    notes = [f"It began with: {one_line(digest.asked, 200)}"] if digest.asked != digest.task else []
    return Checkpoint(
        task=digest.task,
        next=_few([still for still in digest.open if digest.task[:100] not in still], 3),
        decisions=_few([point.text for point in reversed(settled)], 4),
        files=_few([call.file for call in sorted(calls, key=lambda call: not call.changes_file) if call.file], 8),
        errors=_few(_open_errors(calls), 3),
        notes="\n".join(notes + ([f"So far: {digest.outcome}"] if digest.outcome else [])),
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
    when = f", {minute(checkpoint.time)}" if checkpoint.time else ""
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
