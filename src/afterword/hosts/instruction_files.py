"""Which agent programs load an instruction file by themselves, and so need not be handed its text again."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

from afterword.records import loaded_by

OWNERS = {
    "claude.md": "claude", "claude.local.md": "claude", "agents.md": "codex", "agents.override.md": "codex",
    "gemini.md": "gemini",
}  # fmt: skip


def readers(path: Path, *, is_personal: bool = False) -> list[str]:
    """Those that load it under its own name, through a link, by an import or for want of a file of their own."""
    hosts = {OWNERS[path.name.lower()]}
    imported = re.compile(rb"(?<!\S)@(?:\./)?%b\b" % re.escape(path.name.encode()))
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        own = path.with_name(name)
        with contextlib.suppress(OSError):
            # Codex has no imports.
            if own.resolve() == path.resolve() or (name != "AGENTS.md" and imported.search(own.read_bytes())):
                hosts.add(OWNERS[name.lower()])
    if not is_personal:
        has_claude_md = any((path.parent / name).exists() for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
        if path.name == "AGENTS.md" and not has_claude_md:
            hosts.add("claude")
        if "codex" in hosts or (path.name == "CLAUDE.md" and not path.with_name("AGENTS.md").exists()):
            hosts.add("opencode")
        hosts.add("copilot")
    return sorted(hosts)


def tags_for(path: Path, *, is_personal: bool = False) -> tuple[str, ...]:
    return tuple(map(loaded_by, readers(path, is_personal=is_personal)))
