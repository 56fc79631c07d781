"""The paths in transcripts and payloads, which may have been written on another system."""

from __future__ import annotations

import ntpath
import os
import posixpath
import re

_OF_WINDOWS = re.compile(r"[A-Za-z]:[/\\]|\\\\")
_LONG_FORM = re.compile(r"\A\\\\\?\\(UNC\\)?")
_OF_GIT_BASH = re.compile(r"\A/([A-Za-z])/")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


def whole_path(path: str, folder: str | None = None) -> str | None:
    """None for an empty one. Windows spells one place in many ways, which become one, with this system's separator."""
    if not path:
        return None
    if not _OF_WINDOWS.match(path) and not _OF_WINDOWS.match(folder or ""):
        return posixpath.join(folder or "", path)
    whole = ntpath.join(folder or "", _OF_GIT_BASH.sub(r"\1:/", path))
    whole = ntpath.normpath(_LONG_FORM.sub(lambda found: "\\\\" if found[1] else "", whole))
    return (whole[:2].upper() + whole[2:]).replace("\\", os.sep)


def patched_files(patch: str, folder: str | None) -> list[str]:
    """Those that a patch in OpenAI's format changes. Several hosts give their models that tool."""
    return sorted({file for name in _PATCHED.findall(patch) if (file := whole_path(name.strip(), folder))})
