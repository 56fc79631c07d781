"""Keeping the derived tables equal to the ledger. `refresh` is the one way in, live and on replay."""

from __future__ import annotations

from dataclasses import replace

from afterword.records import Memory
from afterword.store import index, ledger, projects, tombstones
from afterword.store.database import Database, as_json
from afterword.store.folding import State, fold
from afterword.store.memories import wording
from afterword.times import to_ms


def state_of(db: Database, events: list[ledger.Event]) -> State:
    """The fold of one subject's events, under the name that its project has here."""
    state = fold(events)
    if state.memory and state.memory.project:
        state.memory = replace(state.memory, project=projects.canonical(db, state.memory.project))
    if state.item and state.item.project:
        state.item = replace(state.item, project=projects.canonical(db, state.item.project))
    return state


def refresh(db: Database, subject: str) -> None:
    events = ledger.about(db, subject)
    state = state_of(db, events)
    if state.erased:
        ledger.drop_payloads(db, subject)
        for event in events:
            if event.type == ledger.ERASED:
                tombstones.add_from_payload(db, event.content().get("tombstones"))
    db.run("DELETE FROM items WHERE id = ?", subject)
    if item := state.item:
        row = (item.id, item.family, item.project or "", events[-1].clock, as_json(item))
        db.run("INSERT INTO items VALUES (?, ?, ?, ?, ?)", *row)
    if state.memory:
        _write_memory(db, state.memory, events[0].clock, state.links)


def rebuild(db: Database) -> None:
    for table in ("memories", "memory_files", "links", "items"):
        db.run(f"DELETE FROM {table}")
    index.recreate(db)
    for subject in db.column("SELECT subject FROM events GROUP BY subject ORDER BY min(number)"):
        refresh(db, subject)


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
        "wording": wording(memory.text),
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
