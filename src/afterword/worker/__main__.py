"""Becoming a home's worker, unless another one answers."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path

from afterword import background, problems, system, wire

# Time for a worker that is starting to begin answering, or for one that is leaving to be gone.
_GRACE = 10.0


def _is_served(home: Path) -> bool:
    try:
        return wire.ask(str(home), ["ping"], b"", _GRACE / 2)[:1] == wire.ANSWERED
    except TimeoutError:
        return False


def main(home: Path) -> None:
    os.umask(0o077)
    if not (home / "memory.db").exists():
        return
    # Only one process at a time waits to take over, however many hooks start one.
    with system.file_lock(home / "successor.lock", wait=False) as successor:
        deadline, holder = time.monotonic() + _GRACE, background.process_id(home)
        while successor is not None and not _is_served(home):
            with system.file_lock(home / background.LOCK, wait=False) as lock:
                if lock is not None:
                    os.ftruncate(lock, 0)
                    os.write(lock, str(os.getpid()).encode())
                    system.unlock(successor)
                    from afterword.worker.server import Worker

                    Worker(home).serve()
                    return
            if time.monotonic() > deadline:
                if not holder or holder != background.process_id(home) or time.monotonic() > deadline + _GRACE:
                    return
                system.kill(holder)
            time.sleep(0.05)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except Exception as error:  # noqa: BLE001 - a process edge
        problems.record(Path(sys.argv[1]), "starting the worker", error)
    # Threads may be inside a model. Whatever they have not committed is done again by the next worker.
    os._exit(0)
