"""Starting, finding and stopping a home's worker."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from afterword import system, wire
from afterword.errors import AfterwordError, WorkerLost

LOCK = "worker.lock"
_POLL = 0.02
_SILENCE = _DYING = 5.0


def python_command(*arguments: str) -> list[str]:
    """Isolated, so that neither the current folder nor another project's environment can shadow our imports."""
    return [sys.executable, "-I", "-X", "utf8", *arguments]


def process_id(home: Path) -> int | None:
    """Of the process that holds the worker's lock. 0 if it has only just taken it."""
    return int((home / LOCK).read_text(encoding="ascii") or 0) if system.is_locked(home / LOCK) else None


def start(home: Path) -> None:
    """Returns at once. Of several that start together, all but one find another answering and exit."""
    with contextlib.suppress(TimeoutError):
        if wire.ask(str(home), ["ping"], b"", 0.2)[:1] == wire.ANSWERED:
            return
    check_on(home)


def check_on(home: Path) -> None:
    """Start a worker that takes over if the present one, should there be any, does not answer it either."""
    quiet = subprocess.DEVNULL
    command = python_command("-m", "afterword.worker", str(home))
    # One BLAS thread: our matrices are small, and idle threads spin.
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    child = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=os.sep, env=environment, **system.detached()
    )
    threading.Thread(target=child.wait, daemon=True).start()


def ask(home: Path, kind: str, body: bytes, request: int) -> bytes | None:
    """The worker's reply, or None if there is no worker or it declined."""
    try:
        reply = wire.ask_patiently(str(home), [kind, str(request)], body)
    except TimeoutError:
        # It may only be starved by a busy machine, so it is not killed unless it stays silent.
        check_on(home)
        reply = b""
    if not reply:
        raise WorkerLost("The worker stopped before it had answered. Try again.")
    return reply[1:] if reply[:1] == wire.ANSWERED else None


def ensure(home: Path, patience: float) -> dict[str, Any] | None:
    """Start the worker if need be, and return its state once it answers."""
    deadline, next_start = time.monotonic() + patience, 0.0
    while time.monotonic() < deadline:
        try:
            reply = wire.ask(str(home), ["state", "0"], b"", min(_SILENCE, patience))
        except TimeoutError:
            (_replace if patience > _SILENCE else check_on)(home)
            continue
        if reply[:1] == wire.ANSWERED:
            return msgspec.json.decode(reply[1:], type=dict[str, Any])
        if time.monotonic() >= next_start and process_id(home) is None:
            start(home)
            next_start = time.monotonic() + 3
        time.sleep(_POLL)
    return None


def _replace(home: Path) -> None:
    if process := process_id(home):
        system.kill(process)
        _await_end(home, process)
    check_on(home)


def replace_if_frozen(home: Path) -> None:
    """For a writer that is kept waiting: a frozen worker may hold the store's lock."""
    try:
        wire.ping(str(home))
    except TimeoutError:
        _replace(home)


def stop_if_outdated(home: Path) -> None:
    """Before an upgrade, after which a worker of an earlier release would go on writing in its own format."""
    with contextlib.suppress(TimeoutError):
        # One of ours may be starting, and not listen yet.
        for _ in range(50):
            if process_id(home) is None or wire.ping(str(home))[:1] == wire.ANSWERED:
                return
            time.sleep(_POLL)
    stop(home)


def stop(home: Path) -> bool:
    """Whether one was running. A worker that does not leave when asked is killed, which loses nothing."""
    if process_id(home) is None:
        return False
    patience = time.monotonic() + 3
    while (process := process_id(home)) is not None:
        if process and time.monotonic() > patience:
            system.kill(process)
            _await_end(home, process)
        elif time.monotonic() > patience + _DYING:
            raise AfterwordError(f"Another program has locked {home / LOCK}. End it, and try again.")
        else:
            with contextlib.suppress(TimeoutError):
                wire.ask(str(home), ["stop"], b"", 1)
            time.sleep(_POLL)
    return True


def _await_end(home: Path, process: int) -> None:
    deadline = time.monotonic() + _DYING
    while process_id(home) == process:
        if time.monotonic() > deadline:
            raise AfterwordError(
                f"The worker (process {process}) does not answer and cannot be stopped. End it by hand."
            )
        time.sleep(_POLL)
