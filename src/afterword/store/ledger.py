"""The ledger: streams of events, each chained to the one before it.

The chain hashes a salted digest of the payload, never the payload. Erasing drops payload and salt, so the chain still
verifies and the digest cannot be used to test guesses.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from afterword.errors import StoreDamaged
from afterword.store.database import Database, as_json
from afterword.text.clean import clean
from afterword.text.sizes import one_line

EVENT_VERSION = 1
ERASED = "erased"
REDACTED = "redacted"  # {event, content}: what an event whose payload was dropped says instead
UNDO = "undo"
# A stream's visibility is the privacy of what it is about, so that a sensitive memory has a stream that nothing carries.
PRIVATE, SHARED = "private", "shared"
_MAY_HOLD_CONTROLS = re.compile(r"\\[ubfr]|[\x7f-\x9f]")


class Stream(NamedTuple):
    replica: str
    visibility: str
    project: str


@dataclass(frozen=True, slots=True)
class Head:
    position: int = 0
    hash: str = ""
    event: str = ""


class Event(NamedTuple):
    id: str
    replica: str
    visibility: str
    project: str
    position: int
    clock: int
    time: int
    type: str
    version: int
    subject: str
    operation: str
    run: str
    digest: str
    previous: str
    hash: str
    salt: str | None
    payload: str | None

    @property
    def stream(self) -> Stream:
        return Stream(self.replica, self.visibility, self.project)

    def content(self) -> dict[str, Any]:
        """The payload, or nothing if it is erased or unreadable. A shared one may be anyone's, so it is made safe to print."""
        try:
            content = _decode(self.payload or "{}")
            if self.visibility == SHARED:
                content = _cleaned(content) if _MAY_HOLD_CONTROLS.search(self.payload or "") else content
                if "reason" in content:
                    content["reason"] = one_line(str(content["reason"]), 300)
        except (msgspec.DecodeError, RecursionError, TypeError):
            return {}
        return content

    def expected_hash(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self[:_HASHED])).hexdigest()

    def sealed(self) -> Event:
        return self._replace(hash=self.expected_hash())

    def payload_matches(self) -> bool:
        return self.payload is None or digest_of(str(self.salt), str(self.payload)) == self.digest


COLUMNS = ", ".join(Event._fields)
# A row that was altered by hand, and then accepted, may hold anything.
_READ = ", ".join(f"CAST({name} AS INTEGER)" if name in ("time", "version") else name for name in Event._fields)
_IN_STREAM = "replica = ? AND visibility = ? AND project = ?"
_HASHED = Event._fields.index("hash")
_decode = msgspec.json.Decoder(dict[str, Any]).decode


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean(name): _cleaned(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_cleaned(part) for part in value]
    return clean(value) if isinstance(value, str) else value


def digest_of(salt: str, payload: str) -> str:
    return hashlib.sha256((salt + payload).encode()).hexdigest()


def select(db: Database, clause: str, *values: object) -> Iterator[Event]:
    return map(Event._make, db.stream(f"SELECT {_READ} FROM events {clause}", *values))


def about(db: Database, subject: str) -> list[Event]:
    """In the order that every replica agrees on."""
    return restored(list(select(db, "WHERE subject = ? ORDER BY clock, id", subject)))


def restored(events: list[Event]) -> list[Event]:
    """One subject's events, each redacted one with its new content. They are for reading, and no longer verify.

    Only a blank event is filled, and a shared one only by the first redaction in its own stream, so that nobody can put
    words into a teammate's mouth.
    """
    blank = {event.id: event for event in events if event.payload is None}
    filled: dict[str, Event] = {}
    for redaction in sorted((e for e in events if blank and e.type == REDACTED), key=lambda event: event.position):
        content = redaction.content()
        old = blank.get(str(content.get("event")))
        if old and (old.stream == redaction.stream or SHARED not in (old.visibility, redaction.visibility)):
            filled.setdefault(old.id, old._replace(payload=as_json(content.get("content"))))
    return [filled.get(event.id, event) for event in events] if filled else events


