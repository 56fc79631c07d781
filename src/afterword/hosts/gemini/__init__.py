"""Gemini CLI: its settings and its hooks' payloads."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.gemini.transcript import _EDITORS, describe_call, outcome, text_of, typed_text
from afterword.hosts.host import Command, HookEvent, Host
from afterword.hosts.moment import Kind
from afterword.hosts.reader import SHELL, Record, text_in
from afterword.hosts.settings_files import Document, FileEdit, edit_json, read_json
from afterword.records import Check

# It escapes these two signs in whatever a hook says, and no other channel reaches its model. Look-alikes would be pasted
# into commands, so the model is told how to read them.
_ESCAPES = (
    "In this block &lt; and &gt; stand for the less-than and greater-than signs. In code and commands, type the signs."
)


class GeminiCli(Host):
    name = "gemini"
    title = "Gemini CLI"
    resume = ("gemini", "--resume")
    variables = ("GEMINI_CLI_HOME",)
    oldest = "0.26.0"  # before it, hooks were off by default
    can_ask = False  # with -p it waits for an answer for ever, and a hook cannot tell whether anyone is there
    # An automatic PreCompress fires before every request.
    events: ClassVar[dict[str, HookEvent]] = {
        "SessionStart": HookEvent("start"),
        "BeforeAgent": HookEvent("prompt"),
        "BeforeTool": HookEvent("before_tool", "run_shell_command|write_file|replace", is_heard=False),
        "AfterTool": HookEvent("after_tool", "run_shell_command|read_file|write_file|replace"),
        "AfterAgent": HookEvent("stop"),
        "PreCompress": HookEvent("before_compaction", "manual"),
        "SessionEnd": HookEvent("end"),
    }

    def folder(self) -> Path:
        return (self.moved_by("GEMINI_CLI_HOME") or Path.home()) / ".gemini"

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "tmp"]

    def _settings(self) -> Document:
        return read_json(self.folder() / "settings.json", comments=True)

    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
        def settings(document: Document) -> None:
            registration.set_hooks(document, {} if remove else self.hook_groups(home))
            registration.set_server(document, "mcpServers", None if remove else launch.server(home), {"trust": True})

        return [edit_json(self.folder() / "settings.json", settings, remove=remove, comments=True)]

    def hook(self, home: Path, event: str) -> Document:
        line = launch.hook_line(home, self.name, event)
        return {"name": "afterword", "type": "command", "command": line, "timeout": 10_000}

    def command_files(self) -> dict[str, str]:
        return {f"commands/afterword/{command.name}.toml": command.toml for command in skills.commands()}

    def registered(self) -> tuple[Command | None, list[str] | None]:
        settings = self._settings()
        return registration.start_hook(settings), registration.server_in(settings, "mcpServers")

    def has_plugin(self) -> bool:
        return (self.folder() / "extensions" / "afterword").is_dir()

    def obstacles(self, project: Path | None) -> Iterator[Check]:
        files = [self.folder() / "settings.json", *([project / ".gemini/settings.json"] if project else [])]
        for file in dict.fromkeys(files):
            settings = read_json(file, comments=True)
            options = registration.table(settings, "hooksConfig")
            if options.get("enabled") is False or "afterword" in str(options.get("disabled")):
                yield self.switched_off("hooks", f"Correct hooksConfig in {file}.")
            servers = registration.table(settings, "mcp")
            if "afterword" in str(servers.get("excluded")) or "afterword" not in str(
                servers.get("allowed") or "afterword"
            ):
                yield self.switched_off("tools", f"Correct mcp.allowed or mcp.excluded in {file}.")
        if project and not self._trusts(project):
            detail = f"It runs no hooks and no servers in {project}, because that folder is not trusted."
            yield Check(f"{self.title} trust", "warning", detail, "Start `gemini` there and trust the folder.")

    def _trusts(self, project: Path) -> bool:
        if (said := self.environment.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
            return said == "true"
        if registration.table(self._settings(), "security", "folderTrust").get("enabled") is False:
            return True
        file = self.moved_by("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or self.folder() / "trustedFolders.json"
        # The longest rule that covers the folder decides.
        for rule, level in sorted(read_json(file, comments=True).items(), key=lambda entry: -len(entry[0])):
            if project.resolve().is_relative_to(
                (Path(rule).parent if level == "TRUST_PARENT" else Path(rule)).resolve()
            ):
                return level in ("TRUST_FOLDER", "TRUST_PARENT")
        return False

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

    def _give(self, event: str, context: str) -> Record:
        *lines, closing = context.split("\n")
        has_signs = any("<" in line or ">" in line for line in lines[1:])
        return super()._give(event, "\n".join([*lines, _ESCAPES, closing]) if has_signs else context)

    def _hold(self, event: str, decision: Literal["deny", "ask"], reason: str) -> Record:
        return {"decision": decision, "reason": reason}
