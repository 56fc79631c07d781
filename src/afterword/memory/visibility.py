"""Who may be shown a memory."""

from __future__ import annotations

from typing import Literal

from afterword.records import Memory

# "agent" is any model, "team" whatever sync carries, and "file" whatever is written outside the store.
Audience = Literal["person", "agent", "team", "file"]


def visible_to(memory: Memory, audience: Audience) -> bool:
    return audience == "person" or memory.privacy != "sensitive"
