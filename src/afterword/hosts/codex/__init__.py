"""Codex: its settings and its hooks' payloads."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from afterword import skills
from afterword.hosts import launch, registration
from afterword.hosts.codex.transcript import command_line, typed_text
from afterword.hosts.host import Command, HookEvent, Host
from afterword.hosts.moment import Kind
from afterword.hosts.paths import patched_files
from afterword.hosts.reader import SHELL, Record, last_records, text_in
from afterword.hosts.settings_files import Document, FileEdit, edit_json, edit_toml, read_json, read_toml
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


class Codex(Host):
    name = "codex"
    title = "Codex"
    resume = ("codex", "resume")
    variables = ("CODEX_HOME",)
    oldest = "0.124.0"  # before it, hooks were an experiment
    can_ask = False  # it takes "ask" for a failure of the hook, and runs the tool
    events: ClassVar[dict[str, HookEvent]] = {
        "SessionStart": HookEvent("start"),
        "UserPromptSubmit": HookEvent("prompt"),
        "SubagentStart": HookEvent("subagent"),
        "PreToolUse": HookEvent("before_tool", "Bash|apply_patch"),
        "PostToolUse": HookEvent("after_tool", "Bash"),
        "Stop": HookEvent("stop"),
        "PreCompact": HookEvent("before_compaction"),
        "SessionEnd": HookEvent("end"),
    }

    def folder(self) -> Path:
        return self.moved_by("CODEX_HOME") or Path.home() / ".codex"

    def transcript_folders(self) -> list[Path]:
        return [self.folder() / "sessions", self.folder() / "archived_sessions"]

    def _config(self) -> Document:
        return read_toml(self.folder() / "config.toml")

    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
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

    def command_files(self) -> dict[str, str]:
        return skills.as_folders((command.skill for command in skills.commands()), "skills/")

    def registered(self) -> tuple[Command | None, list[str] | None]:
        return registration.start_hook(read_json(self.folder() / "hooks.json")), registration.server_in(
            self._config(), "mcp_servers"
        )

    def has_plugin(self) -> bool:
        plugins = registration.table(self._config(), "plugins")
        return any(
            name.startswith("afterword@") and registration.table(plugins, name).get("enabled") for name in plugins
        )

    def obstacles(self, project: Path | None) -> Iterator[Check]:
        config = self._config()
        if registration.table(config, "mcp_servers", "afterword").get("enabled") is False:
            yield self.switched_off(
                "tools", f"Remove `enabled = false` from its entry in {self.folder() / 'config.toml'}."
            )
        if registration.table(config, "features").get("hooks") is False:
            yield self.switched_off("hooks", "Run `codex features enable hooks`.")
        elif waiting := self._untrusted(registration.table(config, "hooks", "state")):
            detail = (
                f"Codex runs a hook only after you have trusted it. Not trusted, or disabled: {', '.join(waiting)}."
            )
            yield Check(
                f"{self.title} hooks", "warning", detail, "Start `codex` and approve Afterword's hooks under /hooks."
            )

    def _untrusted(self, states: Document) -> list[str]:
        """Trust is given to one text in one place of one file. A hook that has changed or moved has lost it."""
        file, waiting = self.folder() / "hooks.json", []
        ours = list(registration.places_of_our_hooks(read_json(file)))
        for event, group, place, entry in ours:
            name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
            keys = (
                f"{path}:{name}:{group}:{place}" for path in (file, file.parent.resolve() / file.name, file.resolve())
            )
            state = next((registration.table(states, key) for key in keys if key in states), {})
            identity = {"event_name": name, **entry, "hooks": [{"async": False} | entry["hooks"][0]]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
            if state.get("trusted_hash") != f"sha256:{digest}" or state.get("enabled") is False:
                waiting.append(event)
        if not ours and self.has_plugin() and not any(key.startswith("afterword@") for key in states):
            return ["the plugin's hooks"]
        return waiting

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
        for record in last_records(transcript, call) if call else ():
            if isinstance(code := registration.table(record, "payload", "item").get("exit_code"), int):
                return code
    return None
