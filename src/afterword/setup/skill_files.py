"""Writing skills and slash commands into other programs' folders without ever losing what a person wrote there."""

from __future__ import annotations

import contextlib
import hashlib
import re
from pathlib import Path

from afterword.hosts import settings_files
from afterword.hosts.settings_files import FileEdit

_SEAL = re.compile(r"\n(?:<!--|#) From Afterword \((\w+)\)[^\n]*\n?\Z")


def edits(folder: Path, files: dict[str, str], *, remove: bool) -> tuple[list[FileEdit], list[Path]]:
    """What would change, and the files that are left alone because someone has written or edited them."""
    changes, theirs = [], []
    for name, text in files.items():
        path = folder / name
        before, after = settings_files.text_of(path), None if remove else _sealed(text, path)
        if before is not None and not _is_untouched(before):
            theirs.append(path)
        elif before != after:
            changes.append(FileEdit(path, before, after))
    return changes, theirs


def apply(edit: FileEdit) -> None:
    settings_files.write(edit)
    if edit.after is None:
        for folder in edit.path.parents[:2]:
            with contextlib.suppress(OSError):
                folder.rmdir()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _sealed(text: str, path: Path) -> str:
    seal = f"From Afterword ({_digest(text)}). Once edited, it is no longer updated."
    return f"{text}\n# {seal}\n" if path.suffix == ".toml" else f"{text}\n<!-- {seal} -->\n"


def _is_untouched(text: str) -> bool:
    seal = _SEAL.search(text)
    return seal is not None and seal[1] == _digest(text[: seal.start()])
