"""Calls that differ between operating systems."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Windows lets nobody read a locked byte, so the one that is locked lies beyond what a lock file holds.
_LOCKED_BYTE = 1 << 20


@contextlib.contextmanager
def file_lock(path: Path, *, wait: bool = True) -> Iterator[int | None]:
    """Gives the locked file's descriptor, or None if another process holds it. The lock ends with its process."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor if _lock(descriptor, wait=wait) else None
    finally:
        unlock(descriptor)
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    """It needs no right to write."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return False
    try:
        return not _lock(descriptor, wait=False)
    finally:
        unlock(descriptor)
        os.close(descriptor)


def _lock(descriptor: int, *, wait: bool) -> bool:
    if sys.platform == "win32":
        import msvcrt

        # Its own waiting gives up after ten seconds.
        while not (held := _set_lock(descriptor, msvcrt.LK_NBLCK)) and wait:
            time.sleep(0.02)
        return held
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True


def unlock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        _set_lock(descriptor, msvcrt.LK_UNLCK)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_UN)


if sys.platform == "win32":

    def _set_lock(descriptor: int, mode: int) -> bool:
        import msvcrt

        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, mode, 1)
        except PermissionError:
            return False
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)
        return True


def flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # A plain fsync stops at the drive's cache, but is all that a network folder has.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def detached() -> dict[str, Any]:
    """Popen's options for a child that outlives this process and its terminal, and opens no window."""
    if sys.platform == "win32":
        import subprocess

        # Not DETACHED_PROCESS: each program that it then started, such as git, would open a console.
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def exit_after(seconds: float) -> None:
    """With code 0, even from inside a regular expression, during which no other Python thread can run."""
    if sys.platform == "win32":
        from afterword.windows import calls

        calls.exit_after(seconds)
    else:
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)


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
    # One that has gone already, or that a sandbox keeps us from, is found by whoever waits for it to end.
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import subprocess

            if group:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process)], capture_output=True, check=False)
            os.kill(process, signal.SIGTERM)
        else:
            (os.killpg if group else os.kill)(process, signal.SIGKILL)
