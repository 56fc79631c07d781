"""Writing a file so that a crash leaves either the old content or the new."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from afterword.errors import AfterwordError, BadInput
from afterword.system import flush_to_disk


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a scratch file that takes `path`'s place on success. A link keeps pointing at it, and its mode is kept."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise BadInput(f"{path} is a folder or a device. Give the name of a file.")
    if not target.parent.is_dir():
        raise BadInput(f"The folder {path.parent} does not exist. Create it, or choose another place.")
    scratch = target.with_name(f".afterword-{os.urandom(6).hex()}.tmp")
    try:
        scratch.touch(0o600)
        yield scratch
        with scratch.open("rb+") as written:
            flush_to_disk(written.fileno())
        if target.exists():
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
        scratch.replace(target)
    except OSError as error:
        raise AfterwordError(f"Cannot write {path}: {error.strerror}. Check the disk and the permissions.") from error
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
