"""OpenCode: the plugin that stands in for hooks, and its payloads. The plugin adds the server too, so no settings are edited."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from afterword import skills
from afterword.errors import BadInput
from afterword.hosts import launch, registration
from afterword.hosts.host import Command, HookEvent, Host
from afterword.hosts.moment import Kind
from afterword.hosts.opencode.transcript import describe_call, has_failed
from afterword.hosts.reader import SHELL, Record, object_in, text_in, without_our_block
from afterword.hosts.settings_files import Document, FileEdit, text_of
from afterword.records import Check

_HEADING = "// Connects OpenCode to Afterword."
_INSTALLED = re.compile(r"^const INSTALLED = (.*);$", re.MULTILINE)


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    resume = ("opencode", "--session")
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    oldest = "1.2.0"  # before it, conversations were not in a database
    can_ask = False  # a plugin can only refuse
    events: ClassVar[dict[str, HookEvent]] = {
        "SessionStart": HookEvent("start"),
        "UserPromptSubmit": HookEvent("prompt"),
        "SubagentStart": HookEvent("subagent"),
        "PreToolUse": HookEvent("before_tool", "bash|read|edit|multiedit|write|patch|apply_patch|task"),
        "PostToolUse": HookEvent("after_tool", "bash"),
        "Stop": HookEvent("stop"),
        "PreCompact": HookEvent("before_compaction"),
        "SessionEnd": HookEvent("end"),
    }

    def folder(self) -> Path:
        return (self.moved_by("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"

    def transcript_folders(self) -> list[Path]:
        data = (self.moved_by("XDG_DATA_HOME") or Path.home() / ".local/share") / "opencode"
        usual, others = data / "opencode.db", sorted(data.glob("opencode-*.db"))
        return others if others and not usual.exists() else [usual, *others]

    def _plugin(self) -> Path:
        return self.folder() / "plugins" / "afterword.js"

    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
        path = self._plugin()
        before = text_of(path)
        is_theirs = bool(before) and _HEADING not in (before or "")
        if remove:
            return [FileEdit(path, before, before if is_theirs else None)]
        if is_theirs:
            raise BadInput(f"{path} was not written by Afterword, so it was left alone. Rename it and try again.")
        server = launch.server(home)
        installed = {
            "hooks": {event: self.hook(home, event) for event in self.events},
            "server": {"type": "local", "command": [server["command"], *server["args"]], "environment": server["env"]},
            "database": str(self.transcript_folders()[0]),
        }
        source = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return [FileEdit(path, before, _INSTALLED.sub(lambda _: f"const INSTALLED = {json.dumps(installed)};", source))]

    def hook(self, home: Path, event: str) -> Document:
        matcher = self.events[event].matcher
        return {"command": launch.hook_command(home, self.name, event), "tools": matcher and matcher.split("|")}

    def command_files(self) -> dict[str, str]:
        return {f"commands/afterword-{command.name}.md": command.plain_markdown for command in skills.commands()}

    def registered(self) -> tuple[Command | None, list[str] | None]:
        found = _INSTALLED.search(text_of(self._plugin()) or "")
        installed = object_in(found[1]) if found else {}
        hook, server = registration.table(installed, "hooks", "SessionStart"), registration.table(installed, "server")
        return hook.get("command"), server.get("command")

    def obstacles(self, project: Path | None) -> Iterator[Check]:
        if self.environment.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield self.switched_off("hooks", "Unset OPENCODE_PURE, under which it loads no plugins.")

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any]:
        given, result = payload.get("tool_input"), registration.table(payload, "tool_response")
        use = describe_call(text_in(payload, "tool_name"), given, text_in(payload, "cwd"))
        briefing = given if use.name == "task" else {}
        return {
            "shows_notices": payload.get("shows_notices") is not False,
            "prompt": without_our_block(text_in(payload, "prompt")).strip(),
            "brief": text_in(briefing, "prompt"),
            "agent_type": text_in(briefing, "subagent_type") or text_in(payload, "agent_type"),
            "tool": use.name,
            "command": use.summary if use.name == SHELL else "",
            "files": use.files,
            "edits": use.edits,
            "error": text_in(result, "output") if has_failed(result.get("metadata")) else None,
        }

    def _give(self, event: str, context: str) -> Record:
        return {"context": context}

    def _hold(self, event: str, decision: Literal["deny", "ask"], reason: str) -> Record:
        return {"refusal": reason}
