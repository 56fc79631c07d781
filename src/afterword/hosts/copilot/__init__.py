"""GitHub Copilot CLI: its settings and its hooks' payloads."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.copilot.transcript import FILE, describe_call, outcome, typed_text
from afterword.hosts.host import Command, HookEvent, Host
from afterword.hosts.moment import Kind, Moment
from afterword.hosts.reader import SHELL, Record, last_records, object_in, text_in
from afterword.hosts.settings_files import Document, FileEdit, edit_json, read_json
from afterword.records import Check

# Seconds. It writes its transcript up to a tenth of one late, and no payload holds an id to wait for.
_LAG = 0.25
_SHELLS = "bash|powershell"
# Under our names for the events it would imitate Claude Code's payloads, and only in part.
_OWN_NAMES = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "SubagentStart": "subagentStart",
    "PreToolUse": "preToolUse",
    "PostToolUse": "postToolUse",
    "Stop": "agentStop",
    "PreCompact": "preCompact",
    "SessionEnd": "sessionEnd",
}


class CopilotCli(Host):
    name = "copilot"
    title = "Copilot CLI"
    resume = ("copilot", "--resume")
    variables = ("COPILOT_HOME",)
    oldest = "1.0.65"  # before it, what a prompt hook says never reached the model
    events: ClassVar[dict[str, HookEvent]] = {
        "SessionStart": HookEvent("start"),
        "UserPromptSubmit": HookEvent("prompt"),
        "SubagentStart": HookEvent("subagent"),
        "PreToolUse": HookEvent("before_tool", f"{_SHELLS}|view|create|edit|str_replace_editor|apply_patch|task"),
        "PostToolUse": HookEvent("after_tool", _SHELLS),
        "Stop": HookEvent("stop"),
        "PreCompact": HookEvent("before_compaction"),
        "SessionEnd": HookEvent("end"),
    }

    def folder(self) -> Path:
        return self.moved_by("COPILOT_HOME") or Path.home() / ".copilot"

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "session-state"]

    def _hooks_file(self) -> Path:
        return self.folder() / "hooks" / "afterword.json"

    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
        def hooks(document: Document) -> None:
            wanted = {
                _OWN_NAMES[name]: ({"matcher": event.matcher} if event.matcher else {}) | self.hook(home, name)
                for name, event in self.events.items()
            }
            registration.set_hooks(document, {} if remove else wanted)
            if "hooks" in document:
                document.setdefault("version", 1)
            else:
                document.pop("version", None)

        def servers(document: Document) -> None:
            wanted = None if remove else {"type": "local"} | launch.server(home)
            registration.set_server(document, "mcpServers", wanted, {"tools": ["*"]})

        return [
            edit_json(self._hooks_file(), hooks, remove=remove),
            edit_json(self.folder() / "mcp-config.json", servers, remove=remove, comments=True),
        ]

    def hook(self, home: Path, event: str) -> Document:
        # It refuses a tool call whose hook fails, so a removed Afterword would stop every command.
        line = f"{launch.hook_line(home, self.name, event)} ; exit 0"
        return {"type": "command", "powershell" if sys.platform == "win32" else "bash": line, "timeoutSec": 10}

    def command_files(self) -> dict[str, str]:
        return skills.as_folders((command.skill for command in skills.commands()), "skills/")

    def registered(self) -> tuple[Command | None, list[str] | None]:
        hook = next(registration.our_hooks(read_json(self._hooks_file()), "sessionStart"), {})
        line = text_in(hook, "powershell")
        return (
            ["powershell", "-NoProfile", "-Command", line] if line else text_in(hook, "bash") or None,
            registration.server_in(read_json(self.folder() / "mcp-config.json", comments=True), "mcpServers"),
        )

    def obstacles(self, project: Path | None) -> Iterator[Check]:
        files = [self.folder() / "settings.json", self.folder() / "config.json"]
        files += [project / ".github/copilot" / f"settings{end}.json" for end in ("", ".local")] if project else []
        for file in files:
            settings = read_json(file, comments=True)
            if settings.get("disableAllHooks"):
                yield self.switched_off("hooks", f"Remove disableAllHooks from {file}.")
            if "'afterword'" in str(settings.get("disabledMcpServers")):
                yield self.switched_off("tools", f"Remove afterword from disabledMcpServers in {file}.")

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any] | None:
        agent = text_in(payload, "agentId")
        conversation = text_in(payload, "parentAgentId") or text_in(payload, "sessionId")
        # VS Code runs these hooks too, with other payloads. A subagent's prompt is its brief.
        if not conversation or (agent and kind == "prompt"):
            return None
        transcript = text_in(payload, "transcriptPath") or str(self.transcript_folders()[0] / conversation / FILE)
        given = payload.get("toolArgs")
        use = describe_call(text_in(payload, "toolName"), given, text_in(payload, "cwd"))
        briefing = (object_in(given) if isinstance(given, str) else given) if use.name == "task" else {}
        failed, output = outcome(text_in(payload.get("toolResult"), "textResultForLlm"))
        return {
            "conversation": conversation,
            "transcript": transcript,
            "agent": agent,
            "source": "resume" if payload.get("source") == "resume" else "startup",
            "shows_notices": False,
            "prompt": typed_text(text_in(payload, "prompt")),
            "brief": text_in(briefing, "prompt"),
            "agent_type": text_in(briefing, "agent_type") or text_in(payload, "agentType"),
            "tool": use.name,
            "command": use.summary if use.name == SHELL else "",
            "files": use.files,
            "edits": use.edits,
            "error": output if failed else None,
        }

    def caught_up(self, moment: Moment) -> Moment:
        time.sleep(_LAG)
        return replace(moment, last_message=_last_reply(Path(moment.transcript or "")))

    def _give(self, event: str, context: str) -> Record:
        return {"additionalContext": context}

    def _hold(self, event: str, decision: Literal["deny", "ask"], reason: str) -> Record:
        return {"permissionDecision": decision, "permissionDecisionReason": reason}


def _last_reply(transcript: Path) -> str:
    """The payload of a stop does not have it. Empty if the transcript does not end in one yet."""
    with contextlib.suppress(OSError, ValueError):
        for record in last_records(transcript, '.message"'):
            if record.get("type") in ("assistant.message", "user.message") and not record.get("agentId"):
                return text_in(record.get("data"), "content") if record["type"] == "assistant.message" else ""
    return ""
