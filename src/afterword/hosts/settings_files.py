"""Changing a host's settings so that everything else in them stays, and so that it can be taken back."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from afterword.errors import BadInput
from afterword.files import write_atomically
from afterword.hosts.host import Edit
from afterword.hosts.launching import HOOK_MODULE
from afterword.text.cleaning import read_text

Document = dict[str, Any]


def read_json(path: Path) -> tuple[str | None, Document]:
    text = read_text(path) if path.exists() else None
    try:
        document = json.loads(text) if text and text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path} is not valid JSON ({error}), so it was left alone. Correct it and try again."
        ) from error
    if not isinstance(document, dict):
        raise BadInput(f"{path} does not hold a JSON object, so it was left alone. Correct it and try again.")
    return text, document


def edit_json(path: Path, change: Callable[[Document], None]) -> Edit:
    text, before = read_json(path)
    after = json.loads(json.dumps(before))
    try:
        change(after)
    except (AttributeError, TypeError) as error:
        raise BadInput(
            f"{path} has an entry of an unexpected type, so it was left alone. Correct it and try again."
        ) from error
    if after == before:
        return Edit(path, text, text)
    if _original(path).exists():
        original_text, original = read_json(_original(path))
        if _without_empties(original) == _without_empties(after):
            return Edit(path, text, original_text)
    elif not after:
        return Edit(path, text, None)
    indent = re.search(r"^([ \t]+)\"", text or "", re.MULTILINE)
    return Edit(path, text, json.dumps(after, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n")


def apply(edit: Edit, *, remove: bool) -> None:
    """Setting up keeps the first original beside the file, and removing gives its very bytes back if it can."""
    original = _original(edit.path)
    if edit.after is None:
        edit.path.unlink(missing_ok=True)
    elif remove and original.exists() and read_text(original) == edit.after:
        write_atomically(edit.path, original.read_bytes())
    elif edit.after != edit.before:
        edit.path.parent.mkdir(parents=True, exist_ok=True)
        if not remove and edit.before is not None and "afterword" not in edit.before.lower():
            write_atomically(original, edit.path.read_bytes())
        write_atomically(edit.path, edit.after.encode(errors="backslashreplace"))
    if remove:
        original.unlink(missing_ok=True)


def is_our_hook(hook: object) -> bool:
    return HOOK_MODULE in json.dumps(hook)


def set_hooks(document: Document, wanted: dict[str, Document]) -> None:
    """Leave exactly these groups of ours, one for each event, in a `hooks` table. Others' hooks keep their places."""
    table = document.setdefault("hooks", {})
    for event in dict.fromkeys([*table, *wanted]):
        groups = table.get(event, [])
        ours = [group for group in groups if is_our_hook(group)] if isinstance(groups, list) else []
        if ours == ([wanted[event]] if event in wanted else []):
            continue
        for group in ours:
            group["hooks"] = [hook for hook in group["hooks"] if not is_our_hook(hook)]
            if not group["hooks"]:
                groups.remove(group)
        if event in wanted:
            groups.append(wanted[event])
        table[event] = groups
        drop_if_empty(table, event)
    drop_if_empty(document, "hooks")


def drop_if_empty(document: Document, name: str) -> None:
    if not document.get(name, True):
        del document[name]


def _original(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-afterword")


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: kept for name, part in value.items() if (kept := _without_empties(part)) not in ({}, [])}
