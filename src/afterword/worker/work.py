"""What each kind of job does. A capability is imported by its job, so the worker starts answering before any is loaded."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from afterword import projects
from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts.registry import HOSTS
from afterword.ingest import files
from afterword.models import loader
from afterword.store import jobs, transcripts
from afterword.store.jobs import Job

# How long after its Stop hook a host may take to write the last reply.
_TRANSCRIPT_LAG = 0.7
_EMBEDDED_AT_ONCE, _BATCHES = 32, 4
_DIGESTED_AT_ONCE = 40


def request(home: Home, *kinds: str) -> None:
    with home.db.write():
        for kind in kinds:
            jobs.request(home.db, kind, home.now())


def _read(home: Home, job: Job) -> None:
    if not home.settings.capture.enabled:
        return
    path = Path(job.subject)
    try:
        files.read_file(home, path, None, files.Ingested())
    except BadInput:
        # Not a transcript. It is looked at again only when it changes.
        with home.db.write():
            transcripts.advance(home.db, path, transcripts.Cursor(stamp=files.stamp_of(path)))


def _reread(home: Home, job: Job) -> None:
    time.sleep(min(_TRANSCRIPT_LAG, max(0.0, _TRANSCRIPT_LAG - (home.now() - job.due).total_seconds())))
    _read(home, job)


def _scan(home: Home, job: Job) -> None:
    """Catch up with whatever no hook reported, newest first."""
    if not home.settings.capture.enabled:
        return
    stamps = transcripts.stamps(home.db)
    watched = transcripts.folders(home.db)
    # A host that was set up by an earlier release may have more folders than were known then.
    watched += [more for host in HOSTS.values() if (own := host.transcript_folders())[0] in watched for more in own[1:]]
    found = [path for folder in dict.fromkeys(watched) for path in files.transcript_files(folder)]
    changed = [path for path in dict.fromkeys([*found, *stamps]) if files.stamp_of(path) not in ("", stamps.get(path))]
    with home.db.write():
        for rank, path in enumerate(changed):
            jobs.request(home.db, "backfill", home.now() - timedelta(milliseconds=len(changed) - rank), str(path))


def _models(home: Home, job: Job) -> None:
    """Load what a prompt needs, and fetch what is missing. The reranker is loaded by the first search."""
    from afterword.search import (
        layout,
        relevance,  # noqa: F401 - so that the first prompt does not wait for the import
    )

    models = home.settings.models
    home.embedder()
    layout.load(home, "memory")
    if loader.state_of(models.reranker_model, home.path).state == "missing":
        home.reranker()
    request(home, "embed")


def _embed(home: Home, job: Job) -> None:
    """A few seconds' worth, so that newer work can come between."""
    from afterword.search import embedding

    batches = embedding.embed_missing(home, all_cores=False, batch=_EMBEDDED_AT_ONCE)
    if len(list(itertools.islice(batches, _BATCHES))) == _BATCHES:
        request(home, "embed")


def _digest(home: Home, job: Job) -> None:
    from afterword.ingest import digests

    if digests.refresh(home, _DIGESTED_AT_ONCE) == _DIGESTED_AT_ONCE:
        request(home, "digest")


def _git(home: Home, job: Job) -> None:
    from afterword.ingest import repository

    if Path(job.subject).is_dir():
        repository.read(home, projects.of_folder(home.db, Path(job.subject)))


def _learn(home: Home, job: Job) -> None:
    from afterword.learn.by_rules import learn

    learn(home)


def _distil(home: Home, job: Job) -> None:
    from afterword.learn.distil import learn_with_llm

    if learn_with_llm(home):
        request(home, "distil")


def _diary(home: Home, job: Job) -> None:
    from afterword.wiki.upkeep import log_conversation

    _learn(home, job)
    moment, _, conversation = job.subject.partition(" ")
    log_conversation(home, conversation, compacting=moment == "before_compaction")


def _wiki(home: Home, job: Job) -> None:
    from afterword.wiki.upkeep import keep_current

    keep_current(home)


def _sync(home: Home, job: Job) -> None:
    from afterword.sync.rounds import sync_saved

    sync_saved(home)


def _tidy(home: Home, job: Job) -> None:
    from afterword.memory.consolidate.run import consolidate_when_idle

    consolidate_when_idle(home)


def _maintain(home: Home, job: Job) -> None:
    from afterword import backups
    from afterword.erase import bulk, erasure

    erasure.finish(home)
    if days := home.settings.archive.keep_days:
        bulk.prune(home, None, home.now() - timedelta(days=days), dry_run=False)
    backups.make_daily(home)


WORK: dict[str, Callable[[Home, Job], None]] = {
    "read": _read,
    "reread": _reread,
    "models": _models,
    "scan": _scan,
    "backfill": _read,
    "digest": _digest,
    "learn": _learn,
    "git": _git,
    "diary": _diary,
    "sync": _sync,
    "embed": _embed,
    "distil": _distil,
    "tidy": _tidy,
    "wiki": _wiki,
    "maintain": _maintain,
}
