"""Tools for keeping memories right."""

from __future__ import annotations

from typing import Annotated

from afterword.mcp.declare import Caller, tool
from afterword.records import short
from afterword.render.details import consolidated_text
from afterword.render.memories import saved_text


@tool()
def rate(caller: Caller, id: str, rating: Annotated[str, "helpful or wrong."]) -> str:
    """Say that a memory helped with the task or turned out wrong. This changes only its rank."""
    return f"Rated {short(caller.memory.rate(id, rating.strip().lower()).id)}."


@tool(destructive=True)
def edit(caller: Caller, id: str, text: Annotated[str, "The whole new text."]) -> str:
    """Reword a memory. It keeps its cues, tags and files, and the old version stays in its history."""
    return saved_text(caller.memory.edit(id, text, project=caller.project))


@tool(destructive=True)
def revise(caller: Caller, id: str, evidence: Annotated[str, "One statement of what is true now."]) -> str:
    """Update a memory with new evidence, which replaces only the sentences that it contradicts."""
    return saved_text(caller.memory.revise(id, evidence, project=caller.project))


@tool()
def pin(caller: Caller, id: str, pinned: Annotated[bool, "False takes the pin off."] = True) -> str:
    """Put a memory in every briefing, also after a compaction. Only when the user asks for it."""
    memory = caller.memory.pin(id) if pinned else caller.memory.unpin(id)
    return f"{'Pinned' if pinned else 'Unpinned'} {short(memory.id)}."


@tool()
def confirm(caller: Caller, id: str) -> str:
    """Clear a memory's stale mark, after reading its file and finding that the memory still holds."""
    return f"Confirmed {short(caller.memory.confirm(id, project=caller.project).id)}."


@tool()
def consolidate(caller: Caller, dry_run: bool = False, deep: bool = False) -> str:
    """Fold repeats, link related memories and list the claims that could be promoted. It can be undone."""
    return consolidated_text(caller.memory.consolidate(project=caller.project, dry_run=dry_run, deep=deep))


@tool()
def promote(caller: Caller, id: Annotated[str, "A proposal's id from consolidate."]) -> str:
    """Accept a claim that independent sources agree on as a lasting belief."""
    return saved_text(caller.memory.promote(id))
