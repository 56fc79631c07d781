"""What is stored, what is waiting, and what uses the disk."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from afterword import __version__, background, llm
from afterword.home import Home
from afterword.learn import backlog
from afterword.llm import Usage
from afterword.memory.consolidate.results import LastRun, last_run
from afterword.models import files, loader
from afterword.models.loader import ModelState
from afterword.projects import Project, name_of
from afterword.store import archive, index, injections, jobs, memories, projects, review
from afterword.store.spend import Pause
from afterword.sync.targets import SyncTarget, with_progress
from afterword.times import read_time


@dataclass(frozen=True, slots=True)
class KnownProject:
    key: str
    name: str
    root: str | None
    memories: int
    conversations: int


@dataclass(frozen=True, slots=True)
class Injected:
    """In the last seven days."""

    items: int
    tokens: int
    conversations: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    version: str
    home: str
    project: KnownProject
    memories: dict[str, int]  # by status
    conflicts: int
    conversations: int
    turns: int
    search: str  # "words and vectors" or "words only"
    embedder: ModelState
    reranker: ModelState
    passages: int
    unembedded: int
    embedding_seconds: int  # about how long those will take, or 0 if that is not known yet
    worker: int | None  # its process id
    jobs: dict[str, int]
    last_capture: datetime | None
    capture: bool
    inject: bool
    injected: Injected
    llm: Usage | None
    backlog: int  # finished conversations that the LLM has yet to read
    paused: list[Pause]  # providers whose last call failed
    unreviewed: int  # lessons
    consolidated: LastRun | None
    sync: list[SyncTarget]
    disk: dict[str, int]  # bytes


def _known(home: Home, key: str, root: object) -> KnownProject:
    counts = memories.count_active(home.db, key), archive.count_conversations(home.db, key)
    return KnownProject(key, name_of(key), str(root) if root else None, *counts)


def known_projects(home: Home) -> list[KnownProject]:
    roots, with_memories = projects.roots(home.db), set(projects.with_memories(home.db))
    known = (_known(home, key, roots.get(key)) for key in sorted(with_memories | roots.keys()))
    return [project for project in known if project.conversations or project.key in with_memories]


def status(home: Home, project: Project) -> Status:
    db, models = home.db, home.settings.models
    embedder = loader.state_of(models.embedder_model, home.path)
    conversations, turns = archive.totals(db)
    vectors_by = index.embedder_number(db, files.identity(embedder.name)) if embedder.name else None
    return Status(
        version=__version__,
        home=str(home.path),
        project=_known(home, project.key, project.root),
        memories=memories.counts(db, "status"),
        conflicts=len(memories.conflicts(db)),
        conversations=conversations,
        turns=turns,
        search="words and vectors" if embedder.state == "ready" else "words only",
        embedder=embedder,
        reranker=loader.state_of(models.reranker_model, home.path),
        passages=index.count_passages(db),
        unembedded=(unembedded := 0 if vectors_by is None else index.count_unembedded(db, vectors_by)),
        embedding_seconds=round(unembedded * index.pace(db)),
        worker=background.process_id(home.path),
        jobs=jobs.waiting(db),
        last_capture=read_time(db.meta("last_capture")),
        capture=home.settings.capture.enabled,
        inject=home.settings.inject.enabled,
        injected=Injected(*injections.totals(db, home.now() - timedelta(days=7))),
        llm=llm.usage(home) if home.settings.llm.provider != "none" else None,
        backlog=len(backlog.finished(home)),
        paused=backlog.pauses(home),
        unreviewed=review.count_unreviewed(db, project.key),
        consolidated=last_run(home),
        sync=with_progress(home),
        disk=_disk(home.path),
    )


def _disk(home: Path) -> dict[str, int]:
    def size(paths: list[Path]) -> int:
        return sum(path.stat().st_size for path in paths if path.is_file())

    folders = {folder.name: size([*folder.rglob("*")]) for folder in sorted(home.iterdir()) if folder.is_dir()}
    return {"store": size([*home.glob("memory.db*")])} | {name: used for name, used in folders.items() if used}
