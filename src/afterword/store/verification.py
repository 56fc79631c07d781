"""Checking that history was not changed. The hashes are unkeyed: whoever can rewrite ledger and heads can forge both."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from afterword.errors import BadInput, StoreDamaged, StoreReadOnly
from afterword.records import Item, Memory
from afterword.store import ledger, projection, replica
from afterword.store.database import Database
from afterword.store.ledger import Event, Head, Stream

_REBUILD = "the stored copy differs from the ledger; run `afterword rebuild`"
_OUT_OF_ORDER = """SELECT id FROM (
    SELECT id, number, lag(number) OVER (PARTITION BY replica, visibility, project ORDER BY position) AS before FROM events
) WHERE number < before"""


@dataclass(frozen=True, slots=True)
class Fault:
    event: str
    problem: str


@dataclass(frozen=True, slots=True)
class _Finding:
    fault: Fault
    evidence: str = ""  # a hash, so that accepting one alteration of an event does not excuse the next


@dataclass(frozen=True, slots=True)
class Verified:
    ok: bool
    events: int
    head: str  # keep it elsewhere and pass it as `expect` to detect a rewritten history
    faults: list[Fault]
    accepted: list[Fault]


def verify(db: Database, expect: str | None = None) -> Verified:
    expected = None if expect is None else re.fullmatch(r"(\d{1,18}):[0-9a-f]{32}", expect.strip())
    if expect is not None and not expected:
        raise BadInput(f"{expect!r} is not a head. Give the value that `afterword verify` printed earlier.")
    with db.snapshot():
        accepted = msgspec.convert(db.meta("accepted_faults", []), list[_Finding])
        broken = [finding.fault for finding in _chain_faults(db) if finding not in accepted]
        faults = broken or list(_derived_faults(db))
        hashes = [str(value) for value in db.column("SELECT hash FROM events ORDER BY number")]
    if expected and _head(hashes[: int(expected[1])]) != expected[0]:
        faults = [*faults, Fault("", f"the first {expected[1]} events are not those that the expected head stands for")]
    if bool(broken) != bool(db.meta("ledger_mismatch")):
        with db.write():
            db.set_meta("ledger_mismatch", True if broken else None)
    return Verified(not faults, len(hashes), _head(hashes), faults, [finding.fault for finding in accepted])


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


def _chain_faults(db: Database) -> Iterator[_Finding]:
    erased, heads = ledger.erased_subjects(db) | ledger.redacted_events(db), ledger.heads(db)
    ends: dict[Stream, Head] = {}
    for event in ledger.select(db, "ORDER BY replica, visibility, project, position"):
        for problem, evidence in _problems(event, ends.get(event.stream, Head()), heads.get(event.stream), erased):
            yield _Finding(Fault(str(event.id), problem), ledger.digest_of("", repr(evidence)))
        ends[event.stream] = Head(event.position, event.hash, event.id)
    for identifier in db.column(_OUT_OF_ORDER):
        yield _Finding(Fault(str(identifier), "it is stored ahead of the event before it"))
    for stream, head in heads.items():
        end = ends.get(stream, Head())
        comparable = isinstance(end.position, int) and isinstance(head.position, int)
        if comparable and end.position < head.position:
            cut = f"it is missing: the stream was cut off after {end.position} of {head.position} events"
            yield _Finding(Fault(str(head.event), cut))
        elif end != head and (not comparable or end.position == head.position):
            yield _Finding(Fault(str(head.event), "it is no longer the last event of its stream"))


def _problems(event: Event, before: Head, head: Head | None, erased: set[str]) -> Iterator[tuple[str, object]]:
    """Each with the part of the event that shows it."""
    if not event.payload_matches():
        yield "its content was altered", (event.salt, event.payload)
    if event.payload is None and (erased.isdisjoint((event.subject, event.id)) or event.type == ledger.ERASED):
        yield "its content was removed without an erasure", None
    if event.hash != event.expected_hash():
        yield "its header was altered or it was moved", (event.hash, event.expected_hash())
    elif event.position - 1 != before.position:
        yield f"the event before it, number {event.position - 1} of its stream, is missing", (event.hash, before)
    elif event.previous != before.hash:
        yield "it does not follow from the event before it", (event.hash, before)
    elif head is None or (isinstance(head.position, int) and event.position > head.position):
        yield "it lies past the last acknowledged event", event.hash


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
    except StoreReadOnly:
        pass  # checking a word index counts as writing to it
    return None
