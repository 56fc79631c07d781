"""Tools for checkpoints, commitments, warnings, workflows, triggers, reminders, rules and guards."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from afterword.errors import BadInput
from afterword.mcp.declare import Caller, tool
from afterword.memory.visibility import visible_to
from afterword.records import short
from afterword.render.guards import added_text, guards_text
from afterword.render.session import UserItem, item_text, items_text, restored_text
from afterword.session.commitments import commitments_text
from afterword.session.failures import trouble_text
from afterword.session.why import why_text

Action = Annotated[str, "add, list or remove."]


@tool(everyday=True)
def checkpoint(
    caller: Caller,
    task: str,
    next: list[str] | None = None,
    decisions: list[str] | None = None,
    files: list[str] | None = None,
    errors: list[str] | None = None,
) -> str:
    """Write down where long work stands. It is handed back after the context is compacted or the conversation resumed."""
    written = caller.memory.checkpoint(
        task, project=caller.project, next=next or (), decisions=decisions or (), files=files or (), errors=errors or ()
    )
    return f"Checkpoint {short(written.id)} saved."


@tool(read_only=True)
def restore(caller: Caller) -> str:
    """Read the checkpoint and the pinned memories."""
    found = caller.memory.restore(project=caller.project)
    return restored_text(found.checkpoints, [memory for memory in found.pinned if visible_to(memory, "agent")])


@tool(read_only=True)
def commitments(caller: Caller, within: Annotated[str | None, "Such as 168h."] = None) -> str:
    """List open commitments, overdue ones first."""
    return commitments_text(caller.memory.commitments(project=caller.project, within=within))


@tool()
def fulfil(caller: Caller, id: str) -> str:
    """Mark a commitment as kept."""
    return f"Fulfilled {short(caller.memory.fulfil(id))}."


@tool(read_only=True)
def warn(caller: Caller) -> str:
    """List the commands and approaches that keep failing here."""
    return "\n".join(map(trouble_text, caller.memory.warnings(project=caller.project))) or "Nothing keeps failing."


@tool()
def tried(caller: Caller, approach: str, worked: bool, error: str = "") -> str:
    """Count a success or failure of an approach, so that one which keeps failing earns a warning."""
    caller.memory.tried(approach, worked=worked, error=error, project=caller.project)
    return "Counted."


@tool(read_only=True)
def why(caller: Caller, limit: int = 20) -> str:
    """Say what memory injected recently, why, and at how many tokens."""
    return why_text(caller.memory.why(project=caller.project, limit=limit))


@tool()
def switch(caller: Caller, what: Annotated[str, "capture or inject."], on: bool) -> str:
    """Turn capture or injection on or off for this project, when the user asks."""
    caller.memory.switch(what, on=on, project=caller.project or ".")
    return f"Turned {what} {'on' if on else 'off'} for this project."


def _act(caller: Caller, family: str, action: str, which: str, add: Callable[[], UserItem]) -> str:
    if action == "list":
        return items_text(getattr(caller.memory, f"{family}s")(project=caller.project))
    if action == "remove":
        return f"Removed {item_text(getattr(caller.memory, f'remove_{family}')(which, project=caller.project))}"
    if action != "add":
        raise BadInput(f"There is no action {action!r}. Use add, list or remove.")
    return f"Saved {item_text(add())}"


@tool(destructive=True)
def workflow(caller: Caller, action: Action, phrase: str = "", steps: str = "") -> str:
    """Manage phrases that hand the agent the user's steps. Add one only when the user asks."""
    return _act(
        caller, "workflow", action, phrase, lambda: caller.memory.add_workflow(phrase, steps, project=caller.project)
    )


@tool(destructive=True)
def trigger(caller: Caller, action: Action, word: str = "", memory: str | None = None, after: int = 1) -> str:
    """Manage words that load a memory (an id, or the best one) once the user has mentioned them `after` times."""
    return _act(
        caller,
        "trigger",
        action,
        word,
        lambda: caller.memory.add_trigger(word, memory=memory, after=after, project=caller.project),
    )


@tool(destructive=True)
def reminder(
    caller: Caller,
    action: Action,
    text: Annotated[str, "The note, or the id to remove."] = "",
    path: str | None = None,
    words: list[str] | None = None,
    at: Annotated[str | None, "HH:MM, weekday:N, +2h or YYYY-MM-DD."] = None,
) -> str:
    """Manage notes that appear at a file or folder, a word or a time."""
    return _act(
        caller,
        "reminder",
        action,
        text,
        lambda: caller.memory.add_reminder(text, path=path, words=words or (), at=at, project=caller.project),
    )


@tool(destructive=True)
def rule(
    caller: Caller,
    action: Action,
    condition: Annotated[str, "Such as `tag != draft`, or the id to remove."] = "",
    boost: float | None = None,
    penalty: float | None = None,
    path: str | None = None,
) -> str:
    """Manage filters and boosts on recall. Add one only when the user asks."""
    return _act(
        caller,
        "rule",
        action,
        condition,
        lambda: caller.memory.add_rule(condition, boost=boost, penalty=penalty, path=path, project=caller.project),
    )


@tool()
def guard(
    caller: Caller,
    action: Annotated[str, "propose or list."],
    commands: Annotated[list[str] | None, "Forms of one command, such as `git push --force` and `git push -f`."] = None,
    paths: Annotated[list[str] | None, "Globs that may not be edited."] = None,
    say: Annotated[str, "The user's reason."] = "",
    after: Annotated[str | None, "Refuse only until this command has succeeded since the last edit."] = None,
    ask: Annotated[bool, "Ask the user in place of refusing."] = False,
) -> str:
    """List the commands and edits that the user has forbidden, or propose another. Only the user can turn one on or off."""
    library, project = caller.memory, caller.project
    if action == "list":
        return guards_text(library.guards(project=project), library.proposed_guards(project=project))
    if action != "propose":
        raise BadInput(f"There is no action {action!r}. Use propose or list. Only the user may change a guard.")
    return added_text(
        library.add_guard(commands or (), paths=paths or (), say=say, after=after, ask=ask, project=project)
    )
