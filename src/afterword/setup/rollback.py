"""Changing several files, or none."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.files import write_atomically


@contextlib.contextmanager
def all_or_nothing(paths: Iterable[Path]) -> Iterator[None]:
    """If the block fails, these files get their bytes back, and the folders that were made for them go."""
    kept = {path: _bytes_of(path) for path in paths}
    missing = {folder for path in kept for folder in path.parents if not folder.exists()}
    try:
        yield
    except BaseException as error:
        if lost := [str(path) for path, content in kept.items() if not _put_back(path, content)]:
            raise AfterwordError(f"{error} These files could not be put back: {', '.join(lost)}.") from error
        for folder in sorted(missing, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _put_back(path: Path, content: bytes | None) -> bool:
    try:
        if _bytes_of(path) == content:
            return True
        if content is None:
            path.resolve().unlink()  # a link that led nowhere is the user's, and stays
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
    except (OSError, AfterwordError):
        return False
    return True
