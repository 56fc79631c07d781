"""Streamable HTTP, for this machine only. The SDK checks Host and Origin; the token keeps other users out."""

from __future__ import annotations

import contextlib
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from afterword.errors import AfterwordError
from afterword.files import write_atomically
from afterword.mcp import server
from afterword.mcp.offer import Menu


def serve_http(offer: Menu, port: int, announce: Callable[[str, str], None]) -> None:
    """Until it is interrupted. `announce` is given the address and the token once connections are accepted."""
    token = _token(offer.home)
    app = server.build(offer).streamable_http_app(json_response=True, stateless_http=True, host="127.0.0.1")
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise AfterwordError(f"Cannot listen on port {port}: {error.strerror}. Give another --port.") from error
    with listening, contextlib.suppress(KeyboardInterrupt):
        announce(f"http://127.0.0.1:{listening.getsockname()[1]}/mcp", token)
        config = uvicorn.Config(_guarded(app, token), log_level="error", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listening])


def _token(home: Path) -> str:
    """Kept between runs, so that a client's settings stay valid."""
    path = home / "mcp-token"
    with contextlib.suppress(FileNotFoundError):
        if token := path.read_text(encoding="utf-8", errors="replace").strip():
            return token
    home.mkdir(0o700, parents=True, exist_ok=True)
    write_atomically(path, token := secrets.token_urlsafe(32))
    return token


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        if scope["type"] == "lifespan" or (
            scheme.lower() == b"bearer" and secrets.compare_digest(given, token.encode())
        ):
            await app(scope, receive, send)
        else:
            reason = {"error": "Send the token that `afterword mcp --http` printed, as `Authorization: Bearer TOKEN`."}
            await JSONResponse(reason, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guard
