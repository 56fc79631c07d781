"""Changing a host's settings so that everything else in them stays, and so that it can be taken back."""

from __future__ import annotations

import contextlib
import copy
import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from afterword.errors import AfterwordError, BadInput
from afterword.files import write_atomically
from afterword.hosts import json_text
from afterword.text.clean import read_text
from afterword.text.jsonc import comments_in, without_comments

Document = dict[str, Any]
# Only `setup` names these modules. Our name alone may be the user's own doing.
_OUR_ENTRY = re.compile(r"\bafterword\.(?:hooks\.client|mcp\.opening)\b")
_TOML_COMMENT = re.compile(r"#.*")


@dataclass(frozen=True, slots=True)
class FileEdit:
    """A file's text now and as it should be. None: there is no such file."""

    path: Path
    before: str | None
    after: str | None


def text_of(path: Path) -> str | None:
    try:
        return read_text(path) if path.exists() else None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error


def read_json(path: Path, *, comments: bool = False) -> Document:
    text = text_of(path) or ""
    text = without_comments(text) if comments else text
    try:
        document = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise _left_alone(path, f"is not valid JSON ({error})") from error
    if not isinstance(document, dict):
        raise _left_alone(path, "does not hold a JSON object")
    return document


def read_toml(path: Path) -> Document:
    try:
        return tomllib.loads(text_of(path) or "")
    except (ValueError, RecursionError) as error:
        raise _left_alone(path, f"is not valid TOML ({error})") from error


def edit_json(path: Path, change: Callable[[Document], None], *, remove: bool, comments: bool = False) -> FileEdit:
    text = text_of(path)
    if remove and not _is_set_up(path, text):
        return FileEdit(path, text, text)
    before = read_json(path, comments=comments)
    change = _sparing(read_json(_original(path), comments=comments), change) if remove else change
    after = _changed(path, copy.deepcopy(before), change)
    if after == before or (remove and _without_empties(after) == _without_empties(before)):
        return FileEdit(path, text, text)
    start = text or ""
    if not without_comments(start).strip():
        start = f"{start.strip()}\n{{}}\n".lstrip()
    if remove and (original := text_of(_original(path))) is not None:
        same_values = _without_empties(read_json(_original(path), comments=comments)) == _without_empties(after)
        if same_values and comments_in(original) == comments_in(start):
            return FileEdit(path, text, original)
    return _edit(path, text, json_text.rewritten(start, after))


def edit_toml(path: Path, change: Callable[[Document], None], *, remove: bool) -> FileEdit:
    import tomlkit

    text = text_of(path)
    if remove and not _is_set_up(path, text):
        return FileEdit(path, text, text)
    before = read_toml(path)
    change = _sparing(read_toml(_original(path)), change) if remove else change
    after = _changed(path, copy.deepcopy(before), change)
    if after == before:
        return FileEdit(path, text, text)
    edited = tomlkit.dumps(_changed(path, tomlkit.parse(text or ""), change))
    if remove:
        edited, original = _with_comments_of(text or "", edited), text_of(_original(path))
        same_comments = original is not None and _TOML_COMMENT.findall(original) == _TOML_COMMENT.findall(edited)
        spellings = [original, edited] if same_comments else [edited]
    else:
        # Among dotted keys, tomlkit puts a new table where it captures the keys that follow.
        spellings = [edited, f"{text or ''}\n{tomlkit.dumps(_changed(path, {}, change))}"]
    for spelling in spellings:
        with contextlib.suppress(ValueError):
            if _without_empties(tomllib.loads(spelling or "")) == _without_empties(after):
                return _edit(path, text, spelling or "")
    raise _left_alone(path, "is laid out in a way that cannot be edited safely")


def touched_by(edit: FileEdit) -> list[Path]:
    """The files that `apply` may write or delete."""
    return [edit.path, _original(edit.path)] if edit.before != edit.after else [_original(edit.path)]


def apply(edit: FileEdit, *, remove: bool) -> None:
    """Setting up keeps the first original beside the file, and removing gives its very bytes back if it can."""
    original = _original(edit.path)
    if remove and edit.after != edit.before and original.exists() and read_text(original) == edit.after:
        write_atomically(edit.path, original.read_bytes())
    elif edit.after != edit.before:
        if not remove and edit.before is not None and not _mentions_us(edit.before):
            write_atomically(original, edit.path.read_bytes())
        write(edit)
    if remove:
        original.unlink(missing_ok=True)


def write(edit: FileEdit) -> None:
    """In UTF-8, which is what the hosts read, and with the line ends that the file had."""
    if edit.after is None:
        edit.path.unlink(missing_ok=True)
        return
    if edit.path.is_symlink() and not (target := edit.path.resolve()).parent.is_dir():
        raise BadInput(f"{edit.path} is a link to {target}, whose folder does not exist. Correct the link.")
    try:
        edit.path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AfterwordError(f"Cannot create {edit.path.parent}: {error.strerror}. Check the path.") from error
    ending = "\r\n" if edit.before and b"\r\n" in edit.path.read_bytes() else "\n"
    write_atomically(edit.path, edit.after.replace("\n", ending).encode(errors="backslashreplace"))


def _edit(path: Path, before: str | None, after: str) -> FileEdit:
    """A file that we made, and that now holds nothing, goes."""
    unneeded = not after.strip("{} \n") and not _original(path).exists() and not path.is_symlink()
    return FileEdit(path, before, None if unneeded else after)


def _changed(path: Path, document: Document, change: Callable[[Document], None]) -> Document:
    try:
        change(document)
    except (AttributeError, TypeError, ValueError) as error:
        raise _left_alone(path, "has an entry of an unexpected type") from error
    return document


def _sparing(original: Document, remove: Callable[[Document], None]) -> Callable[[Document], None]:
    """A removal that leaves what the user had written about Afterword before `setup`, such as a permission."""

    def change(document: Document) -> None:
        stripped, present = copy.deepcopy(original), set(document)
        remove(stripped)
        remove(document)
        _put_back(
            document, {name: part for name, part in _without_empties(original).items() if name in present}, stripped
        )

    return change


def _put_back(document: Document, original: Document, stripped: Document) -> None:
    for name, part in original.items():
        if part == _without_empties(left := stripped.get(name)):
            continue
        if isinstance(part, dict):
            _put_back(document.setdefault(name, {}), part, left or {})
        elif isinstance(part, list):
            document.setdefault(name, []).extend(item for item in part if item not in (left or ()))
        else:
            document[name] = part


def _is_set_up(path: Path, text: str | None) -> bool:
    return _mentions_us(text) or ("afterword" in (text or "") and _original(path).exists())


def _with_comments_of(before: str, after: str) -> str:
    """A comment that follows a TOML table is parsed as part of it, but was written for what comes next."""
    import difflib

    old, new, lines = before.split("\n"), after.split("\n"), []
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lines += new[new_start:new_end] or [line for line in old[start:end] if line.lstrip().startswith("#")]
    return "\n".join(lines)


def _left_alone(path: Path, cause: str) -> BadInput:
    return BadInput(f"{path} {cause}, so it was left alone. Correct it and try again.")


def _mentions_us(text: str | None) -> bool:
    return bool(_OUR_ENTRY.search(text or ""))


def _original(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-afterword")


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: kept for name, part in value.items() if (kept := _without_empties(part)) not in ({}, [])}
