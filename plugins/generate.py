"""Writes each host's plugin from the package's own events and skills: `uv run python plugins/generate.py`.

Hosts install a plugin by copying its folder and follow no link out of it, so each holds its own copies.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from afterword import __version__
from afterword.hosts.registry import HOSTS

HERE = Path(__file__).parent
_ABOUT = {"name": "afterword", "version": __version__, "description": "Long-term memory for coding agents"}
_ROOTS = {"claude": "${CLAUDE_PLUGIN_ROOT}", "codex": "${PLUGIN_ROOT}", "gemini": "${extensionPath}"}


def _manifests(host: str) -> dict[str, object]:
    # Under the name that `setup` uses, Gemini CLI would give the model the server's instructions twice.
    name = "afterword-plugin" if host == "gemini" else "afterword"
    servers = {"mcpServers": {name: {"command": "sh", "args": [f"{_ROOTS[host]}/launch", host, "mcp"]}}}
    if host == "gemini":
        return {"gemini-extension.json": _ABOUT | servers}
    about = _ABOUT | {"author": {"name": "Afterword"}, "license": "MIT"}
    if host == "claude":
        return {".claude-plugin/plugin.json": about, ".mcp.json": servers}
    # Codex lets the server that `setup` registers under this name take its place, so this needs no launcher.
    server = {"command": "afterword", "args": ["mcp"], "env_vars": ["AFTERWORD_HOME", "HF_HOME"]}
    return {".codex-plugin/plugin.json": about, ".mcp.json": {"mcpServers": {"afterword": server}}}


def _hooks(host: str) -> dict[str, object]:
    groups, launch = HOSTS[host].hook_groups(Path()), f"{_ROOTS[host]}/launch"
    for event, group in groups.items():
        [hook] = group["hooks"]
        hook.pop("args", None)
        hook["command"] = f'sh "{launch}" {host} {event}'
    return {"hooks": {event: [group] for event, group in groups.items()}}


def files(host: str) -> dict[str, str]:
    settings = _manifests(host) | {"hooks/hooks.json": _hooks(host)}
    found = {name: json.dumps(value, indent=2) + "\n" for name, value in settings.items()}
    for name, text in (HOSTS[host].skill_files() | HOSTS[host].coaching_files()).items():
        # Claude Code puts the plugin's name before each command by itself.
        found[name.replace("commands/afterword/", "commands/") if host == "claude" else name] = text
    return found | {name: (HERE / name).read_text(encoding="utf-8") for name in ("launch", "README.md")}


if __name__ == "__main__":
    for host_name in _ROOTS:
        shutil.rmtree(HERE / host_name, ignore_errors=True)
        for file, content in files(host_name).items():
            (HERE / host_name / file).parent.mkdir(parents=True, exist_ok=True)
            (HERE / host_name / file).write_text(content, encoding="utf-8")
