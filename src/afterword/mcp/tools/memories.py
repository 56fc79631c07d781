"""The everyday tools. Erasing is not a tool: hosts allow this whole server at once, and only a person should erase."""

from __future__ import annotations

from typing import Annotated

from afterword.errors import BadInput
from afterword.mcp.declare import Caller, tool
from afterword.memory.visibility import visible_to
from afterword.records import Memory, short
from afterword.render.conversations import misses_text, transcript_text
from afterword.render.details import conflicts_text, details_text
from afterword.render.memories import hit_heading, memory_line, saved_text
from afterword.text.sizes import count
from afterword.times import minute

_TURNS_A_PAGE = 12


def _may_see(found: object) -> bool:
    return not isinstance(found, Memory) or visible_to(found, "agent")


@tool(everyday=True, read_only=True)
def recall(
    caller: Caller,
    query: Annotated[str, "A question in plain words, an error, a ticket or a commit. Optional with a filter."] = "",
    limit: int = 5,
    day: Annotated[str | None, "A date, today or yesterday."] = None,
    since: Annotated[str | None, "A date, or an age such as 7d."] = None,
    until: str | None = None,
    file: str | None = None,
    branch: str | None = None,
    all_projects: bool = False,
    history: Annotated[bool, "Include replaced memories."] = False,
) -> str:
    """Search saved memories and all past conversations by meaning. Call it when the user refers to earlier work ("last
    time", "how did we", "why do we"), before re-deciding or re-debugging something, and before guessing at a convention."""
    hits = caller.memory.recall(
        query,
        project=caller.project,
        limit=min(limit, 15),
        day=day,
        since=since,
        until=until,
        file=file,
        branch=branch,
        all_projects=all_projects,
        history=history,
    )
    hits = [hit for hit in hits if hit.type != "memory" or _may_see(caller.memory.show(hit.id, project=caller.project))]
    blocks = [f"{hit_heading(hit, with_project=all_projects)}\n{hit.text}" for hit in hits]
    if all(hit.weak for hit in hits):
        blocks.insert(0, misses_text(hits, caller.memory.status(project=caller.project)))
    return "\n\n".join(blocks)


@tool(everyday=True)
def remember(
    caller: Caller,
    text: Annotated[str, "One fact that stands alone, with its reason. No secrets."],
    cues: Annotated[
        list[str] | None,
        "Three short future requests or symptoms for which this matters, in other words than the text. "
        "For a note on CSV escaping: 'let admins download the list'.",
    ] = None,
    kind: Annotated[
        str, "fact, decision, preference, constraint, procedure, pitfall, correction or commitment."
    ] = "fact",
    files: Annotated[list[str] | None, "Files that it is about. It is shown when they are opened."] = None,
    tags: list[str] | None = None,
    supersedes: Annotated[str | None, "Id of the memory that this corrects."] = None,
    key: Annotated[str | None, "A name; saving under it again replaces the memory."] = None,
    claim: Annotated[str | None, "KEY=VALUE, to detect disagreement."] = None,
    deadline: Annotated[str | None, "For a commitment: +3d or YYYY-MM-DD."] = None,
    everywhere: Annotated[bool, "True if it holds in every project."] = False,
) -> str:
    """Save something for future conversations. Call it when the user says "remember", corrects you, states a lasting
    preference or rule, or decides something, and after a hard-won fix. Not for what the code or git history shows."""
    if claim and "=" not in claim:
        raise BadInput("A claim needs both a key and a value, as in db.engine=postgres.")
    saved = caller.memory.remember(
        text,
        project=caller.project,
        kind=kind,
        cues=cues or (),
        files=files or (),
        tags=tags or (),
        supersedes=supersedes,
        key=key,
        claim=claim.partition("=")[::2] if claim else None,
        deadline=deadline,
        everywhere=everywhere,
    )
    return saved_text(saved)


@tool(everyday=True, read_only=True)
def show(
    caller: Caller, id: str, page: Annotated[int | None, "To read its conversation through, from 1."] = None
) -> str:
    """Open an id in [brackets]: a memory with its source, a past turn in context, or a conversation's digest."""
    if page is None:
        if not _may_see(details := caller.memory.show(id, project=caller.project)):
            raise BadInput(f"The memory {id} is sensitive. Only the user can open it, with `afterword show`.")
        return details_text(details)
    found = caller.memory.transcript(id, limit=_TURNS_A_PAGE, offset=max(page - 1, 0) * _TURNS_A_PAGE)
    if not found.steps:
        raise BadInput(f"That conversation has {count(-(-found.conversation.turns // _TURNS_A_PAGE), 'page')}.")
    return transcript_text(found, f"More on page {max(page, 1) + 1}.", width=1200)


@tool(everyday=True, destructive=True)
def forget(caller: Caller, id: str) -> str:
    """Hide a memory that is wrong or no longer wanted. It can be undone. To correct one, use remember with supersedes."""
    removed = caller.memory.forget(id)
    return f"Forgot {short(removed.memories[0])}." if removed.memories else "It was forgotten already."


@tool(everyday=True, destructive=True)
def resolve(caller: Caller, id: str, keep_both: Annotated[bool, "They do not really disagree."] = False) -> str:
    """Settle a conflict once the user or the code shows which memory is right. That one replaces its rivals."""
    rivals = caller.memory.resolve(id, keep_both=keep_both)
    return f"{'Kept beside' if keep_both else 'Replaced'} {', '.join(map(short, rivals))}."


@tool(read_only=True)
def list_memories(
    caller: Caller, kind: str | None = None, tag: str | None = None, history: bool = False, limit: int = 30
) -> str:
    """List the project's memories, newest first."""
    found = caller.memory.memories(project=caller.project, kind=kind, tag=tag, history=history, limit=limit)
    return "\n".join(map(memory_line, filter(_may_see, found))) or "No memories."


@tool(read_only=True)
def conflicts(caller: Caller) -> str:
    """List memories that disagree."""
    return conflicts_text(caller.memory.conflicts(project=caller.project))


@tool(read_only=True)
def log(caller: Caller, limit: int = 20) -> str:
    """List recent changes to memory, with the reason for each automatic one."""
    entries = caller.memory.log(project=caller.project or ".", limit=limit)
    lines = (f"[{short(e.id)}] {minute(e.time)} {e.type} {e.summary} {e.reason or ''}".strip() for e in entries)
    return "\n".join(lines) or "Nothing has changed yet."


@tool(destructive=True)
def undo(caller: Caller, event: Annotated[str, "An id from log."]) -> str:
    """Reverse a change, or a whole automatic run."""
    return f"Undid {count(len(caller.memory.undo(event)), 'event')}."


@tool(read_only=True)
def status(caller: Caller) -> str:
    """Say how much is stored and whether search is complete."""
    found = caller.memory.status(project=caller.project)
    held = f"{count(found.project.memories, 'memory')} and {count(found.project.conversations, 'conversation')}"
    return f"{found.project.name}: {held}. Search uses {found.search}; {count(found.unembedded, 'passage')} to embed."
