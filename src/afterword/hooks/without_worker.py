"""Answering a hook with no worker: start one for next time, and use the word index in this process."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from afterword import background
from afterword.hooks import off_the_record


def answer_without_worker(
    folder: str,
    host: str,
    event: str,
    off: list[str],
    payload: bytes,
    request: int,
    deliver: Callable[[bytes], None],
    *,
    from_plugin: bool,
) -> None:
    path = Path(folder)
    store = path / "memory.db"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if had_store := store.exists():
        if "capture" in off:
            off_the_record.mark(path, payload)
        # Before the imports: on a busy machine they can use up the deadline, and then no hook would ever start one.
        with contextlib.suppress(OSError):
            background.start(path)
    from afterword import problems
    from afterword.home import Home
    from afterword.hosts.registry import HOSTS
    from afterword.session import hook, spool
    from afterword.session.delivery import Delivery
    from afterword.store.database import needs_upgrade

    try:
        # A conversation that was open during `uninstall --purge` still has its hooks.
        if not (had_store or from_plugin or HOSTS[host].registered()[0]):
            return
        if needs_upgrade(store):
            # That outlasts any hook's deadline, so it is left to the worker.
            hook.pass_over(path, host, event, off, payload)
            return
        with contextlib.closing(Home(path, models="none", patience=0.3)) as home:
            if not had_store:
                background.start(path)
            spool.drain_if_free(home)
            delivery = Delivery(request)
            deliver(hook.answer(home, host, event, off, payload, delivery))
            delivery.confirm(home)
    except Exception as error:  # noqa: BLE001 - a process edge
        problems.record(path, f"{event} hook", error)
        hook.pass_over(path, host, event, off, payload)
