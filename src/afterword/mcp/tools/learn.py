"""Seeding and the profile. Distilling is not a tool: it runs by itself, and with an LLM it spends the user's money."""

from __future__ import annotations

from typing import Annotated

from afterword.mcp.declare import Caller, tool
from afterword.render.learn import profile_text, seeds_text


@tool()
def seed(caller: Caller, dry_run: bool = False) -> str:
    """Give the project its first memories from its README, manifests, CI, layout and agent instruction files. Call it in a
    project that has none yet. A rerun changes only what changed."""
    return seeds_text(caller.memory.seed(project=caller.project, dry_run=dry_run), dry_run=dry_run)


@tool(read_only=True)
def profile(caller: Caller, name: Annotated[str, "Whose. Default: the user's."] = "user") -> str:
    """A person's preferences and habits across projects, each with its source. Derived beliefs are marked."""
    return profile_text(caller.memory.profile(name))
