"""A named topic note, put together from what one conversation says and did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from afterword import lookup
from afterword.errors import BadInput
from afterword.home import Home
from afterword.ingest import digests
from afterword.ingest.commits import message_in
from afterword.ingest.exchanges import Exchange, exchanges
from afterword.memory.save import save
from afterword.projects import Project
from afterword.records import COMMIT, Conversation, Memory, Saved, ToolCall, Turn, new_id, short
from afterword.store import archive
from afterword.text.breakage import broken, check_in
from afterword.text.entities import entities
from afterword.text.sizes import count, one_line
from afterword.times import day

_MOST_LINES = 8


def conversation_for(home: Home, project: Project, given: str | None) -> Conversation:
    """The one that is named, else the one that this process runs in, else the project's latest."""
    if given is not None:
        return lookup.conversation(home.db, given)
    session = home.conversation()
    if session and archive.is_muted(home.db, session):
        raise BadInput(
            "Capture is off for this conversation. Write the note with `afterword remember --kind note --key NAME`."
        )
    own = archive.conversations_starting_with(home.db, session) if session else []
    for one in (*own, *archive.attended(home.db, project.key, 1)):
        if not one.subagent:
            return one
    raise BadInput(
        "This project has no conversation to write from. Run `afterword ingest`, "
        "or write the note with `afterword remember --kind note --key NAME`."
    )


def write(home: Home, conversation: Conversation, name: str) -> Saved:
    parts = exchanges(entry for _, entry in archive.timeline(home.db, conversation.number))
    turns = [turn for part in parts for turn in filter(None, [part.prompt, *part.turns])]
    if not turns:
        raise BadInput(f"The conversation {short(conversation.id)} is empty. Name another with --conversation.")
    digest = digests.of(home.db, conversation)
    purpose = next((part.prompt for part in parts if part.prompt and part.request == digest.asked), turns[0])
    named = Counter(entity.name for turn in turns for entity in entities(turn.text))
    branch = f"branch {turns[-1].branch}" if turns[-1].branch else None
    sections = {
        "Environment": ", ".join(filter(None, [conversation.host, branch, day(conversation.updated)])),
        "Purpose": digest.asked,
        "Steps": _listed([*_steps(parts, purpose)]),
        "Errors and attempts": _listed(_attempts([call for part in parts for call in part.calls])),
        "Conclusion": digest.outcome,
        "Keywords": ", ".join(keyword for keyword, _ in named.most_common(8)),
    }
    body = "\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text)
    note = Memory(
        id=new_id(),
        kind="note",
        key=name,
        text=f"{name}\n\n{body}",
        created=home.now(),
        # Citing a turn lets erasing the conversation reach the note.
        source=replace(purpose.source, name="conversation", speaker=None, time=conversation.updated),
        project=conversation.project,
        confidence=0.8,
        protected=True,
    )
    return save(home, note)


def _listed(lines: list[str]) -> str:
    if len(lines) > _MOST_LINES:
        half = _MOST_LINES // 2
        lines = [*lines[:half], f"({len(lines) - 2 * half} more)", *lines[-half:]]
    return "\n".join(f"- {line}" for line in lines)


def _steps(parts: Sequence[Exchange], purpose: Turn) -> Iterator[str]:
    for part in parts:
        if part.is_task and part.prompt is not purpose:
            yield f"Asked: {one_line(part.request, 140)}"
        if part.changed:
            yield one_line(f"Changed {', '.join(dict.fromkeys(part.changed))}", 240)
        yield from (f"Committed: {message_in(turn.text).subject}" for turn in part.turns if turn.role == COMMIT)


def _attempts(calls: Sequence[ToolCall]) -> list[str]:
    """Only the names of errors are taken from a command's output, which is nobody's word."""
    failures: dict[str, list[list[str]]] = {}
    passed: dict[str, bool] = {}
    for call in (call for call in calls if not call.file):
        command = check_in(call.summary) or one_line(call.summary, 80)
        passed[command] = call.failed is False
        if call.failed and (errors := broken(call.summary, call.output)):
            failures.setdefault(command, []).append(
                [error.name for error in errors if error.name != f"{command} fails"]
            )
    lines = []
    for command, runs in failures.items():
        names = ", ".join(list(dict.fromkeys(name for run in runs for name in run))[:3])
        ending = "then passed" if passed[command] else "and was not seen to pass"
        lines.append(f"`{command}` failed {count(len(runs), 'time')}{f' ({names})' if names else ''}, {ending}.")
    return lines
