"""Rewriting stored text wherever it is, and leaving no old copy in the file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from afterword.errors import StoreBusy
from afterword.store import archive, index, ledger
from afterword.store.database import Database, as_json

Rewrite = Callable[[str], str]
# The ledger and what follows from it change through events, and turns through their index.
_NOT_FREE_TEXT = frozenset(
    "events heads own_replicas meta memories memory_files memory_passages links items turns tombstones "
    "projects project_aliases transcripts embedders muted".split()
)
_NAMES = frozenset({"id", "key", "project", "host", "conversation", "memory", "origin"})


def rewrite_json(value: Any, rewrite: Rewrite) -> Any:
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, list | tuple):
        return [rewrite_json(part, rewrite) for part in value]
    if isinstance(value, dict):
        return {
            name: part if name in ("id", "project") else rewrite_json(part, rewrite) for name, part in value.items()
        }
    return value


def subjects_holding(db: Database, rewrite: Rewrite) -> list[str]:
    """Memories and items with an event that the rewrite would change."""
    events = ledger.select(db, "WHERE payload IS NOT NULL AND type != ? ORDER BY number", ledger.ERASED)
    return list(dict.fromkeys(e.subject for e in events if (content := e.content()) != rewrite_json(content, rewrite)))


def rewritten_turns(db: Database, rewrite: Rewrite, after: int = 0) -> tuple[dict[str, str], int]:
    """New texts by turn id, and the last turn looked at. Apart from writing, because on a large archive it is slow."""
    changed, last = {}, after
    for number, identifier, text in db.stream("SELECT number, id, text FROM turns WHERE number > ?", after):
        last = max(last, number)
        if (new := rewrite(text)) != text:
            changed[identifier] = new
    return changed, last


def rewrite_local_tables(db: Database, rewrite: Rewrite) -> None:
    """Covers every text column by looking at the schema, so a table added later cannot be forgotten."""
    for table, columns in db.plain_tables().items():
        for column in (
            () if table in _NOT_FREE_TEXT else (n for n, kind in columns if kind == "TEXT" and n not in _NAMES)
        ):
            for old in db.column(f'SELECT DISTINCT "{column}" FROM {table} WHERE typeof("{column}") = \'text\''):
                if (new := _rewrite_cell(old, rewrite)) != old:
                    db.run(f'UPDATE OR REPLACE {table} SET "{column}" = ? WHERE "{column}" = ?', new, old)


def _rewrite_cell(text: str, rewrite: Rewrite) -> str:
    try:
        value = msgspec.json.decode(text) if text[:1] in ("{", "[") else text
    except msgspec.DecodeError:
        value = text
    new = rewrite_json(value, rewrite)
    return text if new == value else new if isinstance(new, str) else as_json(new)


def empty_conversations(db: Database, numbers: Sequence[int]) -> None:
    """Remove what was said and done, and keep the ids so that it is not read again."""
    among = "IN (SELECT value FROM json_each(?))"
    for identifier in db.column(f"SELECT id FROM turns WHERE conversation {among}", as_json(numbers)):
        archive.set_text(db, identifier, "")
    empty_calls(db, db.column(f"SELECT number FROM tool_calls WHERE conversation {among}", as_json(numbers)))
    db.run(f"UPDATE conversations SET title = NULL WHERE number {among}", as_json(numbers))


def empty_calls(db: Database, numbers: Sequence[int]) -> None:
    chosen = "FROM tool_calls WHERE number IN (SELECT value FROM json_each(?))"
    db.run(f"DELETE FROM attempts WHERE shape IN (SELECT shape {chosen})", as_json(numbers))
    emptied = "name = '', summary = '', file = NULL, output = '', shape = NULL"
    db.run(f"UPDATE tool_calls SET {emptied} WHERE number IN (SELECT number {chosen})", as_json(numbers))


def forget_traces(db: Database, turns: Sequence[str]) -> None:
    """What may quote erased text only in part, or in other words: past queries, and the titles of these turns' conversations."""
    db.run("DELETE FROM searches")
    holding = "SELECT conversation FROM turns WHERE id IN (SELECT value FROM json_each(?))"
    db.run(f"UPDATE conversations SET title = NULL WHERE number IN ({holding})", as_json(turns))


def leave_no_trace(db: Database) -> None:
    """Drop deleted text from the word index, free pages and the write-ahead log, and return the space."""
    with db.write(durable=True):
        index.purge(db)
    db.run("VACUUM")
    if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreBusy(
            "The text is erased, but another process is reading the store, so a copy remains in its write-ahead log. "
            "Close that process and run `afterword rebuild`."
        )
