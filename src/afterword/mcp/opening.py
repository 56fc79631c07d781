"""Answering a client's opening requests before the SDK, or the library, has been imported.

Those imports take over a second, and Codex starts its turn without a server that is so slow. So the handshake and the
listings, whose replies never vary, are answered here, from a copy in the home. At the first request of any other kind the
SDK takes over, and is told the handshake again. A test holds these replies equal to the SDK's.

Hosts start this module in place of the command line, to which it hands any options.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
from pathlib import Path

from afterword import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from afterword.mcp.offer import Menu

    Record = dict[str, Any]

_COPY = "mcp-opening.json"
_HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS_VERSION = "2026-07-28"
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "afterword", "version": __version__}
_CAPABILITIES = {"resources": {"listChanged": False, "subscribe": False}, "tools": {"listChanged": False}}
_REPLAYED = "afterword-replayed"
# How long a request that is being worked on may outlast the input.
_LAST_REPLIES = 10.0


class _Wire:
    """Standard input and output, kept for the protocol: whatever else is printed goes to standard error."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.again: list[bytes] = []
        self._unanswered: set[str] = set()
        self._answered = threading.Condition()

    def next_line(self) -> bytes:
        return self.again.pop(0) if self.again else self._input.readline()

    def readline(self) -> str:
        """The SDK drops its work at the end of the input, so that end is held back until every request has its reply."""
        line = self.next_line()
        message = _message(line)
        with self._answered:
            if "id" in message and "method" in message:
                self._unanswered.add(repr(message["id"]))
            elif message.get("method") == "notifications/cancelled":
                self._unanswered.discard(repr(_object(message, "params").get("requestId")))
            elif not line:
                self._answered.wait_for(lambda: not self._unanswered, _LAST_REPLIES)
        return line.decode(errors="replace")

    def write(self, text: str) -> None:
        identifier = json.loads(text).get("id")
        if identifier != _REPLAYED:
            self._output.write(text.encode())
            self._output.flush()
        with self._answered:
            self._unanswered.discard(repr(identifier))
            self._answered.notify()

    def flush(self) -> None:
        """Each message has been flushed already."""


def keep_copy(offer: Menu) -> None:
    """Of the everyday offer's opening. Without one, the server is only slower to start."""
    from afterword.errors import AfterwordError
    from afterword.files import write_atomically

    with contextlib.suppress(AfterwordError):
        if _kept_copy(offer.home) != offer.opening:
            write_atomically(offer.home / _COPY, json.dumps({_edition(): offer.opening}))


def _kept_copy(home: Path) -> Record:
    try:
        return _object(json.loads((home / _COPY).read_bytes()), _edition())
    except (OSError, ValueError):
        return {}


def _edition() -> str:
    """Differs whenever the tools may."""
    return f"{__version__}:{sum(path.stat().st_mtime_ns for path in Path(__file__).parent.rglob('*.py'))}"


def serve_stdio(opening: Record, offer: Callable[[], Menu]) -> None:
    """Until the input closes."""
    wire, handshake = _Wire(), list[bytes]()
    while line := wire.next_line():
        message = _message(line)
        if message.get("method") == "notifications/initialized":
            handshake.append(line)
        elif (result := _known_result(opening, message, greeted=bool(handshake))) is not None:
            wire.write(
                json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}, separators=(",", ":")) + "\n"
            )
            if message["method"] == "initialize":
                handshake.append(json.dumps(message | {"id": _REPLAYED}).encode() + b"\n")
        else:
            wire.again = [*handshake, line]
            from afterword.mcp import server

            server.serve(offer(), wire)
            return


def _message(line: bytes) -> Record:
    try:
        return _object(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _object(value: object, name: str | None = None) -> Record:
    """The object, or the one in it with that name. Empty for anything else."""
    value = value.get(name) if name and isinstance(value, dict) else value
    return value if isinstance(value, dict) else {}


def _known_result(opening: Record, message: Record, *, greeted: bool) -> dict[str, Any] | None:
    method, given = message.get("method"), _object(message, "params")
    if not isinstance(method, str) or type(message.get("id")) not in (int, str):
        return None
    listings: dict[str, Record] = opening["listings"]
    about: Record = {"capabilities": _CAPABILITIES} | opening["about"]
    if method == "initialize":
        usual = given.get("protocolVersion") in _HANDSHAKE_VERSIONS and given.keys() >= {"capabilities", "clientInfo"}
        return about | {"protocolVersion": given["protocolVersion"], "serverInfo": _SERVER} if usual else None
    if greeted:
        return listings.get(method)
    result = (
        about | {"supportedVersions": [_STATELESS_VERSION]} if method == "server/discover" else listings.get(method)
    )
    if result is None or _object(given, "_meta").get(f"{_META}protocolVersion") != _STATELESS_VERSION:
        return None
    return result | {
        "cacheScope": "private",
        "resultType": "complete",
        "ttlMs": 0,
        "_meta": {f"{_META}serverInfo": _SERVER},
    }


def main() -> None:
    home = Path(os.environ.get("AFTERWORD_HOME") or "~/.afterword").expanduser().absolute()
    had_store = (home / "memory.db").exists()

    def offer() -> Menu:
        from afterword.mcp.offer import Menu

        return Menu(home, None, "everyday", had_store=had_store)

    if sys.argv[1:] != ["mcp"]:
        import runpy

        # In this process: on Windows, `exec` ends the one that the host is watching.
        runpy.run_module("afterword", run_name="__main__")
        return
    if not (opening := _kept_copy(home)):
        keep_copy(made := offer())
        opening = made.opening
    serve_stdio(opening, offer)


if __name__ == "__main__":
    main()
