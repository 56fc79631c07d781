"""The memories that a wiki may show: its project's own, and never a sensitive one."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.home import Home
from afterword.memory.visibility import visible_to
from afterword.records import Memory
from afterword.store import memories


@dataclass(frozen=True, slots=True)
class Material:
    active: dict[str, Memory]  # by id, oldest first
    ended: list[Memory]  # superseded, fulfilled or forgotten
    sensitive: list[Memory]  # to keep their wording out of the daily logs
    rivals: dict[str, list[str]]


def gather(home: Home, project: str) -> Material:
    with home.db.snapshot():
        found = memories.listed(home.db, memories.Scope(project=project, history=True, without_kinds=("prediction",)))
        rivals = memories.conflicts(home.db)
    # Global memories are about the person, and a wiki may be moved into a repository that others read.
    own = [memory for memory in reversed(found) if memory.project and visible_to(memory, "file")]
    active = {memory.id: memory for memory in own if memory.status == "active"}
    shown = {one: [other for other in others if other in active] for one, others in rivals.items() if one in active}
    return Material(
        active=active,
        ended=[memory for memory in own if memory.status != "active"],
        sensitive=[memory for memory in found if not visible_to(memory, "file")],
        rivals={one: others for one, others in shown.items() if others},
    )


def conversation_of(memory: Memory) -> str | None:
    """The conversation that it was distilled from, or in which an agent saved it."""
    locator = memory.source.locator or ""
    return memory.source.conversation or (locator.rpartition(":")[2] if locator.startswith("agent-session:") else None)
