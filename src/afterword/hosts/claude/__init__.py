"""Claude Code: its settings and its hooks' payloads."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.claude.transcript import describe_call, typed_text
from afterword.hosts.host import Command, HookEvent, Host
from afterword.hosts.moment import Kind
from afterword.hosts.reader import SHELL, Record, text_in
from afterword.hosts.settings_files import Document, FileEdit, edit_json, read_json
from afterword.records import Check

_PERMISSION = "mcp__afterword"


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    resume = ("claude", "--resume")
    variables = ("CLAUDE_CONFIG_DIR",)
    oldest = "2.1.139" if sys.platform == "win32" else "2.1.112"  # see `hook`
    events: ClassVar[dict[str, HookEvent]] = {
        "SessionStart": HookEvent("start"),
        "UserPromptSubmit": HookEvent("prompt"),
        "SubagentStart": HookEvent("subagent"),
        "PreToolUse": HookEvent("before_tool", "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|Agent|Task"),
        "PostToolUseFailure": HookEvent("after_tool"),
        "Stop": HookEvent("stop"),
        "PreCompact": HookEvent("before_compaction"),
        "SessionEnd": HookEvent("end"),
    }

    def folder(self) -> Path:
        return self.moved_by("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "projects"]

    def _servers_files(self) -> list[Path]:
        """The first is the one in use. While a file of the old name exists, it reads no other."""
        usual, legacy = (
            (self.moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json",
            self.folder() / ".config.json",
        )
        return [legacy, usual] if os.path.exists(legacy) else [usual]  # noqa: PTH110 - never raises

    def _settings(self) -> Document:
        return read_json(self.folder() / "settings.json")

    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
        def settings(document: Document) -> None:
            registration.set_hooks(document, {} if remove else self.hook_groups(home))
            allowed = document.setdefault("permissions", {}).setdefault("allow", [])
            if remove and _PERMISSION in allowed:
                allowed.remove(_PERMISSION)
            elif not remove and _PERMISSION not in allowed:
                allowed.append(_PERMISSION)
            registration.drop_if_empty(document["permissions"], "allow")
            registration.drop_if_empty(document, "permissions")

        def servers(document: Document) -> None:
            registration.set_server(document, "mcpServers", None if remove else {"type": "stdio"} | launch.server(home))

        return [
            edit_json(self.folder() / "settings.json", settings, remove=remove),
            *(edit_json(path, servers, remove=remove) for path in self._servers_files()[: None if remove else 1]),
        ]

    def hook(self, home: Path, event: str) -> Document:
        # Before 2.1.139, and in Cursor, `args` are dropped. On Windows a line is no safer, because its shell varies.
        if sys.platform != "win32":
            return {"type": "command", "command": launch.hook_line(home, self.name, event), "timeout": 10}
        command, *arguments = launch.hook_command(home, self.name, event)
        return {"type": "command", "command": command, "args": arguments, "timeout": 10}

    def command_files(self) -> dict[str, str]:
        return {f"commands/afterword/{command.name}.md": command.markdown for command in skills.commands()}

    def registered(self) -> tuple[Command | None, list[str] | None]:
        return registration.start_hook(self._settings()), registration.server_in(
            read_json(self._servers_files()[0]), "mcpServers"
        )

    def has_plugin(self) -> bool:
        return any(
            name.startswith("afterword@") and on
            for name, on in registration.table(self._settings(), "enabledPlugins").items()
        )

    def obstacles(self, project: Path | None) -> Iterator[Check]:
        files = [self.folder() / "settings.json"]
        files += [project / ".claude" / f"settings{end}.json" for end in ("", ".local")] if project else []
        # The last file that says anything decides.
        said = [
            (file, settings["disableAllHooks"]) for file in files if "disableAllHooks" in (settings := read_json(file))
        ]
        if said and said[-1][1]:
            yield self.switched_off("hooks", f"Remove disableAllHooks from {said[-1][0]}.")
        if project:
            servers = self._servers_files()[0]
            here = registration.table(read_json(servers), "projects", project.as_posix())
            if "'afterword'" in str(here.get("disabledMcpServers")):
                yield self.switched_off("tools", "Enable the afterword server under /mcp, in this project.")

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any] | None:
        # Cursor runs Claude Code's hooks too, for conversations and tools of its own.
        if payload.get("is_interrupt") or "cursor_version" in payload or "conversation_id" in payload:
            return None
        tool, summary, file, edits = describe_call(text_in(payload, "tool_name"), payload.get("tool_input"))
        briefing = registration.table(payload, "tool_input") if tool in ("Agent", "Task") else {}
        return {
            "prompt": typed_text(text_in(payload, "prompt")),
            "brief": text_in(briefing, "prompt"),
            "agent_type": text_in(briefing, "subagent_type") if briefing else text_in(payload, "agent_type"),
            "tool": tool,
            "call": text_in(payload, "tool_use_id"),
            "command": summary if tool == SHELL else "",
            "files": (file,) if file else (),
            "edits": edits,
            "error": text_in(payload, "error") if kind == "after_tool" and "tool_response" not in payload else None,
            "last_message": text_in(payload, "last_assistant_message"),
        }
