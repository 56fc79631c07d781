"""What each kind of job does, and when it falls due."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from afterword.capture.learning import learn
from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts import ingest
from afterword.models import loading
from afterword.recall import embedding, layout
from afterword.store import index, jobs, transcripts
from afterword.store.jobs import Job
from afterword.upkeep import backups

_SCAN_EVERY = 60.0


def _request(home: Home, *kinds: str, subject: str = "") -> None:
    with home.db.write():
        for kind in kinds:
            jobs.request(home.db, kind, home.now(), subject)


def _read(home: Home, job: Job) -> None:
    if not home.settings.capture.enabled:
        return
    path, read = Path(job.subject), ingest.Ingested()
    try:
        ingest.read_file(home, path.resolve(), None, read)
    except BadInput:
        with home.db.write():
            transcripts.advance(home.db, path, transcripts.Cursor(stamp=ingest.stamp_of(path)))
    if read.files:
        with home.db.write():
            # While many files wait, distilling after each would hold them up.
            jobs.request(home.db, "learn", home.now() + timedelta(seconds=0))


def _scan(home: Home, job: Job) -> None:
    """Catch up with whatever no hook reported, newest first."""
    if not home.settings.capture.enabled:
        return
    stamps = transcripts.stamps(home.db)
    found = [path.resolve() for folder in transcripts.folders(home.db) for path in ingest.transcript_files(folder)]
    changed = [path for path in dict.fromkeys([*found, *stamps]) if ingest.stamp_of(path) not in ("", stamps.get(path))]
    with home.db.write():
        for rank, path in enumerate(changed):
            jobs.request(home.db, "backfill", home.now() - timedelta(milliseconds=len(changed) - rank), str(path))


def _models(home: Home, job: Job) -> None:
    home.embedder()
    layout.load(home, "memory")
    home.reranker()
    _request(home, "embed")
    for model in filter(None, (home.settings.models.embedder_model, home.settings.models.reranker_model)):
        if loading.state_of(model, home.path).state == "missing":
            with home.db.write():
                jobs.request(home.db, "models", home.now() + timedelta(hours=1), "again")


def _embed(home: Home, job: Job) -> None:
    """A few seconds' worth, so that newer work can come between."""
    if len(list(itertools.islice(embedding.embed_missing(home, all_cores=False, batch=16), 8))) == 8:
        _request(home, "embed")


_WORK: dict[str, Callable[[Home, Job], object]] = {
    "read": _read,
    "backfill": _read,
    "scan": _scan,
    "models": _models,
    "learn": lambda home, _: learn(home),
    "embed": _embed,
    "maintain": lambda home, _: backups.make_daily(home),
}


def perform(home: Home, job: Job) -> None:
    _WORK[job.kind](home, job)


class Schedule:
    """Notices what has changed, whichever process changed it, and requests the jobs that follow."""

    def __init__(self) -> None:
        self._seen: dict[str, object] = {}
        self._lock = threading.Lock()

    def request_due(self, home: Home, quiet_for: float) -> None:
        db = home.db
        states: dict[str, object] = {
            "models": home.settings.models,
            "scan": time.monotonic() // _SCAN_EVERY,
            "embed": [index.version(db, pool)[:2] for pool in index.POOLS],
        }
        if quiet_for > 300:
            states["maintain"] = home.now().date()
        with self._lock:
            if due := [kind for kind, state in states.items() if self._seen.get(kind) != state]:
                _request(home, *due)
                self._seen |= states
