"""The worker's socket on Linux and macOS. Like `wire`, it imports only what is built into the interpreter."""

import _socket
import posix

_LONGEST_ADDRESS = 100


def address(home: str) -> str:
    path = f"{home}/worker.sock"
    encoded = path.encode("utf-8", "surrogateescape")
    if len(encoded) <= _LONGEST_ADDRESS:
        return path
    return f"/tmp/afterword-{posix.getuid()}/{int.from_bytes(encoded) % (2**89 - 1):x}.sock"


def _is_private(path: str) -> bool:
    """Whether the socket's folder is ours alone, as one under /tmp might not be."""
    if not path.startswith("/tmp/afterword-"):
        return True
    folder = posix.lstat(path.rpartition("/")[0])
    return folder.st_uid == posix.getuid() and not folder.st_mode & 0o077


class Connection:
    """A message ends where its sender closes that direction."""

    def __init__(self, socket: _socket.socket, timeout: float) -> None:
        self._socket, self._parts = socket, list[bytes]()
        socket.settimeout(timeout)

    def send(self, message: bytes) -> None:
        self._socket.sendall(message)
        try:  # noqa: SIM105 - contextlib is not built in
            self._socket.shutdown(_socket.SHUT_WR)
        except OSError:
            pass  # macOS, when the other side has gone already

    def receive(self) -> bytes:
        """After a `TimeoutError` it can be called again."""
        while part := self._socket.recv(1 << 16):
            self._parts.append(part)
        return b"".join(self._parts)

    def close(self) -> None:
        self._socket.close()


def open_connection(home: str, timeout: float) -> Connection | None:
    """None if no worker is listening."""
    socket, path = _socket.socket(_socket.AF_UNIX), address(home)
    connection = Connection(socket, timeout)
    try:
        if _is_private(path):
            socket.connect(path)
            return connection
    except BlockingIOError as error:
        socket.close()
        raise TimeoutError from error  # it has stopped accepting, and its queue is full
    except OSError:
        pass
    socket.close()
    return None


class Listener:
    """Any number of threads may accept."""

    def __init__(self, home: str) -> None:
        import socket
        from pathlib import Path

        from afterword.errors import AfterwordError

        self.path = Path(address(home))
        self.path.parent.mkdir(0o700, exist_ok=True)
        if not _is_private(str(self.path)):
            raise AfterwordError(
                f"{self.path.parent} belongs to another user. Remove it, or use a shorter AFTERWORD_HOME."
            )
        self.path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(str(self.path))
        self._socket.listen(128)

    def accept(self, timeout: float) -> Connection:
        return Connection(self._socket.accept()[0], timeout)

    def close(self) -> None:
        self.path.unlink(missing_ok=True)
