"""Claude Code: its settings and its hooks' payloads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.claude.transcript import describe_call, typed_text
from afterword.hosts.host import Command, Event, Host
from afterword.hosts.moment import Kind
from afterword.hosts.reader import SHELL, Record, text_in
from afterword.hosts.settings_files import Document, Edit, edit_json, read_json
from afterword.records import Check

_PERMISSION = "mcp__afterword"


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    resume = ("claude", "--resume")
    events: ClassVar[dict[str, Event]] = {
        "SessionStart": Event("start"),
        "UserPromptSubmit": Event("prompt"),
        "SubagentStart": Event("subagent"),
        "PreToolUse": Event("before_tool", "Bash|Read|Edit|MultiEdit|Write|NotebookEdit|Agent|Task"),
        "PostToolUseFailure": Event("after_tool"),
        "Stop": Event("stop"),
        "PreCompact": Event("before_compaction"),
        "SessionEnd": Event("end"),
    }

    def folder(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser().absolute()

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "projects"]

    def _servers_file(self) -> Path:
        return (self.folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"

    def _settings(self) -> Document:
        return read_json(self.folder() / "settings.json")

    def edits(self, home: Path, *, remove: bool) -> list[Edit]:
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
            edit_json(self._servers_file(), servers, remove=remove),
        ]

    def hook(self, home: Path, event: str) -> Document:
        command, *arguments = launch.hook_command(home, self.name, event)
        return {"type": "command", "command": command, "args": arguments, "timeout": 10}

    def skill_files(self) -> dict[str, str]:
        commands = {f"commands/afterword/{command.name}.md": command.markdown for command in skills.commands()}
        return skills.as_folders(skills.guidance(), "skills/") | commands

    def registered(self) -> tuple[Command | None, list[str] | None]:
        return registration.start_hook(self._settings()), registration.server_in(
            read_json(self._servers_file()), "mcpServers"
        )

    def has_plugin(self) -> bool:
        return any(
            name.startswith("afterword@") and on
            for name, on in registration.table(self._settings(), "enabledPlugins").items()
        )

    def obstacles(self) -> Iterator[Check]:
        if self._settings().get("disableAllHooks"):
            fix = f"Remove disableAllHooks from {self.folder() / 'settings.json'}."
            yield Check(f"{self.title} hooks", "fault", "All hooks are switched off.", fix)

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any] | None:
        if payload.get("is_interrupt"):
            return None
        tool = text_in(payload, "tool_name")
        summary, file, edits = describe_call(tool, payload.get("tool_input"))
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
