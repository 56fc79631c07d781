"""The commands that a host is given to start our hooks and our server. Both are absolute and need no PATH."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Any

import afterword
from afterword.background import python_command

HOOK_MODULE = "afterword.hooks.client"
# Exit code 2 would block the user's prompt, and that is what a missing script gives. This exits 0 even when the package
# has been removed.
_HOOK = (
    f"import sys;sys.excepthook=lambda*_:sys.exit();sys.path.append(sys.argv[1]);from {HOOK_MODULE} import main;main()"
)


def hook_command(home: Path, host: str, event: str) -> list[str]:
    package_folder = str(Path(afterword.__file__).parent.parent)
    return [sys.executable, "-I", "-S", "-c", _HOOK, package_folder, str(home), host, event]


def hook_line(home: Path, host: str, event: str) -> str:
    """For the hosts that start a hook through a shell."""
    return shlex.join(hook_command(home, host, event))


def server(home: Path) -> dict[str, Any]:
    """The entry for the MCP server, in the shape that all clients share."""
    command, *arguments = python_command("-m", "afterword.mcp.opening", "mcp")
    return {"command": command, "args": arguments, "env": {"AFTERWORD_HOME": str(home)}}
