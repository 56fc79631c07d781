"""The commands that a host is given to start our hooks and our server. Both are absolute and need no PATH.

`uv tool uninstall` removes our Python too, and a host reports each hook that fails to start. So a shell looks first.
"""

from __future__ import annotations

import re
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
_THROUGH_POWERSHELL = ("gemini", "copilot")


def _python_command(home: Path, host: str, event: str) -> list[str]:
    package_folder = Path(afterword.__file__).parent.parent
    return [sys.executable, "-I", "-S", "-c", _HOOK, package_folder.as_posix(), home.as_posix(), host, event]


def hook_command(home: Path, host: str, event: str) -> list[str]:
    if sys.platform == "win32":
        return _python_command(home, host, event)
    return ["/bin/sh", "-c", 'test ! -x "$0" || exec "$0" "$@"', *_python_command(home, host, event)]


def hook_line(home: Path, host: str, event: str) -> str:
    """For the hosts that start a hook through a shell."""
    command = _python_command(home, host, event)
    if sys.platform == "win32":
        from afterword.windows.calls import short_path

        # cmd, PowerShell and Git Bash all read this alike, as long as the program's own path needs no quotes.
        program = Path(short_path(command[0]) if " " in command[0] else command[0]).as_posix()
        if not re.fullmatch(r"[\w:/.~+-]+", program):
            program = f'& "{program}"' if host in _THROUGH_POWERSHELL else f'"{program}"'
        return " ".join([program, *(f'"{argument}"' for argument in command[1:])])
    return f"test ! -x {shlex.quote(command[0])} || exec {shlex.join(command)}"


def server(home: Path) -> dict[str, Any]:
    """The entry for the MCP server, in the shape that all clients share."""
    command, *arguments = python_command("-m", "afterword.mcp.opening", "mcp")
    return {"command": command, "args": arguments, "env": {"AFTERWORD_HOME": str(home)}}
