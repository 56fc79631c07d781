"""Claude Code: its settings, its hooks' payloads and their replies."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from afterword.briefing.moment import Kind, Moment, Response
from afterword.hosts import launching
from afterword.hosts.claude.transcript import describe_call, typed_text
from afterword.hosts.host import Edit
from afterword.hosts.reading import Record
from afterword.hosts.settings_files import Document, drop_if_empty, edit_json, is_our_hook, read_json, set_hooks

# Event: its moment, and the tools that it is wanted for.
_EVENTS: dict[str, tuple[Kind, str | None]] = {
    "SessionStart": ("start", None),
    "UserPromptSubmit": ("prompt", None),
    "PreToolUse": ("before_tool", "Bash|Read|Edit|MultiEdit|Write|NotebookEdit"),
    "PostToolUseFailure": ("after_tool", None),
    "Stop": ("stop", None),
    "PreCompact": ("before_compaction", None),
    "SessionEnd": ("end", None),
}
_PERMISSION = "mcp__afterword"


def _folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def _servers_file() -> Path:
    return (_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


class ClaudeCode:
    name = "claude"
    title = "Claude Code"

    def is_installed(self) -> bool:
        return _folder().is_dir() or shutil.which("claude") is not None

    def transcript_folder(self) -> Path:
        return _folder() / "projects"

    def edits(self, home: Path, *, remove: bool) -> list[Edit]:
        def settings(document: Document) -> None:
            set_hooks(document, {} if remove else {event: self._hook_group(home, event) for event in _EVENTS})
            allowed = document.setdefault("permissions", {}).setdefault("allow", [])
            if remove and _PERMISSION in allowed:
                allowed.remove(_PERMISSION)
            elif not remove and _PERMISSION not in allowed:
                allowed.append(_PERMISSION)
            drop_if_empty(document["permissions"], "allow")
            drop_if_empty(document, "permissions")

        def servers(document: Document) -> None:
            command, *arguments = launching.server_command()
            server = {"type": "stdio", "command": command, "args": arguments, "env": {"AFTERWORD_HOME": str(home)}}
            if not remove:
                document.setdefault("mcpServers", {})["afterword"] = server
            elif document.get("mcpServers", {}).pop("afterword", None):
                drop_if_empty(document, "mcpServers")

        return [edit_json(_folder() / "settings.json", settings), edit_json(_servers_file(), servers)]

    def _hook_group(self, home: Path, event: str) -> Document:
        command, *arguments = launching.hook_command(home, self.name, event)
        matcher = _EVENTS[event][1]
        hook = {"type": "command", "command": command, "args": arguments, "timeout": 10}
        return ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}

    def registered(self) -> tuple[list[str] | str | None, list[str] | None]:
        groups = read_json(_folder() / "settings.json")[1].get("hooks", {}).get("SessionStart", [])
        hook = next(
            (hook for group in groups if is_our_hook(group) for hook in group["hooks"] if is_our_hook(hook)), None
        )
        server = read_json(_servers_file())[1].get("mcpServers", {}).get("afterword")
        return hook and [hook["command"], *hook.get("args", ())], server and [
            server["command"],
            *server.get("args", ()),
        ]

    def moment(self, event: str, payload: Record) -> Moment | None:
        def text(name: str) -> str:
            value = payload.get(name)
            return value if isinstance(value, str) else ""

        if event not in _EVENTS or payload.get("is_interrupt"):
            return None
        summary, file, _ = describe_call(text("tool_name"), payload.get("tool_input"))
        return Moment(
            kind=_EVENTS[event][0],
            host=self.name,
            conversation=text("session_id"),
            folder=text("cwd"),
            transcript=text("transcript_path") or None,
            agent=text("agent_id"),
            source=text("source") or "startup",
            prompt=typed_text(text("prompt")),
            tool=text("tool_name"),
            command=summary if text("tool_name") == "Bash" else "",
            files=(file,) if file else (),
            error=text("error") if event == "PostToolUseFailure" else None,
            last_message=text("last_assistant_message"),
            sent_back=bool(payload.get("stop_hook_active")),
        )

    def reply(self, event: str, response: Response) -> Record:
        output: Record = {"systemMessage": response.notice} if response.notice else {}
        if response.send_back:
            output |= {"decision": "block", "reason": response.send_back}
        if response.context:
            output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": response.context}
        return output
