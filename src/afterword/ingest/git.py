"""Asking git, always within a time limit. No hook does."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.times import from_ms

# A repository's own settings must start no program, and a partial clone must fetch nothing.
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "core.quotePath=false")
_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


class GitFailed(AfterwordError):
    """There is no git, no repository or no such thing in it, or it took too long."""


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    time: datetime  # when it was written, which a rebase keeps
    landed: datetime
    author: str
    message: str
    files: tuple[str, ...]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def run(root: Path, *arguments: str, patience: float = 20) -> bytes:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _VARIABLES
    command = ["git", *_OPTIONS, *arguments]
    try:
        return subprocess.run(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=patience,
            check=True,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise GitFailed(f"Git cannot read {root}. Check that git is installed and the folder is readable.") from error


def ask(root: Path, *arguments: str) -> str:
    """Nothing if git fails."""
    try:
        return run(root, *arguments).decode(errors="replace")
    except GitFailed:
        return ""


def log(root: Path, most: int, *selection: str) -> list[Commit]:
    """Newest first. A merge names no files."""
    shape = "--format=%x1e%H%x1f%at%x1f%ct%x1f%an%x1f%B%x1f"
    entries = ask(
        root, "log", f"--max-count={most}", "--encoding=UTF-8", "--no-renames", "--name-only", shape, *selection
    )
    parts = (entry.split("\x1f") for entry in entries.split("\x1e"))
    return [
        Commit(name, _time(written), _time(landed), author, message.strip(), tuple(filter(None, files.splitlines())))
        for name, written, landed, author, message, files in (found for found in parts if len(found) == 6)
    ]


def _time(seconds: str) -> datetime:
    return from_ms(min(int(seconds), 2**33) * 1000 if seconds.isdigit() else 0)
