"""Noticing that the file behind a memory has changed. The flag is this machine's own, and never enters the ledger."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.memory.fingerprints import Fingerprints
from afterword.projects import Project
from afterword.records import Hit, Memory
from afterword.store import memories as stored
from afterword.store import staleness


def refresh(home: Home, project: Project | None, memories: Sequence[Memory]) -> list[Memory]:
    """The memories with `stale` as the disk has it now. It never waits for the write lock, nor fails without it.

    `project` is the checkout to look in. Other projects' memories are checked where those were last written to.
    """
    disk = Fingerprints(home, project)
    flags = {memory.id: stale for memory in memories if (stale := _is_stale(disk, memory)) != memory.stale}
    # Inside another's transaction, which may be a reader's, a write could wait.
    if (flags or disk.learned) and not home.db.is_writing:
        with contextlib.suppress(AfterwordError), home.db.write(patience=0):
            staleness.mark(home.db, flags)
            staleness.note_digests(home.db, disk.learned)
    return [replace(memory, stale=flags[memory.id]) if memory.id in flags else memory for memory in memories]


def searched_afresh(home: Home, project: Project, search: Callable[[], list[Hit]]) -> list[Hit]:
    """Runs a search and checks its hits' files. If a flag has changed, so has the order, and it searches once more."""
    hits = search()
    if _flagged(home, project, hits) == hits:
        return hits
    return _flagged(home, project, search())


def _flagged(home: Home, project: Project, hits: list[Hit]) -> list[Hit]:
    found = stored.get_many(home.db, (hit.id for hit in hits if hit.type == "memory"))
    stale = {memory.id for memory in refresh(home, project, list(found.values())) if memory.stale}
    return [hit if hit.stale == (hit.id in stale) else replace(hit, stale=not hit.stale) for hit in hits]


def _is_stale(disk: Fingerprints, memory: Memory) -> bool:
    if memory.status != "active" or not memory.file_hashes:
        return False
    now = {file: disk.of(memory.project, file) for file in memory.file_hashes}
    changed = any(digest not in (None, memory.file_hashes[file]) for file, digest in now.items())
    return changed or (memory.stale and None in now.values())
