"""Checking that history was not changed. The hashes are unkeyed: whoever can rewrite ledger and heads can forge both."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from afterword.errors import BadInput, StoreDamaged
from afterword.records import Item, Memory
from afterword.store import ledger, projection, replica
from afterword.store.database import Database
from afterword.store.ledger import Event, Head, Stream

_REBUILD = "the stored copy differs from the ledger; run `afterword rebuild`"


@dataclass(frozen=True, slots=True)
class Fault:
    event: str
    problem: str


@dataclass(frozen=True, slots=True)
class Verified:
    ok: bool
    events: int
    head: str  # keep it elsewhere and pass it as `expect` to detect a rewritten history
    faults: list[Fault]
    accepted: list[Fault]


def verify(db: Database, expect: str | None = None) -> Verified:
    with db.snapshot():
        accepted = msgspec.convert(db.meta("accepted_faults", []), list[Fault])
        broken = [fault for fault in _chain_faults(db) if fault not in accepted]
        faults = broken or list(_derived_faults(db))
        hashes = [str(value) for value in db.column("SELECT hash FROM events ORDER BY number")]
    if expect is not None:
        length = expect.partition(":")[0]
        if not length.isdecimal() or ":" not in expect:
            raise BadInput(f"{expect!r} is not a head. Give the value that `afterword verify` printed earlier.")
        if _head(hashes[: int(length)]) != expect.strip():
            faults = [*faults, Fault("", f"the first {length} events are not those that the expected head stands for")]
    if bool(broken) != bool(db.meta("ledger_mismatch")):
        with db.write():
            db.set_meta("ledger_mismatch", True if broken else None)
    return Verified(not faults, len(hashes), _head(hashes), faults, accepted)


def accept(db: Database) -> None:
    """Take the ledger as it stands. Writing goes on in new streams, so no position is ever used twice."""
    with db.write(durable=True):
        db.run("DELETE FROM heads")
        for event in list(ledger.select(db, "ORDER BY position")):
            ledger.set_head(db, event)
        db.set_meta("accepted_faults", list(_chain_faults(db)))
        db.set_meta("ledger_mismatch", None)
        replica.start_anew(db)
        projection.rebuild(db)


def _head(hashes: list[str]) -> str:
    return f"{len(hashes)}:{hashlib.sha256(''.join(hashes).encode()).hexdigest()[:32]}"


def _chain_faults(db: Database) -> Iterator[Fault]:
    erased = ledger.erased_subjects(db)
    heads = ledger.heads(db)
    ends: dict[Stream, Head] = {}
    for event in ledger.select(db, "ORDER BY replica, visibility, project, position"):
        if problem := _problem(event, ends.get(event.stream, Head()), heads.get(event.stream, Head()), erased):
            yield Fault(str(event.id), problem)
        ends[event.stream] = Head(event.position, event.hash, event.id)
    for stream, head in heads.items():
        end = ends.get(stream, Head())
        if str(end.position).isdecimal() and end.position < head.position:
            yield Fault(
                head.event, f"it is missing: the stream was cut off after {end.position} of {head.position} events"
            )
        elif end.position == head.position and end != head:
            yield Fault(head.event, "it is no longer the last event of its stream")


def _problem(event: Event, before: Head, head: Head, erased: set[str]) -> str | None:
    if event.hash != event.expected_hash():
        return "its header was altered or it was moved"
    if not event.payload_matches():
        return "its content was altered"
    if event.payload is None and (event.subject not in erased or event.type == ledger.ERASED):
        return "its content was removed without an erasure"
    if event.position - 1 != before.position:
        return f"the event before it, number {event.position - 1} of its stream, is missing"
    if event.previous != before.hash:
        return "it does not follow from the event before it"
    return "it lies past the last acknowledged event" if event.position > head.position else None


def _derived_faults(db: Database) -> Iterator[Fault]:
    for subject in db.column("SELECT subject FROM events UNION SELECT id FROM memories UNION SELECT id FROM items"):
        events = ledger.about(db, subject)
        state = projection.state_of(db, events)
        memory = db.value("SELECT record FROM memories WHERE id = ?", subject)
        item = db.value("SELECT record FROM items WHERE id = ?", subject)
        try:
            same = state.memory == (memory and msgspec.json.decode(memory, type=Memory))
            same &= state.item == (item and msgspec.json.decode(item, type=Item))
        except msgspec.DecodeError:
            same = False
        if not same:
            yield Fault(events[-1].id if events else "", f"{subject}: {_REBUILD}")


def file_damage(db: Database) -> str | None:
    """The first thing that SQLite finds wrong with the file or a word index."""
    try:
        if (found := str(db.value("PRAGMA quick_check(1)"))) != "ok":
            return " ".join(found.split())
        with db.write():
            for table in ("turn_words", "memory_words"):
                db.run(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
    except StoreDamaged as error:
        return str(error.__cause__)
    return None
