"""Removing old conversations to free space."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from afterword.home import Home
from afterword.records import Conversation, Turn
from afterword.store import archive, graph, scrub


@dataclass(frozen=True, slots=True)
class Pruned:
    conversations: int
    turns: int
    freed: int  # bytes


def turns_of(home: Home, conversation: Conversation) -> list[Turn]:
    return [entry for _, entry in archive.timeline(home.db, conversation.number) if isinstance(entry, Turn)]


def prune(home: Home, project: str | None, before: datetime, *, dry_run: bool) -> Pruned:
    """Empty the conversations that ended before a time. Memories stay, with the quotes that they hold."""
    db = home.db
    old = [found for found in archive.conversations(db, project) if found.updated and found.updated < before]
    sizes = {found.number: size for found in old if (size := len(turns_of(home, found)))}
    size = sum(path.stat().st_size for path in home.path.glob("memory.db*"))
    if sizes and not dry_run:
        for number in sizes:
            with db.write():
                scrub.empty_conversation(db, number)
        with db.write():
            graph.clear(db)
        scrub.leave_no_trace(db)
    freed = size - sum(path.stat().st_size for path in home.path.glob("memory.db*"))
    return Pruned(len(sizes), sum(sizes.values()), max(0, freed))
