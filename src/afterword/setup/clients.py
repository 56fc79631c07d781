"""The settings that connect an MCP client which has no hooks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from afterword.hosts import launch


@dataclass(frozen=True, slots=True)
class Client:
    title: str
    file: str
    section: str
    knows_folder: bool  # it fills in ${workspaceFolder}

    def snippet(self, home: Path, project: str | None) -> dict[str, Any]:
        server = launch.server(home)
        if folder := project or ("${workspaceFolder}" if self.knows_folder else None):
            server["args"] += ["--project", folder]
        return {self.section: {"afterword": {"type": "stdio"} | server if self.knows_folder else server}}


CLIENTS = {
    "cursor": Client("Cursor", "~/.cursor/mcp.json", "mcpServers", True),
    "vscode": Client("VS Code", ".vscode/mcp.json", "servers", True),
    "claude-desktop": Client("Claude Desktop", "claude_desktop_config.json", "mcpServers", False),
}
