"""Connecting to the worker's named pipe. Like `wire`, it imports only what is built into the interpreter.

Any user can take a pipe's name that is free. So each worker draws a new one, and keeps it in a file in the home.
"""

import sys

# ruff: noqa: E402 - the assertion makes type checkers on other systems skip the rest
assert sys.platform == "win32"

import _winapi
import msvcrt

# In the file that has the name. The worker has this byte locked for as long as it lives.
LOCKED_BYTE = 64
# SECURITY_SQOS_PRESENT with no level set: the other end cannot act as this user.
_ANONYMOUS = 0x100000
_LENGTH = 8


def address(home: str) -> str:
    return f"{home}/worker.sock"


class PipeConnection:
    """A pipe cannot be closed in one direction, so a message starts with its length."""

    def __init__(self, handle: int, timeout: float) -> None:
        self._handle, self._timeout, self._received = handle, int(timeout * 1000), bytearray()

    def send(self, message: bytes) -> None:
        data = len(message).to_bytes(_LENGTH) + message
        try:
            written = self._finish(_winapi.WriteFile(self._handle, data, overlapped=True)[0])
        except OSError as error:
            raise ConnectionError from error
        if written != len(data):
            raise TimeoutError

    def receive(self) -> bytes:
        """After a `TimeoutError` it can be called again."""
        received = self._received
        while len(received) < _LENGTH + int.from_bytes(received[:_LENGTH]):
            try:
                reading = _winapi.ReadFile(self._handle, 1 << 16, overlapped=True)[0]
                size = self._finish(reading)
            except OSError as error:
                raise ConnectionError from error
            if not size:
                raise TimeoutError
            received += reading.getbuffer() or b""
        return bytes(received[_LENGTH:])

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _finish(self, operation: "_winapi.Overlapped") -> int:
        """How many bytes it moved in time."""
        if _winapi.WaitForMultipleObjects([operation.event], False, self._timeout) == _winapi.WAIT_TIMEOUT:
            operation.cancel()
        return operation.GetOverlappedResult(True)[0]


def open_connection(home: str, timeout: float) -> PipeConnection | None:
    """None if no worker is listening."""
    access, flags = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | _ANONYMOUS
    try:
        name = _name(home)
        while True:
            try:
                return PipeConnection(_winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0), timeout)
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY:
                    raise
            _winapi.WaitNamedPipe(name, int(timeout * 1000))
    except OSError as error:
        if error.winerror == _winapi.ERROR_SEM_TIMEOUT:
            raise TimeoutError from error
        return None


def _name(home: str) -> str:
    """Raises `FileNotFoundError` for a name that a killed worker has left behind, which another user may have taken."""
    with open(address(home), "rb", buffering=0) as file:  # noqa: PTH123 - pathlib is not built in
        name = file.read(LOCKED_BYTE).decode("ascii", "replace").strip()
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return name
    raise FileNotFoundError
