"""Writing to the ledger. One operation is one transaction: validate, append, apply."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from afterword.records import Item, Memory, new_id
from afterword.store import fold, ledger, memories, projection, replica
from afterword.store.database import Database, as_json
from afterword.store.ledger import PRIVATE, SHARED, Event, Stream
from afterword.times import to_ms


class Change:
    """The events of one operation. `undo` reverses them together.

    A reason is logged beside the event. It names memories by id and never quotes them, so erasing need not touch it.
    """

    def __init__(self, db: Database, now: datetime, reason: str | None, run: str | None) -> None:
        self._db, self._time, self._reason, self._run = db, to_ms(now), reason, run or ""
        self._operation = new_id()
        self.events: list[Event] = []

    def save(self, memory: Memory) -> None:
        if memory.privacy != SHARED or self._for_the_team(memory) != memory:
            visibility = PRIVATE if memory.privacy == SHARED else memory.privacy
            self.append(memory.id, memory.project, visibility, fold.SAVED, {"memory": fold.snapshot(memory)})
        if memory.privacy == SHARED:
            self.share(memory)

    def restore(self, memory: Memory, links: Iterable[tuple[str, str, float]]) -> None:
        """Save a memory that has had a life elsewhere. A link is its relation, the other memory and its weight."""
        self.save(memory)
        for source in memory.repeats:
            self.add(memory, fold.REPEATED, source=source)
        for relation, other, weight in links:
            self.add(memory, fold.LINKED, other=other, relation=relation, weight=weight)
        for successor in memory.superseded_by:
            self.add(memory, fold.SUPERSEDED, by=successor)
        if ending := {"forgotten": fold.FORGOTTEN, "fulfilled": fold.FULFILLED}.get(memory.status):
            self.add(memory, ending)

    def share(self, memory: Memory) -> None:
        content = {"memory": fold.snapshot(self._for_the_team(memory))}
        self.append(memory.id, memory.project, SHARED, fold.SAVED, content)

    def add(self, about: Memory, kind: str, /, **content: Any) -> None:
        visibility = about.privacy
        if visibility == SHARED and not self._concerns_the_team(kind, content):
            visibility = PRIVATE
        if visibility == SHARED and kind == fold.SUPERSEDED:
            content |= self._uphold(content["by"], about)
        if content.get("remove_tags"):
            tagged_by = projection.state_of(self._db, ledger.about(self._db, about.id)).tagged_by
            content["seen"] = sorted({event for tag in content["remove_tags"] for event in tagged_by.get(tag, ())})
        self.append(about.id, about.project, visibility, kind, content)

    def _for_the_team(self, memory: Memory) -> Memory:
        """Without the quote, which is transcript text, and without the ids of private memories."""
        return replace(
            memory,
            privacy=SHARED,
            source=replace(memory.source, quote=None),
            supersedes=tuple(filter(self._is_shared, memory.supersedes)),
            derived_from=tuple(filter(self._is_shared, memory.derived_from)),
        )

    def _is_shared(self, identifier: str) -> bool:
        memory = memories.get(self._db, identifier)
        return memory is not None and memory.privacy == SHARED

    def _concerns_the_team(self, kind: str, content: dict[str, Any]) -> bool:
        """Whether an event about a shared memory travels. The rest changes it for this user alone."""
        if kind == fold.SUPERSEDED:
            return self._is_shared(content["by"])
        if self._run or kind in (fold.REPEATED, fold.ACCEPTED):
            return False
        if kind in (fold.LINKED, fold.UNLINKED):
            return self._is_shared(content["other"])
        if kind == fold.CHANGED:
            labels = any(content.get(name) for name in ("add_tags", "remove_tags", "add_cues"))
            return labels or not fold.PERSONAL.issuperset(content.get("fields", ()))
        return True

    def _uphold(self, winner_id: str, loser: Memory) -> dict[str, list[str]]:
        """Record the winner's side of a verdict, and give the loser's earlier wins that it overturns."""
        winner = memories.get(self._db, winner_id)
        if winner is None or loser.id in winner.supersedes:
            return {}
        self.append(winner.id, winner.project, SHARED, fold.UPHELD, {"over": loser.id})
        return {"seen": [event.id for event in ledger.about(self._db, loser.id) if event.type == fold.UPHELD]}

    def set_item(self, family: str, project: str | None, data: dict[str, Any], identifier: str | None = None) -> str:
        identifier = identifier or new_id()
        self.append(identifier, project, PRIVATE, fold.ITEM_SET, {"family": family, "data": data})
        return identifier

    def remove_item(self, item: Item) -> None:
        self.append(item.id, item.project, PRIVATE, fold.ITEM_REMOVED, {"family": item.family})

    def append(self, subject: str, project: str | None, visibility: str, kind: str, content: dict[str, Any]) -> None:
        db = self._db
        if not self.events and db.meta("ledger_mismatch"):
            raise ledger.mismatch()
        if kind in (ledger.ERASED, ledger.UNDO):
            # These answer earlier events, whose writer may have had another name for the project.
            sql = "SELECT project FROM memories WHERE id = ?1 UNION ALL SELECT project FROM items WHERE id = ?1"
            project = next(iter(db.column(sql, subject)), project)
        stream = Stream(self.events[0].replica if self.events else replica.current(db), visibility, project or "")
        head = ledger.head(db, stream)
        payload = as_json(({"reason": self._reason} if self._reason else {}) | content)
        salt = os.urandom(16).hex()
        # Never behind anything already seen, whatever the wall clock does.
        clock = max(ledger.last_clock(db) + 1, self._time << 12)
        event = Event(
            new_id(), *stream, head.position + 1, clock, self._time, kind, ledger.EVENT_VERSION, subject,
            self._operation, self._run, ledger.digest_of(salt, payload), head.hash, "", salt, payload,
        )  # fmt: skip
        event = event.sealed()
        ledger.insert(db, event)
        projection.refresh(db, subject)
        self.events.append(event)


@contextlib.contextmanager
def change(db: Database, now: datetime, reason: str | None = None, run: str | None = None) -> Iterator[Change]:
    with db.write(durable=True):
        operation = Change(db, now, reason, run)
        yield operation
    if operation.events and not db.is_writing:
        replica.note_written(db, operation.events[-1].replica, operation.events[-1].clock)
