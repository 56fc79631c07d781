"""Finding earlier conversations."""

from __future__ import annotations

from typing import Annotated

from afterword.mcp.declare import Caller, tool
from afterword.render.conversations import blamed_text, conversations_text


@tool(everyday=True, read_only=True)
def conversations(
    caller: Caller,
    branch: str | None = None,
    file: str | None = None,
    since: Annotated[str | None, "A date, yesterday or 7d."] = None,
    until: str | None = None,
    limit: int = 10,
) -> str:
    """List past conversations with their outcomes, latest first."""
    found = caller.memory.conversations(
        project=caller.project, limit=min(limit, 50), branch=branch, file=file, since=since, until=until
    )
    return conversations_text(found, outcomes=True)


@tool(everyday=True, read_only=True)
def blame(caller: Caller, place: Annotated[str, "A commit, FILE or FILE:LINE."]) -> str:
    """Find the conversation behind some code. Call it before undoing something that looks odd."""
    return blamed_text(caller.memory.blame(place, project=caller.project))
