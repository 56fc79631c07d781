"""Serving hooks and searches on the home's private socket, until idle, outdated or homeless."""

from __future__ import annotations

import contextlib
import gc
import os
import socket
import sys
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from afterword import problems, wire
from afterword.api import Afterword
from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.session.hook import answer
from afterword.worker import calls
from afterword.worker.runner import Runner

# Enough that a slow search never leaves a hook waiting.
_THREADS = 4


class Worker:
    def __init__(self, path: Path) -> None:
        self._path, self._build = path, wire.build()
        self._cache: dict[object, Any] = {}
        self._leaving = threading.Event()
        self._last_request = time.monotonic()
        self._runner = Runner(self._open())
        # Calls may take long, so one thread is always left for hooks.
        self._call_slots = threading.Semaphore(_THREADS - 1)

    def serve(self) -> None:
        # A hook must not wait the default 5 ms for a background job at each of its queries.
        sys.setswitchinterval(0.0002)
        address, store = Path(wire.address(str(self._path))), (self._path / "memory.db").stat().st_ino
        address.parent.mkdir(0o700, exist_ok=True)
        if not wire.is_private(str(address)):
            raise AfterwordError(
                f"{address.parent} belongs to another user. Remove it, or use a shorter AFTERWORD_HOME."
            )
        address.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(address))
        listener.listen(128)
        gc.freeze()
        for _ in range(_THREADS):
            threading.Thread(target=self._accept, args=(listener, self._library()), daemon=True).start()
        threading.Thread(target=self._runner.run, daemon=True).start()
        with contextlib.suppress(OSError):
            while not self._leaving.wait(0.5) and not self._is_idle():
                if (
                    (self._path / "memory.db").stat().st_ino != store
                    or wire.build() != self._build
                    or not address.exists()
                ):
                    break
        address.unlink(missing_ok=True)

    def _open(self) -> Home:
        home = Home(self._path)
        home.cache, home.agent = self._cache, None
        return home

    def _library(self) -> Afterword:
        library = Afterword(self._path)
        library._home.cache = self._cache
        return library

    def _is_idle(self) -> bool:
        quiet = time.monotonic() - self._last_request
        self._runner.quiet_for = quiet
        return self._runner.is_idle and quiet > self._runner.home.settings.worker.idle_seconds

    def _accept(self, listener: socket.socket, library: Afterword) -> None:
        while True:
            with contextlib.suppress(OSError), listener.accept()[0] as connection:
                connection.settimeout(5)
                request = b"".join(iter(lambda: connection.recv(1 << 18), b""))
                if request:
                    connection.sendall(self._reply(library, request))
                if request.partition(b"\n")[0].endswith(b"\0stop"):
                    self._leaving.set()

    def _reply(self, library: Afterword, request: bytes) -> bytes:
        header, _, body = request.partition(b"\n")
        build, kind, *fields = [*header.decode(errors="replace").split("\0"), ""]
        if build != self._build:
            # Leave only if we are the old one: the caller may be a server that has run since before an upgrade.
            if not self._build.isdecimal() or not build.isdecimal() or int(build) > int(self._build):
                self._leaving.set()
            return wire.DECLINED
        self._last_request, home = time.monotonic(), library._home
        try:
            home.reload_settings()
            if kind == "hook":
                home.models, home.agent = "loaded", None
                with self._runner.giving_way():
                    return wire.ANSWERED + answer(home, fields[0], fields[1], fields[2].split(","), body)
            if kind == "call":
                return self._call(library, body)
            return wire.ANSWERED + msgspec.json.encode({"process": os.getpid(), **self._runner.state(home)})
        except Exception as error:  # noqa: BLE001 - a process edge
            problems.record(self._path, " ".join([kind, *fields[:2]]).strip(), error)
            return wire.ANSWERED if kind == "hook" else wire.DECLINED

    def _call(self, library: Afterword, body: bytes) -> bytes:
        if not self._call_slots.acquire(blocking=False):
            return wire.DECLINED
        try:
            library._home.models = "disk"
            return wire.ANSWERED + calls.perform(library, body)
        finally:
            self._call_slots.release()
            self._runner.wake()
