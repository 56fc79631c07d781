"""Talking to the worker. Hooks import this at every event, so it imports only what is built into the interpreter.

A request is a line of NUL-separated fields and then a body, ended by closing the sending side. The reply starts with
ANSWERED, or with DECLINED if the caller should do the work itself.
"""

import _socket
import sys

if sys.platform == "win32":
    import nt as system
else:
    import posix as system

ANSWERED, DECLINED = b"+", b"-"
_LONGEST_ADDRESS = 100


def build() -> str:
    """Differs after any upgrade or reinstall, which is how a worker learns that it is outdated."""
    return str(system.stat(__file__).st_mtime_ns)


def address(home: str) -> str:
    path = f"{home}/worker.sock"
    encoded = path.encode("utf-8", "surrogateescape")
    if len(encoded) <= _LONGEST_ADDRESS or sys.platform == "win32":
        return path
    return f"/tmp/afterword-{system.getuid()}/{int.from_bytes(encoded) % (2**89 - 1):x}.sock"


def is_private(path: str) -> bool:
    """Whether the socket's folder is ours alone, as one under /tmp might not be."""
    if not path.startswith("/tmp/afterword-") or sys.platform == "win32":
        return True
    folder = system.lstat(path.rpartition("/")[0])
    return folder.st_uid == system.getuid() and not folder.st_mode & 0o077


def connect(home: str, timeout: float | None) -> "_socket.socket | None":
    """None if no worker is listening."""
    if sys.platform == "win32":
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        path = address(home)
        connection.settimeout(timeout)
        if is_private(path):
            connection.connect(path)
            return connection
    except OSError:
        pass
    connection.close()
    return None


def exchange(connection: "_socket.socket", fields: list[str], body: bytes) -> bytes:
    """The reply, which is empty if the worker died. Raises `TimeoutError` if it is too slow."""
    parts = []
    try:
        connection.sendall("\0".join([build(), *fields]).encode() + b"\n" + body)
        connection.shutdown(_socket.SHUT_WR)
        while part := connection.recv(1 << 16):
            parts.append(part)
    except ConnectionError:
        return b""
    finally:
        connection.close()
    return b"".join(parts)
