"""Finding faults, each with its fix."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from afterword import llm, problems, projects
from afterword.erase import erasure, redaction
from afterword.health import hosts, items, switches
from afterword.home import Home
from afterword.hosts.registry import HOSTS
from afterword.ingest import filing
from afterword.learn import backlog
from afterword.models import loader
from afterword.records import Check
from afterword.store import captures, distilled, jobs, transcripts, verification
from afterword.sync.targets import with_progress
from afterword.text.sizes import count
from afterword.times import minute

# Above this share of unreadable lines, a host has probably changed its format.
_SUSPICIOUS = 0.2


def examine(home: Home) -> list[Check]:
    """Trust and the off switches are judged for the current folder."""
    folder = Path.cwd()
    project = projects.of_folder(home.db, folder)
    connections = hosts.checks(home, project.root or folder)
    off = switches.checks(home.settings, project, str(folder), os.environ)
    return [
        *_store(home),
        *_models(home),
        *connections,
        *off,
        *items.checks(home),
        *_learning(home),
        *_background_work(home),
    ]


def _store(home: Home) -> Iterator[Check]:
    if damage := verification.file_damage(home.db):
        yield Check("Store", "fault", f"The file is damaged: {damage}", "Run `afterword doctor --repair`.")
        return
    yield Check("Store", "ok", str(home.db.path))
    yield Check("SQLite", "ok", captures.sqlite_version(home.db))
    verified = verification.verify(home.db)
    if verified.ok:
        yield Check("Ledger", "ok", f"{count(verified.events, 'event')} verified.")
    else:
        yield Check("Ledger", "fault", f"{count(len(verified.faults), 'fault')} found.", "Run `afterword verify`.")
    if erasure.is_unfinished(home):
        fix = "Free some disk space, close other programs that read the store, and run any command."
        yield Check("Privacy", "warning", "An erasure is unfinished: files may still hold the text.", fix)
    if offer := redaction.offer(home):
        yield Check("Privacy", "warning", "What is stored was redacted by older rules.", offer)
    if home.path.stat().st_mode & 0o077:
        yield Check("Privacy", "warning", "Other users can open the home.", f"Run `chmod 700` on {home.path}.")
    if misfiled := filing.misfiled(home, mend=False):
        detail = f"Filed under another project than the one that the work was done in: {count(len(misfiled), 'conversation')}."
        yield Check("Projects", "warning", detail, "Run `afterword projects --mend`.")


def _models(home: Home) -> Iterator[Check]:
    models = home.settings.models
    roles = {"Embedder": models.embedder_model, "Reranker": models.reranker_model}
    roles["Repeat model"] = home.settings.learning.repeat_model(models.embedder)
    for role, model in roles.items():
        if model is None:
            yield Check(role, "ok", "Switched off.")
        elif loader.load(model, home.path, "disk"):
            yield Check(role, "ok", model)
        else:
            problem = loader.state_of(model, home.path).problem or f"{model} is not downloaded, or was damaged."
            yield Check(role, "warning", problem, "Run `afterword setup` while online.")


def _learning(home: Home) -> Iterator[Check]:
    if not (home.settings.learning.enabled and backlog.is_on(home)):
        return
    usage, pauses = llm.usage(home), backlog.pauses(home)
    waiting = f"{count(len(backlog.finished(home)), 'conversation')} waiting"
    for pause in pauses:
        detail = f"{pause.problem} {count(pause.failures, 'failure')} in a row; {waiting}, and none is lost."
        retry = f"It is tried again after {minute(pause.until)}, or now with `afterword distil`."
        yield Check("Learning", "warning", detail, retry)
    if backlog.is_capped(home):
        detail = f"Today's cap of {usage.daily_tokens:,} tokens is reached; {waiting}."
        yield Check("Learning", "warning", detail, "It goes on tomorrow (UTC), or when you raise llm.daily_tokens.")
    elif not pauses:
        yield Check("Learning", "ok", f"With the provider {usage.provider}; {waiting}.")
    if failed := distilled.count_set_aside(home.db):
        detail = f"The LLM kept failing on {count(failed, 'conversation')}."
        yield Check("Learning", "warning", detail, "Run `afterword distil --backfill`.")


def _background_work(home: Home) -> Iterator[Check]:
    for job in jobs.failing(home.db)[:5]:
        detail = f"The {job.kind} job has failed {count(job.attempts, 'time')}: {job.error}"
        yield Check("Worker", "warning", detail, "It is tried again by itself.")
    for host, (lines, skipped) in transcripts.recent_lines(home.db).items():
        if host in HOSTS and skipped >= 3 and skipped > _SUSPICIOUS * lines:
            detail = f"{skipped:,} of {lines:,} recent lines were not understood: its format may have changed."
            yield Check(f"{HOSTS[host].title} transcripts", "warning", detail, "Upgrade Afterword.")
    for target in with_progress(home):
        if problem := target.error or (target.set_aside and f"{count(len(target.set_aside), 'stream')} set aside."):
            yield Check("Sync", "warning", f"{target.address}: {problem}", "Run `afterword sync` to see more.")
    backlog = sum(jobs.waiting(home.db).get(kind, 0) for kind in ("read", "backfill"))
    yield Check("Reading", "ok", f"{count(backlog, 'file')} waiting.")
    for line in problems.recent(home.path, 3):
        yield Check("Recent error", "warning", line, f"If it is past, delete {home.path / 'errors.log'}.")
