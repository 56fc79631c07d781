"""Serving the page on 127.0.0.1."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import queue
import secrets
import signal
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import get_args

import msgspec
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from afterword import problems
from afterword.api import Afterword
from afterword.errors import AfterwordError, BadInput, StoreBusy
from afterword.home import home_path
from afterword.text.clean import clean
from afterword.web import (
    actions,  # noqa: F401 - the last two declare the endpoints
    assets,
    views,  # noqa: F401 - the last two declare the endpoints
)
from afterword.web.access import guarded
from afterword.web.declare import ENDPOINTS, EVERY_PROJECT, Endpoint, Lane, Visit

_LARGEST_BODY = 1 << 20
Work = Callable[[Afterword], bytes]


def serve(open_library: Callable[[], Afterword], project: str | None, port: int, ready: Callable[[str], None]) -> None:
    """Until it is interrupted or terminated. `ready` is given the address once connections are accepted."""
    with _listen(port) as listening, contextlib.ExitStack() as stack:
        token, port = secrets.token_urlsafe(32), listening.getsockname()[1]
        found = assets.load(token)
        desks = {lane: stack.enter_context(contextlib.closing(_Desk(open_library()))) for lane in get_args(Lane)}
        app = guarded(_Site(found.files, desks, project), token=token, port=port, import_map=found.import_map_hash)
        server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_level="critical",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
            )
        )
        # Uvicorn raises the signal again when it has stopped, for whichever handler was there before it.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        ready(f"http://127.0.0.1:{port}/?token={token}")
        server.run([listening])


def _listen(port: int) -> socket.socket:
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
        raise AfterwordError(f"Cannot listen on port {port}: {cause}. Give another --port, or 0 for any.") from error
    # Without this, a reply's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


class _Desk:
    """A library and the one thread that uses it. It is a daemon, so that Ctrl-C does not wait out a long read."""

    def __init__(self, library: Afterword) -> None:
        self._waiting: queue.SimpleQueue[tuple[Work, Future[bytes]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, args=[library], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join(1)

    async def do(self, work: Work) -> bytes:
        done: Future[bytes] = Future()
        self._waiting.put((work, done))
        return await asyncio.wrap_future(done)

    def _serve(self, library: Afterword) -> None:
        while request := self._waiting.get():
            work, done = request
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(work(library))
                except Exception as error:  # noqa: BLE001 - raised again where the request waits
                    done.set_exception(error)
        library.close()


class _Site:
    def __init__(self, files: dict[str, tuple[bytes, str]], desks: dict[Lane, _Desk], project: str | None) -> None:
        self._files, self._desks, self._project = files, desks, project

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except ClientDisconnect:
            return
        except AfterwordError as error:
            status = 400 if isinstance(error, BadInput) else 503 if isinstance(error, StoreBusy) else 409
            response = PlainTextResponse(clean(str(error)), status)
        except Exception as error:  # noqa: BLE001 - the edge of the process, and `doctor` shows the record
            problems.record(home_path(), "the web page", error)
            response = PlainTextResponse(f"Unexpected {problems.describe(error)}. Run `afterword doctor`.", 500)
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        path = request.scope["path"]
        endpoint = ENDPOINTS.get(path.removeprefix("/api/"))
        if endpoint is None and path not in self._files:
            return PlainTextResponse("There is nothing at this address.", 404)
        method = endpoint.method if endpoint else "GET"
        if request.method.replace("HEAD", "GET") != method:
            return PlainTextResponse(f"This address takes only {method}.", 405, {"Allow": method})
        if endpoint is None:
            content, media_type = self._files[path]
            return Response(content, media_type=media_type)
        return Response(await self._ask(endpoint, request), media_type="application/json")

    async def _ask(self, endpoint: Endpoint, request: Request) -> bytes:
        query = {name: value for name, value in request.query_params.items() if value and name != "token"}
        chosen = query.pop("project", None)
        arguments = endpoint.arguments(query if endpoint.method == "GET" else await _body(request))
        project = self._project if chosen in (None, EVERY_PROJECT) else chosen

        def work(library: Afterword) -> bytes:
            library.config()  # reads the settings again, if another process has changed them
            return msgspec.json.encode(endpoint.answer(Visit(library, project, chosen == EVERY_PROJECT), **arguments))

        return await self._desks[endpoint.lane].do(work)


async def _body(request: Request) -> object:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > _LARGEST_BODY:
            raise BadInput(f"The request is over {_LARGEST_BODY:,} bytes. Send less.")
    try:
        return msgspec.json.decode(body or b"{}")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"The request is not JSON: {error}.") from error
