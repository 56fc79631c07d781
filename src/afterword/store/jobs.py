"""The worker's queue. A job is leased while it runs, so one that dies with its process comes round again."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import datetime

from afterword.store.database import Database
from afterword.times import from_ms, to_ms

# Most urgent first.
KINDS = (
    "read",
    "reread",
    "models",
    "scan",
    "backfill",
    "digest",
    "learn",
    "git",
    "diary",
    "sync",
    "embed",
    "distil",
    "tidy",
    "wiki",
    "maintain",
)
_LEASE = 10 * 60_000
_LONGEST_WAIT = 3_600_000


@dataclass(frozen=True, slots=True)
class Job:
    kind: str
    subject: str
    due: datetime
    requests: int
    attempts: int
    error: str | None


def request(db: Database, kind: str, due: datetime, subject: str = "") -> None:
    db.run(
        "INSERT INTO jobs (kind, subject, priority, due) VALUES (?, ?, ?, ?4) "
        "ON CONFLICT DO UPDATE SET requests = requests + 1, due = iif(attempts, due, min(due, ?4))",
        *(kind, os.fsencode(subject), KINDS.index(kind), to_ms(due)),
    )


def _select(db: Database, clause: str, *values: object) -> list[Job]:
    rows = db.rows(f"SELECT kind, subject, due, requests, attempts, error FROM jobs {clause}", *values)
    return [Job(kind, os.fsdecode(subject), from_ms(due), *rest) for kind, subject, due, *rest in rows]


# A job that lies further ahead than any wait we set was scheduled before the clock jumped back.
_DUE = f"(due <= ?1 OR due > ?1 + {2 * _LONGEST_WAIT})"


def count_due(db: Database, now: datetime) -> int:
    return int(db.value(f"SELECT count(*) FROM jobs WHERE {_DUE}", to_ms(now)))


def take(db: Database, now: datetime) -> Job | None:
    clause = f"WHERE {_DUE} AND leased_until <= ?1 ORDER BY priority, due LIMIT 1"
    for job in _select(db, clause, to_ms(now)):
        with db.write():
            _update(db, job, "leased_until = ?", to_ms(now) + _LEASE)
        return job
    return None


def finish(db: Database, job: Job) -> None:
    with db.write():
        key = (job.kind, os.fsencode(job.subject))
        db.run("DELETE FROM jobs WHERE kind = ? AND subject = ? AND requests = ?", *key, job.requests)
        _update(db, job, "leased_until = 0, attempts = 0, error = NULL")


def fail(db: Database, job: Job, error: str, now: datetime) -> None:
    wait = min(_LONGEST_WAIT, 15_000 << min(job.attempts, 10))
    with db.write():
        _update(db, job, "leased_until = 0, attempts = attempts + 1, error = ?, due = ?", error, to_ms(now) + wait)


def release_all(db: Database) -> None:
    """For a worker that has just taken the lock: whoever held a lease is gone."""
    with db.write():
        db.run("UPDATE jobs SET leased_until = 0")


def failing(db: Database) -> list[Job]:
    return _select(db, "WHERE error IS NOT NULL")


def waiting(db: Database) -> dict[str, int]:
    return dict(db.rows("SELECT kind, count(*) FROM jobs GROUP BY kind"))


def _update(db: Database, job: Job, assignments: str, *values: object) -> None:
    db.run(f"UPDATE jobs SET {assignments} WHERE kind = ? AND subject = ?", *values, job.kind, os.fsencode(job.subject))
