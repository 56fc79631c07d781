"""The worker's background thread: it takes jobs one at a time, at low priority, and gives way to hooks."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator

from afterword import problems, system
from afterword.home import Home
from afterword.session import spool
from afterword.store import jobs
from afterword.worker.schedule import Schedule
from afterword.worker.work import WORK

_POLL = 0.5


class Runner:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.quiet_for = 0.0  # seconds since the last request
        self.is_idle = False
        self._started = False
        self._woken = threading.Event()
        self._last_hook = 0.0
        self._schedule = Schedule()

    def wake(self) -> None:
        self._woken.set()

    @contextlib.contextmanager
    def giving_way(self) -> Iterator[None]:
        self._last_hook = time.monotonic()
        try:
            yield
        finally:
            self._last_hook = time.monotonic()

    def state(self, home: Home) -> dict[str, object]:
        """Asking also makes the worker look for work at once. `home` is the asking thread's."""
        if self._started:
            self._schedule.request_due(home, self.quiet_for)
        due = jobs.count_due(home.db, home.now())
        self.wake()
        return {"settled": self._started and not due, "due": due}

    def run(self) -> None:
        system.lower_thread_priority()
        while True:
            try:
                self._step()
            except Exception as error:  # noqa: BLE001 - a process edge
                problems.record(self.home.path, "running jobs", error)
                self.is_idle = True
                time.sleep(5)

    def _step(self) -> None:
        home = self.home
        home.reload_settings()
        if not self._started:
            jobs.release_all(home.db)
            self._schedule.request_due(home, 0)
            self._started = True
        # Before any job, because one of these notes may say that a conversation is not to be read.
        spool.drain(home)
        job = jobs.take(home.db, home.now())
        self.is_idle = job is None
        if job is None:
            if not self._woken.wait(_POLL):
                self._schedule.request_due(home, self.quiet_for)
            self._woken.clear()
            return
        # Hooks come in bursts, and on a small machine a job would slow each of them.
        if time.monotonic() - self._last_hook < 0.2:
            time.sleep(0.2)
        try:
            WORK[job.kind](home, job)
        except Exception as error:  # noqa: BLE001 - one bad job must not stop the others
            jobs.fail(home.db, job, problems.describe(error), home.now())
        else:
            # Before the job is gone, so that there is no moment at which nothing seems due.
            self._schedule.request_due(home, self.quiet_for)
            jobs.finish(home.db, job)
