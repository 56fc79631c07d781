"""Talking to the worker. Hooks import this at every event, so it imports only what is built into the interpreter.

Each side of a connection sends one message. A request is a line of NUL-separated fields and then a body. The reply starts
with ANSWERED, or with DECLINED if nothing was done and the caller should do the work itself. It is empty if the worker
died. Workers and callers of different releases meet at an upgrade, so the first field is always the build.
"""

import sys

if sys.platform == "win32":
    import nt as system

    from afterword.windows.pipe import PipeConnection as Connection
    from afterword.windows.pipe import open_connection
else:
    import posix as system

    from afterword.unix_socket import Connection as Connection
    from afterword.unix_socket import open_connection

ANSWERED, DECLINED = b"+", b"-"
# A worker that is busy still answers a ping from another thread. One that does not within this time is frozen.
_PING_EVERY, _PING_TIMEOUT = 1.0, 2.5
_MOST_PINGS = 600


def build() -> str:
    """Differs after any upgrade or reinstall, which is how a worker learns that it is outdated."""
    return str(system.stat(__file__).st_mtime_ns)


def new_request() -> int:
    """An id, by which a request that arrives twice is carried out once."""
    return int.from_bytes(system.urandom(8)) >> 1


def ask(home: str, fields: list[str], body: bytes, timeout: float) -> bytes:
    """With no worker, the reply is DECLINED. Raises `TimeoutError` if it is too slow."""
    return _exchange(home, fields, body, timeout, 0)


def ask_patiently(home: str, fields: list[str], body: bytes) -> bytes:
    """For work that may take minutes. Raises `TimeoutError` within seconds if the worker is frozen."""
    return _exchange(home, fields, body, _PING_EVERY, _MOST_PINGS)


def ping(home: str) -> bytes:
    return ask(home, ["ping"], b"", _PING_TIMEOUT)


def _exchange(home: str, fields: list[str], body: bytes, timeout: float, pings: int) -> bytes:
    connection = open_connection(home, timeout)
    if connection is None:
        return DECLINED
    try:
        connection.send("\0".join([build(), *fields]).encode() + b"\n" + body)
        for _ in range(pings):
            try:
                return connection.receive()
            except TimeoutError:
                ping(home)
        return connection.receive()
    except ConnectionError:
        return b""
    finally:
        connection.close()
