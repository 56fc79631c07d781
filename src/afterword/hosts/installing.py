"""`setup` and `uninstall`."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from afterword.errors import BadInput
from afterword.hosts import settings_files
from afterword.hosts.host import Edit, Host
from afterword.hosts.registry import HOSTS


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    diff: str


@dataclass(frozen=True, slots=True)
class Installed:
    hosts: list[str]
    changed: list[FileChange]
    dry_run: bool
    transcripts: int = 0  # found for importing
    warnings: list[str] = field(default_factory=list)


def chosen(names: Sequence[str], *, remove: bool) -> list[Host]:
    """The named hosts. With none named, those that are installed."""
    for name in names:
        if name not in HOSTS:
            raise BadInput(f"There is no host {name!r}. Use one of: {', '.join(HOSTS)}.")
    hosts = [HOSTS[name] for name in dict.fromkeys(names)] or [
        host for host in HOSTS.values() if remove or host.is_installed()
    ]
    return hosts or [HOSTS["claude"]]


def install(home: Path, hosts: list[Host], *, remove: bool, dry_run: bool) -> Installed:
    """Every file is parsed before any is written."""
    edits = [edit for host in hosts for edit in host.edits(home, remove=remove)]
    for edit in () if dry_run else edits:
        settings_files.apply(edit, remove=remove)
    changed = [FileChange(str(edit.path), _diff(edit)) for edit in edits if edit.before != edit.after]
    return Installed([host.name for host in hosts], changed, dry_run)


def _diff(edit: Edit) -> str:
    """Without context lines, which could show a key that the user keeps in the file."""
    from afterword.text.secrets import redact

    lines = difflib.unified_diff((edit.before or "").splitlines(), (edit.after or "").splitlines(), n=0, lineterm="")
    return redact("\n".join(line for line in list(lines)[2:] if not line.startswith("@@")))
