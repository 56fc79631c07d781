"""Removing many things at once: old conversations to free space, or whatever a user wants gone."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from afterword.erase import erasure
from afterword.erase.erasure import Removed
from afterword.home import Home
from afterword.records import Conversation, Memory, Turn
from afterword.store import archive, fold, graph, items, memories, scrub
from afterword.text.terms import terms


@dataclass(frozen=True, slots=True)
class Pruned:
    conversations: int
    turns: int
    freed: int  # bytes


@dataclass(frozen=True, slots=True)
class Selection:
    memories: list[Memory]
    turns: list[Turn]
    conversations: list[Conversation]  # those that go whole
    project: str | None  # set if all of it goes
    calls: list[int]  # tool calls, by number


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
                scrub.empty_conversations(db, [number])
        with db.write():
            graph.clear(db)
        scrub.leave_no_trace(db)
    freed = size - sum(path.stat().st_size for path in home.path.glob("memory.db*"))
    return Pruned(len(sizes), sum(sizes.values()), max(0, freed))


def select(
    home: Home,
    project: str | None,
    conversation: str | None,
    topic: str | None,
    since: datetime | None,
    until: datetime | None,
) -> Selection:
    """What meets every condition given. A topic is met by holding all its words. Global memories are no project's."""
    wanted = set(terms(topic or ""))

    def fits(text: str, time: datetime | None) -> bool:
        in_period = not (since or until) or bool(time and (since or time) <= time <= (until or time))
        return in_period and (not wanted or wanted <= set(terms(text)))

    chosen = [
        memory
        for memory in memories.listed(home.db, memories.Scope(project=project, history=True))
        if project in (None, memory.project)
        and (conversation is None or _came_from(memory, conversation))
        and fits(" ".join([memory.text, *memory.tags, *memory.cues]), memory.observed)
    ]
    turns, whole, calls = [], [], []
    for found in archive.conversations(home.db, project):
        said = turns_of(home, found) if conversation in (None, found.id) else []
        fitting = [turn for turn in said if fits(turn.text, turn.source.time)]
        turns += fitting
        calls += [
            number
            for number, text, time in (archive.call_texts(home.db, found.number) if said else ())
            if fits(text, time)
        ]
        whole += [found] if said and not topic and len(fitting) == len(said) else []
    return Selection(chosen, turns, whole, None if conversation or topic or since or until else project, calls)


def remove(home: Home, selection: Selection, *, erase: bool) -> Removed:
    if not erase:
        active = [memory for memory in selection.memories if memory.status == "active"]
        with home.change() as change:
            for memory in active:
                change.add(memory, fold.FORGOTTEN)
        return Removed([memory.id for memory in active], 0)
    ids = {found.id for found in selection.conversations}
    doomed = [
        item
        for item in items.every(home.db, selection.project)
        if (selection.project and item.project) or item.data.get("conversation") in ids
    ]
    whole = [found.number for found in selection.conversations]
    extent = erasure.Extent(whole, doomed, selection.calls)
    return erasure.erase(home, selection.memories, selection.turns, extent)


def _came_from(memory: Memory, conversation: str) -> bool:
    return memory.source.conversation == conversation or (memory.source.locator or "").endswith(f":{conversation}")
