"""Keeping the derived tables equal to the ledger. `refresh` is the one way in, live and on replay."""

from __future__ import annotations

from afterword.records import Memory
from afterword.store import index, ledger, memories, origins, tombstones
from afterword.store.database import Database, as_json
from afterword.store.fold import State, fold
from afterword.times import to_ms


def state_of(db: Database, events: list[ledger.Event]) -> State:
    """The fold of one subject's events, under the name that its project has here."""
    return fold(*origins.placed(db, events))


def refresh(db: Database, subject: str) -> None:
    events, authors = origins.placed(db, ledger.about(db, subject))
    state = fold(events, authors)
    for erasure in (event for event in events if event.type == ledger.ERASED):
        if erasure.id not in authors:
            tombstones.add(db, tombstones.in_payload(erasure.content()), erasure.project)
        # One that a teammate had no right to make still clears what teammates sent.
        theirs = [event for event in events if event.id in authors and event.project == erasure.project]
        ledger.drop_payloads(db, events if state.erased else theirs)
    db.run("DELETE FROM items WHERE id = ?", subject)
    if item := state.item:
        row = (item.id, item.family, item.project or "", state.events[-1].clock, as_json(item))
        db.run("INSERT INTO items VALUES (?, ?, ?, ?, ?)", *row)
    if state.memory:
        _write_memory(db, state.memory, state.events[0].clock, state.links)
    elif gone := memories.get(db, subject):
        _remove_memory(db, gone)


def _remove_memory(db: Database, memory: Memory) -> None:
    """For a subject whose events no longer add up to a memory, which takes two saves under one id."""
    _write_memory(db, Memory(id=memory.id, text="", created=memory.created), 0, {})
    number = db.value("DELETE FROM memories WHERE id = ? RETURNING number", memory.id)
    db.run("DELETE FROM memory_passages WHERE owner = ?", number)


def rebuild(db: Database) -> None:
    for table in ("memories", "memory_files", "links", "items"):
        db.run(f"DELETE FROM {table}")
    index.recreate(db)
    for subject in db.column("SELECT subject FROM events GROUP BY subject ORDER BY min(number)"):
        refresh(db, subject)


def finish_upgrade(db: Database) -> None:
    """A migration is SQL, and cannot work out terms."""
    if db.meta("terms changed"):
        with db.write():
            if db.meta("terms changed"):
                rebuild(db)
                db.set_meta("terms changed", None)


def _write_memory(db: Database, memory: Memory, clock: int, links: dict[tuple[str, str], float]) -> None:
    columns = {
        "id": memory.id,
        "project": memory.project or "",
        "kind": memory.kind,
        "status": memory.status,
        "clock": clock,
        "observed": to_ms(memory.observed),
        "ended": to_ms(memory.ended) if memory.ended else None,
        "pinned": memory.pinned,
        "key": memory.key,
        "claim_key": memory.claim.key if memory.claim else None,
        "claim_value": memory.claim.value if memory.claim else None,
        "wording": memories.wording(memory.text),
        "turn": memory.source.turn,
        "record": as_json(memory),
    }
    number = db.value(
        f"INSERT INTO memories ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
        f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)} RETURNING number",
        *columns.values(),
    )
    db.run("DELETE FROM memory_files WHERE memory = ?", memory.id)
    db.run_many("INSERT OR IGNORE INTO memory_files VALUES (?, ?)", [(path, memory.id) for path in memory.files])
    links = links | {("supersedes", other): 1.0 for other in memory.supersedes}
    links |= {("derived_from", other): 1.0 for other in memory.derived_from}
    db.run("DELETE FROM links WHERE memory = ?", memory.id)
    db.run_many("INSERT INTO links VALUES (?, ?, ?, ?)", [(memory.id, *link, weight) for link, weight in links.items()])
    index.set_memory(db, number, memory)
