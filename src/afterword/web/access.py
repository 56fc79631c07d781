"""Who may ask. Every request, for a static file too, must name this server and carry the token.

There is no cookie, because a browser would send it to every other port of 127.0.0.1 as well.
"""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self' '{import_map}'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Cache-Control": "no-store",  # erased text must not live on in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guarded(app: ASGIApp, *, token: str, port: int, import_map: str) -> ASGIApp:
    """`import_map` is the hash of the page's one inline element."""
    headers = _HEADERS | {"Content-Security-Policy": _POLICY.format(import_map=import_map)}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        await (_refusal(Request(scope), token, port) or app)(scope, receive, send_with_headers)

    return guard


def _refusal(request: Request, token: str, port: int) -> PlainTextResponse | None:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    if (host if ":" in host else f"{host}:80") not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return PlainTextResponse(f"The Host is not this server. Ask for 127.0.0.1:{port}.", 403)
    if origin not in (None, f"http://{host}"):
        return PlainTextResponse("The Origin is another site. Only Afterword's own page may ask.", 403)
    if not secrets.compare_digest(request.query_params.get("token", "").encode(errors="replace"), token.encode()):
        return PlainTextResponse("The token is missing or old. Open the address that `afterword ui` printed.", 403)
    return None
