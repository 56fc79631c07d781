"""Starting, finding and stopping a home's worker."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from afterword import system, wire
from afterword.errors import AfterwordError

LOCK = "worker.lock"
_POLL = 0.02


def python_command(*arguments: str) -> list[str]:
    """Isolated, so that neither the current folder nor another project's environment can shadow our imports."""
    return [sys.executable, "-I", "-X", "utf8", *arguments]


def process_id(home: Path) -> int | None:
    """Of the process that holds the worker's lock. 0 if it has only just taken it."""
    if not system.HAS_WORKER or not (home / LOCK).exists():
        return None
    with system.file_lock(home / LOCK, wait=False) as held:
        return None if held is not None else int((home / LOCK).read_text(encoding="ascii") or 0)


def start(home: Path) -> None:
    """Returns at once. Of several that start together, all but one find another answering and exit."""
    if not system.HAS_WORKER:
        return
    if connection := wire.connect(str(home), 0.2):
        connection.close()
    else:
        check_on(home)


def check_on(home: Path) -> None:
    """Start a worker that takes over if the present one, should there be any, does not answer it either."""
    quiet = subprocess.DEVNULL
    command = python_command("-m", "afterword.worker", str(home))
    # One BLAS thread: our matrices are small, and idle threads spin.
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    child = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, cwd="/", env=environment, start_new_session=True
    )
    threading.Thread(target=child.wait, daemon=True).start()


def ask(home: Path, request: str, body: object = None, timeout: float | None = 5.0) -> Any:
    """The worker's JSON reply, or None if there is no worker or it declined."""
    connection = wire.connect(str(home), timeout)
    if connection is None:
        return None
    try:
        reply = wire.exchange(connection, [request], msgspec.json.encode(body))
    except TimeoutError as error:
        raise AfterwordError("The worker does not answer. Run `afterword worker stop` and try again.") from error
    return msgspec.json.decode(reply[1:]) if reply[:1] == wire.ANSWERED else None


def ensure(home: Path, patience: float) -> dict[str, Any] | None:
    """Start the worker if need be, and return its state once it answers."""
    deadline, next_start = time.monotonic() + patience, 0.0
    while system.HAS_WORKER and time.monotonic() < deadline:
        try:
            state: dict[str, Any] | None = ask(home, "state")
        except AfterwordError:
            stop(home)
            continue
        if state:
            return state
        if time.monotonic() >= next_start and process_id(home) is None:
            start(home)
            next_start = time.monotonic() + 3
        time.sleep(_POLL)
    return None


def stop(home: Path) -> bool:
    """Whether one was running. A worker that does not leave when asked is killed, which loses nothing."""
    if process_id(home) is None:
        return False
    patience = time.monotonic() + 3
    while (process := process_id(home)) is not None:
        if time.monotonic() > patience + 5:
            raise AfterwordError(f"The worker (process {process}) cannot be stopped. End it by hand.")
        try:
            if process and time.monotonic() > patience:
                system.kill(process)
            else:
                ask(home, "stop", timeout=1)
        except AfterwordError:
            pass
        time.sleep(_POLL)
    return True
