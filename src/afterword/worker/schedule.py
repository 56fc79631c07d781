"""When each kind of job falls due."""

from __future__ import annotations

import threading
import time

from afterword.home import Home
from afterword.session import spool
from afterword.store import index, ledger, sync
from afterword.worker.work import request

_QUIET = 300


class Schedule:
    """Watches what each job depends on, whichever process changes it, and requests the job when that has changed."""

    def __init__(self) -> None:
        self._seen: dict[str, object] = {}
        self._lock = threading.Lock()

    def request_due(self, home: Home, quiet_for: float) -> None:
        db, settings, seconds = home.db, home.settings, time.monotonic()
        passages, events = {pool: index.version(db, pool)[:2] for pool in index.POOLS}, ledger.size(db)
        watched: dict[str, object] = {
            # A download that failed is tried again after an hour.
            "models": (settings.models, seconds // 3700),
            "scan": (seconds // 60, settings.capture),
            "digest": (passages["turn"], seconds // 60),
            "learn": passages["turn"],
            "embed": passages,
            "distil": (settings.llm, settings.learning, settings.llm.provider != "none" and seconds // 60),
            "wiki": seconds // 600,
        }
        if settings.sync.automatic and sync.targets(db):
            watched["sync"] = (events, seconds // settings.sync.every_seconds)
        if quiet_for > min(_QUIET, settings.worker.idle_seconds / 2):
            watched |= {"tidy": (events, passages["turn"], home.now().date()), "maintain": home.now().date()}
        with self._lock:
            spool.drain(home)
            if due := [kind for kind, state in watched.items() if self._seen.get(kind) != state]:
                request(home, *due)
                self._seen |= watched
