"""Writing to the ledger. One operation is one transaction: validate, append, apply."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from afterword.records import Item, Memory, new_id
from afterword.store import folding, ledger, projection, replica
from afterword.store.database import Database, as_json
from afterword.store.ledger import Event, Stream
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
        self.add(memory, folding.SAVED, memory=folding.snapshot(memory))

    def add(self, about: Memory, kind: str, /, **content: Any) -> None:
        self.append(about.id, about.project, "shared" if about.privacy == "shared" else "private", kind, content)

    def set_item(self, family: str, project: str | None, data: dict[str, Any], identifier: str | None = None) -> str:
        identifier = identifier or new_id()
        self.append(identifier, project, "private", folding.ITEM_SET, {"family": family, "data": data})
        return identifier

    def remove_item(self, item: Item) -> None:
        self.append(item.id, item.project, "private", folding.ITEM_REMOVED, {"family": item.family})

    def append(self, subject: str, project: str | None, visibility: str, kind: str, content: dict[str, Any]) -> None:
        db = self._db
        if not self.events and db.meta("ledger_mismatch"):
            raise ledger.mismatch()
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
        event = event._replace(hash=event.expected_hash())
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
