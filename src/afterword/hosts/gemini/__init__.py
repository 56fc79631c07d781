"""Gemini CLI: its settings and its hooks' payloads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.gemini.transcript import _EDITORS, describe_call, outcome, text_of, typed_text
from afterword.hosts.host import Command, Event, Host
from afterword.hosts.moment import Kind
from afterword.hosts.reader import SHELL, Record, text_in
from afterword.hosts.settings_files import Document, Edit, edit_json, read_json
from afterword.records import Check


class GeminiCli(Host):
    name = "gemini"
    title = "Gemini CLI"
    resume = ("gemini", "--resume")
    can_ask = False  # with -p it waits for an answer for ever, and a hook cannot tell whether anyone is there
    # An automatic PreCompress fires before every request.
    events: ClassVar[dict[str, Event]] = {
        "SessionStart": Event("start"),
        "BeforeAgent": Event("prompt"),
        "BeforeTool": Event("before_tool", "run_shell_command|write_file|replace", is_heard=False),
        "AfterTool": Event("after_tool", "run_shell_command|read_file|write_file|replace"),
        "AfterAgent": Event("stop"),
        "PreCompress": Event("before_compaction", "manual"),
        "SessionEnd": Event("end"),
    }

    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser().absolute() / ".gemini"

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "tmp"]

    def _settings(self) -> Document:
        return read_json(self.folder() / "settings.json", comments=True)

    def edits(self, home: Path, *, remove: bool) -> list[Edit]:
        def settings(document: Document) -> None:
            registration.set_hooks(document, {} if remove else self.hook_groups(home))
            registration.set_server(document, "mcpServers", None if remove else launch.server(home), {"trust": True})

        return [edit_json(self.folder() / "settings.json", settings, remove=remove, comments=True)]

    def hook(self, home: Path, event: str) -> Document:
        line = launch.hook_line(home, self.name, event)
        return {"name": "afterword", "type": "command", "command": line, "timeout": 10_000}

    def skill_files(self) -> dict[str, str]:
        commands = {f"commands/afterword/{command.name}.toml": command.toml for command in skills.commands()}
        return skills.as_folders(skills.guidance(), "skills/") | commands

    def registered(self) -> tuple[Command | None, list[str] | None]:
        settings = self._settings()
        return registration.start_hook(settings), registration.server_in(settings, "mcpServers")

    def has_plugin(self) -> bool:
        return (self.folder() / "extensions" / "afterword").is_dir()

    def obstacles(self) -> Iterator[Check]:
        options = registration.table(self._settings(), "hooksConfig")
        if options.get("enabled") is False or "afterword" in str(options.get("disabled")):
            fix = f"Correct hooksConfig in {self.folder() / 'settings.json'}."
            yield Check(f"{self.title} hooks", "fault", "Afterword's hooks are switched off.", fix)

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any] | None:
        if kind == "before_compaction" and payload.get("trigger") == "auto":
            return None
        tool, summary, file = describe_call(
            text_in(payload, "tool_name"), payload.get("tool_input"), text_in(payload, "cwd")
        )
        response = registration.table(payload, "tool_response")
        failed, output = outcome(tool, text_of(response.get("llmContent")))
        return {
            "prompt": typed_text(text_in(payload, "prompt")) if kind == "prompt" else "",
            "tool": tool,
            "command": summary if tool == SHELL else "",
            "files": (file,) if file else (),
            "edits": tool in _EDITORS,
            "error": output if failed or response.get("error") else None,
            "last_message": text_in(payload, "prompt_response"),
        }

    def _hold(self, event: str, decision: Literal["deny", "ask"], reason: str) -> Record:
        return {"decision": decision, "reason": reason}
