"""The models that a home is set to use, loaded once for the whole process."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from afterword.errors import AfterwordError
from afterword.files import write_atomically
from afterword.models import files

if TYPE_CHECKING:
    from afterword.models.encoder import Encoder

# What a caller may wait for: a download, a load from disk, only what is loaded already, or nothing.
Access = Literal["download", "disk", "loaded", "none"]
_RETRY_AFTER = 3600

_loaded: dict[Path, Encoder] = {}
_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class ModelState:
    name: str | None
    state: Literal["ready", "missing", "off"]
    problem: str | None = None


def state_of(model: str | None, home: Path) -> ModelState:
    if model is None or files.is_ready(model):
        return ModelState(model, "ready" if model else "off")
    note = _failure_note(home)
    return ModelState(model, "missing", note.read_text(encoding="utf-8") if note.exists() else None)


def fetch(model: str, home: Path) -> None:
    """Make the model ready, or raise. A failure is noted so that ordinary commands do not try again and again."""
    try:
        if not files.is_ready(model):
            files.fetch(model)
    except AfterwordError as error:
        write_atomically(_failure_note(home), str(error))
        raise
    _failure_note(home).unlink(missing_ok=True)


def load(model: str | None, home: Path, access: Access) -> Encoder | None:
    """None if the model is off or cannot be had now, and then words alone answer."""
    if model is None or access == "none":
        return None
    folder = files.folder_of(model)
    if folder in _loaded or access == "loaded":
        return _loaded.get(folder)
    if not files.is_ready(model):
        note = _failure_note(home)
        if access != "download" or (note.exists() and 0 <= time.time() - note.stat().st_mtime < _RETRY_AFTER):
            return None
        try:
            fetch(model, home)
        except AfterwordError:
            return None
    from afterword.models.encoder import Encoder

    with _loading:
        try:
            if folder not in _loaded:
                _loaded[folder] = Encoder(folder)
        except Exception:  # noqa: BLE001 - ONNX Runtime's errors share no base class
            # A damaged file. Without it the model reads as missing, and is made again from the download.
            files.discard(model)
    return _loaded.get(folder)


def _failure_note(home: Path) -> Path:
    return home / "download-failed.txt"
