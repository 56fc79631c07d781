"""The worker's end of its named pipe."""

from __future__ import annotations

import sys

# ruff: noqa: E402 - the assertion makes type checkers on other systems skip the rest
assert sys.platform == "win32"

import _winapi
import contextlib
import ctypes
import msvcrt
import os
import threading
from pathlib import Path

from afterword.windows.calls import only_this_user
from afterword.windows.pipe import LOCKED_BYTE, PipeConnection, address

_REJECT_REMOTE_CLIENTS = 8
_BUFFER = 1 << 16


class PipeListener:
    """Any number of threads may accept."""

    def __init__(self, home: str) -> None:
        self.path = Path(address(home))
        self._name, self._access = rf"\\.\pipe\afterword-{os.urandom(16).hex()}", only_this_user()
        self._next, self._turn = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE), threading.Lock()
        self._file = self.path.open("wb", buffering=0)
        self._file.write(self._name.encode().ljust(LOCKED_BYTE))
        msvcrt.locking(self._file.fileno(), msvcrt.LK_LOCK, 1)

    def accept(self, timeout: float) -> PipeConnection:
        with self._turn:
            # There is always one more, so that the name is never free.
            handle, self._next = self._next, self._instance()
            try:
                _winapi.ConnectNamedPipe(handle, overlapped=True).GetOverlappedResult(True)
            except OSError:
                _winapi.CloseHandle(handle)
                raise
        return PipeConnection(handle, timeout)

    def close(self) -> None:
        self._file.close()
        with contextlib.suppress(OSError):
            self.path.unlink()

    def _instance(self, flags: int = 0) -> int:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        most, access = _winapi.PIPE_UNLIMITED_INSTANCES, ctypes.addressof(self._access)
        return _winapi.CreateNamedPipe(self._name, flags, _REJECT_REMOTE_CLIENTS, most, _BUFFER, _BUFFER, 0, access)
