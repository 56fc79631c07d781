"""Serving hooks, searches and commands on the home's private socket or pipe, until idle, outdated or homeless."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from afterword import problems, wire
from afterword.api.served import Declined, Served
from afterword.session import hook
from afterword.session.delivery import Delivery
from afterword.worker import calls, commands
from afterword.worker.runner import Runner

if sys.platform == "win32":
    from afterword.windows.listener import PipeListener as Listener
else:
    from afterword.unix_socket import Listener

# Enough that a slow search never leaves a hook waiting.
_THREADS = 4
# Opening the store takes less, unless it is being upgraded.
_OPENING = 0.15
_MOST_UNDELIVERED = 100
_PERFORMERS = {"call": calls.perform, "command": commands.perform}


class Worker:
    def __init__(self, path: Path) -> None:
        self._path, self._build = path, wire.build()
        self._opened, self._leaving = threading.Event(), threading.Event()
        self._last_request = time.monotonic()
        self._libraries: list[Served] = []
        self._undelivered: dict[int, Delivery] = {}
        self._delivering = threading.Lock()
        # Calls may take long, so one thread is always left for hooks and pings.
        self._call_slots = threading.Semaphore(_THREADS - 1)

    def serve(self) -> None:
        # A hook must not wait the default 5 ms for a background job at each of its queries.
        sys.setswitchinterval(0.0002)
        commands.take_streams()
        store = self._path / "memory.db"
        identity = store.stat().st_ino
        # Listening comes first: opening may be an upgrade of minutes, and a worker that stays silent is killed.
        with contextlib.closing(Listener(str(self._path))) as listener:
            for number in range(_THREADS):
                threading.Thread(target=self._accept, args=(listener, number), daemon=True).start()
            self._open()
            with contextlib.suppress(OSError):
                while not self._leaving.wait(0.5) and not self._is_idle():
                    if store.stat().st_ino != identity or wire.build() != self._build or not listener.path.exists():
                        break

    def _open(self) -> None:
        cache: dict[object, Any] = {}
        self._libraries = [Served(self._path, cache) for _ in range(_THREADS)]
        self._runner = Runner(Served(self._path, cache).as_home("download"))
        gc.freeze()
        self._opened.set()
        threading.Thread(target=self._runner.run, daemon=True).start()

    def _is_idle(self) -> bool:
        quiet = time.monotonic() - self._last_request
        self._runner.quiet_for = quiet
        return self._runner.is_idle and quiet > self._runner.home.settings.worker.idle_seconds

    def _accept(self, listener: Listener, thread: int) -> None:
        while True:
            with contextlib.suppress(OSError), contextlib.closing(listener.accept(5)) as connection:
                header, _, body = connection.receive().partition(b"\n")
                if header:
                    connection.send(self._reply(thread, header.decode(errors="replace").split("\0"), body))
                if header.endswith(b"\0stop"):
                    self._leaving.set()

    def _reply(self, thread: int, header: list[str], body: bytes) -> bytes:
        build, kind, *fields = [*header, ""]
        if build != self._build:
            # Leave only if we are the old one: the caller may be a server that has run since before an upgrade.
            if not build.isdecimal() or int(build) > int(self._build):
                self._leaving.set()
            return wire.DECLINED
        if kind in ("ping", "stop"):
            return wire.ANSWERED
        if not self._opened.wait(_OPENING):
            return _state({"settled": False}) if kind == "state" else wire.DECLINED
        self._last_request, library = time.monotonic(), self._libraries[thread]
        try:
            request = int(fields[0])
            if kind == "hook":
                return self._hook(library, request, fields[1], fields[2], fields[3].split(","), body)
            if kind == "delivered":
                return self._confirm(library, request)
            if kind in _PERFORMERS:
                return self._perform(library, kind, request, body)
            home = library.as_home("loaded")
            home.reload_settings()
            return _state(self._runner.state(home))
        except Exception as error:  # noqa: BLE001 - a process edge
            problems.record(self._path, kind, error)
            # No reply, like a worker that died: the caller looks whether anything was committed.
            return b"" if kind in _PERFORMERS else wire.DECLINED

    def _hook(self, library: Served, request: int, host: str, event: str, off: list[str], payload: bytes) -> bytes:
        home, delivery = library.as_home("loaded"), Delivery(request)
        try:
            home.reload_settings()
            with self._runner.giving_way():
                output = hook.answer(home, host, event, off, payload, delivery)
        except Exception as error:  # noqa: BLE001 - a process edge
            problems.record(self._path, f"hook {host} {event}", error)
            hook.pass_over(self._path, host, event, off, payload)
            return wire.ANSWERED
        if delivery.is_pending:
            with self._delivering:
                self._undelivered[request] = delivery
                if len(self._undelivered) > _MOST_UNDELIVERED:
                    del self._undelivered[next(iter(self._undelivered))]
        return wire.ANSWERED + output

    def _confirm(self, library: Served, request: int) -> bytes:
        with self._delivering:
            delivery = self._undelivered.pop(request, None)
        if delivery:
            delivery.confirm(library.as_home("loaded"))
        return wire.ANSWERED

    def _perform(self, library: Served, kind: str, request: int, body: bytes) -> bytes:
        if not self._call_slots.acquire(blocking=False):
            return wire.DECLINED
        try:
            return wire.ANSWERED + _PERFORMERS[kind](library, request, body)
        except Declined:
            return b"" if library.has_done(request) else wire.DECLINED
        finally:
            self._call_slots.release()
            self._runner.wake()


def _state(state: dict[str, object]) -> bytes:
    return wire.ANSWERED + msgspec.json.encode({"process": os.getpid(), **state})