def size(db: Database) -> int:
    """Grows with every event, so it also tells a cache that memories may have changed."""
    return int(db.value("SELECT max(number) FROM events") or 0)


def last_clock(db: Database) -> int:
    return int(db.value("SELECT max(clock) FROM events WHERE clock < 1 << 62") or 0)


def heads(db: Database) -> dict[Stream, Head]:
    return {Stream(*row[:3]): Head(*row[3:]) for row in db.rows("SELECT * FROM heads")}


def head(db: Database, stream: Stream) -> Head:
    """The acknowledged end of a stream. Refuses one whose events end elsewhere."""
    kept = db.rows(f"SELECT position, hash, event FROM heads WHERE {_IN_STREAM}", *stream)
    last = db.rows(f"SELECT position, hash, id FROM events WHERE {_IN_STREAM} ORDER BY position DESC LIMIT 1", *stream)
    if kept != last:
        raise mismatch()
    return Head(*kept[0]) if kept else Head()


def mismatch() -> StoreDamaged:
    return StoreDamaged(
        "The ledger does not match its record, so nothing was written. Run `afterword verify` to see why, "
        "then restore a backup or accept it with `afterword verify --accept`."
    )


def insert(db: Database, event: Event) -> None:
    """Add the next event of its stream, whether written here or received."""
    db.run(f"INSERT INTO events ({COLUMNS}) VALUES ({', '.join('?' * len(event))})", *event)
    set_head(db, event)


def set_head(db: Database, event: Event) -> None:
    db.run(
        "INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?, ?, ?)", *event.stream, event.position, event.hash, event.id
    )


def drop_payloads(db: Database, events: list[Event]) -> None:
    holding = [(event.id,) for event in events if event.payload is not None and event.type != ERASED]
    db.run_many("UPDATE events SET salt = NULL, payload = NULL WHERE id = ?", holding)


def erased_subjects(db: Database) -> set[str]:
    """Those whose events may lack their payload."""
    return set(db.column("SELECT subject FROM events WHERE type = 'erased' UNION SELECT id FROM erasures_awaited"))


def redacted_events(db: Database) -> set[str]:
    """Those that may lack their payload because a redaction stands for them."""
    redactions = list(select(db, "WHERE type = ?", REDACTED))
    return {*(event.id for event in redactions), *(str(event.content().get("event")) for event in redactions)}


def undone(events: list[Event]) -> set[str]:
    """Which of one subject's ordered events are cancelled. An undo that is itself undone cancels nothing."""
    cancelled: set[str] = set()
    unshared = {event.id for event in events if event.visibility != SHARED}
    for event in reversed(events):
        if event.type == UNDO and event.version <= EVENT_VERSION and event.id not in cancelled:
            named = str(event.content().get("event"))
            if event.visibility != SHARED or named not in unshared:
                cancelled.add(named)
    return cancelled


def starting_with(db: Database, column: str, prefix: str) -> list[str]:
    """Up to two event ids or run ids with this prefix."""
    sql = (
        f"SELECT DISTINCT {column} FROM events WHERE {column} != '' AND {column} >= ?1 AND {column} < ?1 || 'g' LIMIT 2"
    )
    return db.column(sql, prefix)


def written_with(db: Database, event: str) -> list[Event]:
    return list(select(db, "WHERE operation = (SELECT operation FROM events WHERE id = ?) ORDER BY clock", event))


def of_run(db: Database, run: str) -> list[Event]:
    return list(select(db, "WHERE run = ? AND run != '' ORDER BY clock", run))


def newest(db: Database, projects: list[str] | None, limit: int, offset: int) -> list[Event]:
    named = "SELECT value FROM json_each(?1)"
    keys = f"{named} UNION SELECT key FROM origins WHERE origins.project IN ({named})"
    clause = f"WHERE ?1 = 'null' OR project IN ({keys}) ORDER BY clock DESC, id LIMIT ?2 OFFSET ?3"
    return list(select(db, clause, as_json(projects), limit, offset))
