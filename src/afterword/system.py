"""Calls that differ between operating systems. Without them Afterword runs with no worker."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

HAS_WORKER = sys.platform != "win32"


@contextlib.contextmanager
def file_lock(path: Path, *, wait: bool = True) -> Iterator[int | None]:
    """Gives the locked file's descriptor, or None if another process holds it. The lock ends with its process."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        held = True
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                held = False
        yield descriptor if held else None
    finally:
        os.close(descriptor)


def unlock(descriptor: int) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_UN)


def birthmark(path: Path) -> str | None:
    """What stays the same when a file or folder is renamed, and differs for a copy. Inodes alone are reused."""
    try:
        status = path.stat()
    except OSError:
        return None
    born = getattr(status, "st_birthtime", None) or _linux_birth(path)
    return f"{status.st_ino}:{born}" if born else None


def _linux_birth(path: Path) -> str | None:
    import ctypes

    current_folder, wants_birth, birth_at = -100, 0x800, 80
    statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
    result = ctypes.create_string_buffer(256)
    if statx is None or statx(current_folder, os.fsencode(path), 0, wants_birth, result):
        return None
    given = int.from_bytes(result.raw[:4], sys.byteorder)
    return result.raw[birth_at : birth_at + 12].hex() if given & wants_birth else None


def lower_thread_priority() -> None:
    # Only Linux has a priority for each thread; elsewhere this would slow the hooks too.
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)


def kill(process: int, *, group: bool = False) -> None:
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            os.kill(process, signal.SIGTERM)
        else:
            (os.killpg if group else os.kill)(process, signal.SIGKILL)
