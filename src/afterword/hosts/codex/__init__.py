"""Codex: its settings and its hooks' payloads."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.codex.transcript import command_line, patched_files, typed_text
from afterword.hosts.host import Command, Event, Host
from afterword.hosts.moment import Kind
from afterword.hosts.reader import SHELL, Record, parse_line, text_in
from afterword.hosts.settings_files import Document, Edit, edit_json, edit_toml, read_json, read_toml
from afterword.records import Check
from afterword.text.shell import is_test_run, shows_failure

# Not `required`: Codex would then refuse to start once the package had been removed.
_SERVER_OPTIONS = {
    # Codex filters a server's environment, and the worker that ours may start has to find the models.
    "env_vars": ["HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "XDG_CACHE_HOME"],
    "default_tools_approval_mode": "approve",
}
_LAST_WORDS = re.compile(
    r"^(?:[\w.]*(?:Error|Exception)\b.*:|(?:error|fatal)(?:\[\w+\])?:|npm (?:ERR!|error)|make.*\*\*\*)"
    r"|: (?:command not found|No such file or directory|Permission denied)$",
    re.MULTILINE,
)
_TAIL = 256 << 10


class Codex(Host):
    name = "codex"
    title = "Codex"
    resume = ("codex", "resume")
    can_ask = False  # it takes "ask" for a failure of the hook, and runs the tool
    events: ClassVar[dict[str, Event]] = {
        "SessionStart": Event("start"),
        "UserPromptSubmit": Event("prompt"),
        "SubagentStart": Event("subagent"),
        "PreToolUse": Event("before_tool", "Bash|apply_patch"),
        "PostToolUse": Event("after_tool", "Bash"),
        "Stop": Event("stop"),
        "PreCompact": Event("before_compaction"),
        "SessionEnd": Event("end"),
    }

    def folder(self) -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser().absolute()

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "sessions", self.folder() / "archived_sessions"]

    def _config(self) -> Document:
        return read_toml(self.folder() / "config.toml")

    def edits(self, home: Path, *, remove: bool) -> list[Edit]:
        def hooks(document: Document) -> None:
            registration.set_hooks(document, {} if remove else self.hook_groups(home))

        def config(document: Document) -> None:
            registration.set_server(document, "mcp_servers", None if remove else launch.server(home), _SERVER_OPTIONS)

        return [
            edit_json(self.folder() / "hooks.json", hooks, remove=remove),
            edit_toml(self.folder() / "config.toml", config, remove=remove),
        ]

    def hook(self, home: Path, event: str) -> Document:
        """The user trusts a hook by its hash, so any change here makes every user approve it again."""
        timeout = 3 if event == "SessionEnd" else 10
        return {"type": "command", "command": launch.hook_line(home, self.name, event), "timeout": timeout}

    def skill_files(self) -> dict[str, str]:
        return skills.as_folders(skills.every(), "skills/")

    def registered(self) -> tuple[Command | None, list[str] | None]:
        return registration.start_hook(read_json(self.folder() / "hooks.json")), registration.server_in(
            self._config(), "mcp_servers"
        )

    def has_plugin(self) -> bool:
        plugins = registration.table(self._config(), "plugins")
        return any(
            name.startswith("afterword@") and registration.table(plugins, name).get("enabled") for name in plugins
        )

    def obstacles(self) -> Iterator[Check]:
        config, name = self._config(), f"{self.title} hooks"
        if registration.table(config, "features").get("hooks") is False:
            yield Check(name, "fault", "All hooks are switched off.", "Run `codex features enable hooks`.")
        elif not any(":session_start:" in hook for hook in registration.table(config, "hooks", "state")):
            detail = "Codex runs a hook only after you have trusted it."
            yield Check(name, "warning", detail, "Start `codex` and approve Afterword's hooks under /hooks.")

    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any]:
        tool, given = (
            text_in(payload, "tool_name"),
            command_line(registration.table(payload, "tool_input").get("command")),
        )
        failed = kind == "after_tool" and tool == SHELL and _failed(payload, given)
        return {
            "prompt": typed_text(text_in(payload, "prompt")),
            "tool": tool,
            "command": given if tool == SHELL else "",
            "files": tuple(patched_files(given, text_in(payload, "cwd"))),
            "edits": "apply_patch" in tool + given.partition("*** Begin Patch")[0],
            "error": text_in(payload, "tool_response") if failed else None,
            "last_message": text_in(payload, "last_assistant_message"),
        }


def _failed(payload: Record, command: str) -> bool:
    """The payload has no exit code. The transcript usually has it by now; if not, the output's last lines decide."""
    output = text_in(payload, "tool_response")[-3000:]
    if is_test_run(command) and shows_failure(output):
        return True
    code = _exit_code(Path(text_in(payload, "transcript_path")), text_in(payload, "tool_use_id"))
    return code != 0 if code is not None else bool(_LAST_WORDS.search("\n".join(output.strip().splitlines()[-3:])))


def _exit_code(transcript: Path, call: str) -> int | None:
    with contextlib.suppress(OSError, ValueError):
        if not call or not transcript.is_file():
            return None
        with transcript.open("rb") as file:
            file.seek(max(0, transcript.stat().st_size - _TAIL))
            found = [line for line in file.read().splitlines() if call.encode() in line]
        for record in (record for line in found for record in parse_line(line) or ()):
            if isinstance(code := registration.table(record, "payload", "item").get("exit_code"), int):
                return code
    return None
