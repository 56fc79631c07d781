"""Reading and changing `config.toml`."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec

from afterword.errors import BadInput
from afterword.files import write_atomically
from afterword.settings import Settings
from afterword.text.clean import read_text

_YES_OR_NO = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def described(settings: Settings) -> Iterator[tuple[str, Any, str]]:
    """Each setting's key, value and meaning."""
    for section in fields(settings):
        values = getattr(settings, section.name)
        for entry in fields(values):
            value = msgspec.to_builtins(getattr(values, entry.name))
            yield (
                f"{section.name}.{entry.name}",
                list(value) if isinstance(value, tuple) else value,
                entry.metadata["meaning"],
            )


def value_of(settings: Settings, key: str) -> Any:
    values = {name: value for name, value, _ in described(settings)}
    if key not in values:
        near = difflib.get_close_matches(key, values, 1) or [name for name in values if name.endswith(f".{key}")]
        advice = f"Did you mean {near[0]}?" if near else "`afterword config list` shows them all."
        raise BadInput(f"There is no setting {key!r}. {advice}")
    return values[key]


def load(path: Path) -> Settings:
    return _parse(read_text(path, 1 << 20), path) if path.exists() else Settings()


def change(path: Path, key: str, value: object) -> None:
    """Set one key, keeping the file's comments. Text is read as the setting's type."""
    import tomlkit

    default = value_of(Settings(), key)
    try:
        document = tomlkit.parse(read_text(path, 1 << 20) if path.exists() else "")
        section, name = key.split(".")
        document.setdefault(section, {})[name] = _as_type_of(default, value) if isinstance(value, str) else value
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Correct or delete it.") from error
    text = tomlkit.dumps(document)
    _parse(text, path)
    write_atomically(path, text)


def _as_type_of(default: object, text: str) -> object:
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        return _YES_OR_NO.get(text.strip().lower(), text)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    if isinstance(default, list) and not isinstance(value, list):
        return [text] if text else []
    return value


def _parse(text: str, path: Path) -> Settings:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Correct or delete it.") from error
    try:
        for section, entries in document.items():
            for name in entries if isinstance(entries, dict) else [None]:
                value_of(Settings(), f"{section}.{name}" if name else section)
        return msgspec.convert(document, Settings)
    except (msgspec.ValidationError, BadInput) as error:
        problem = str(error).replace("`$.", "`").rstrip(".")
        raise BadInput(f"Bad setting for {path}: {problem}{'' if problem.endswith('?') else '.'}") from error
