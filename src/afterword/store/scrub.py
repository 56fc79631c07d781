"""Where the user's text lies outside the ledger, taking it out, and leaving no old copy in the file."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from afterword.store import archive, index
from afterword.store.database import Database, as_json

_AMONG = "IN (SELECT value FROM json_each(?))"
_POLL = 0.05


class Place(NamedTuple):
    """Columns that hold scraps of text, which are cleared whole."""

    name: str  # as a preview lists it
    table: str
    columns: tuple[str, ...]
    clearing: str | None  # an assignment; None deletes the row
    project: str = "project"
    conversation: str = "NULL"  # its row in `conversations`
    is_owned: bool = False  # by that conversation, so that it goes when the conversation does


def _of_conversation(column: str) -> str:
    return f"(SELECT project FROM conversations c WHERE c.number = {column})"


def _on_conversation(name: str, column: str) -> Place:
    return Place(name, "conversations", (column,), f"{column} = NULL", conversation="number", is_owned=True)


def _on_turn(name: str, column: str) -> Place:
    return Place(name, "turns", (column,), f"{column} = NULL", _of_conversation("conversation"), "conversation", True)


SEARCHES = Place("past search", "searches", ("query",), None)
ATTEMPTS = Place("recorded attempt", "attempts", ("what", "error"), None)
TITLES = _on_conversation("conversation title", "title")
PLACES = (
    SEARCHES,
    ATTEMPTS,
    TITLES,
    _on_conversation("remote", "remote"),
    _on_conversation("starting folder", "folder"),
    _on_conversation("entered folder", "entered"),
    _on_turn("branch name", "branch"),
    _on_turn("speaker's name", "speaker"),
    Place("counted mention", "mentions", ("word",), None),
    Place(
        "logged injection", "injections", ("text", "reason"), "text = '', reason = '', origin = NULL",
        conversation="(SELECT number FROM conversations c WHERE c.id = injections.conversation AND NOT subagent)",
        is_owned=True,
    ),
    Place(
        "LLM's account", "retellings", ("title", "outcome", "open"), None,
        _of_conversation("conversation"), "conversation", True,
    ),
    Place("note of a merge", "fates", ("fate",), None, _of_conversation("conversation"), "conversation", True),
    # The stamp stays, so the file is read again only if it grows, and then adds nothing that was erased.
    Place(
        "reading position", "transcripts", ("state",), "state = '{}', offset = 0, fingerprint = ''",
        "coalesce(project, (SELECT project FROM conversations c WHERE instr(CAST(path AS TEXT), c.id)), '')",
    ),
)  # fmt: skip


class Scrap(NamedTuple):
    place: Place
    row: int
    text: str
    project: str
    conversation: int | None


class Archived(NamedTuple):
    """A turn or a tool call, with only what erasing looks at."""

    id: str
    role: str  # empty for a call
    texts: tuple[str, ...]  # a turn's text, or a call's name, summary, file and output
    project: str
    conversation: int
    position: int
    time: int | None
    host_id: str = ""

    @property
    def gist(self) -> str:
        return self.texts[0] if self.role else self.texts[1] or self.texts[2]


def scraps(db: Database) -> Iterator[Scrap]:
    for place in PLACES:
        text = " || char(10) || ".join(place.columns)
        held = f"trim({text}, char(10)) NOT IN ('', '{{}}')"
        sql = f"SELECT rowid, {text}, {place.project}, {place.conversation} FROM {place.table} WHERE {held}"
        yield from (Scrap(place, *row) for row in db.stream(sql))


def archived(db: Database) -> Iterator[Archived]:
    """Everything that still has text."""
    where = "project, t.conversation, position, time"
    joined = "t JOIN conversations c ON c.number = t.conversation"
    for identifier, role, text, *rest in db.stream(
        f"SELECT t.id, role, text, {where}, host_id FROM turns {joined} WHERE text != ''"
    ):
        yield Archived(identifier, role, (text,), *rest)
    for key, name, summary, file, output, *rest in db.stream(
        f"SELECT t.key, name, summary, file, output, {where} FROM tool_calls {joined} WHERE name != ''"
    ):
        yield Archived(archive.call_id(key), "", (name, summary, file or "", output), *rest)


def version(db: Database) -> object:
    """Changes whenever another connection has written."""
    return db.value("PRAGMA data_version")


def searches_that_found(db: Database, identifiers: Sequence[str]) -> set[int]:
    return set(db.column(f"SELECT number FROM searches WHERE top {_AMONG}", as_json(identifiers)))


def attempts_of(db: Database, calls: Sequence[str]) -> set[int]:
    """What hooks noted of these calls before the transcript had them."""
    sql = (
        "SELECT a.rowid FROM tool_calls t JOIN conversations c ON c.number = t.conversation "
        f"JOIN attempts a ON a.shape = t.shape AND a.project = c.project WHERE t.key {_AMONG} AND NOT is_approach"
    )
    return set(db.column(sql, as_json([*map(archive.call_key_of, calls)])))


def clear(db: Database, scrap: Scrap) -> None:
    table, clearing = scrap.place.table, scrap.place.clearing
    db.run(f"{f'UPDATE {table} SET {clearing}' if clearing else f'DELETE FROM {table}'} WHERE rowid = ?", scrap.row)
    if scrap.conversation is not None and table != "injections":
        db.run("INSERT INTO retold VALUES (?)", scrap.conversation)


def set_texts(db: Database, entry: Archived, texts: Sequence[str] | None) -> None:
    """None empties it. Its row stays, so that reading the transcript again cannot bring it back."""
    if entry.role:
        archive.set_text(db, entry.id, texts[0] if texts else "")
    else:
        name, summary, file, output = texts or ("", "", "", "")
        archive.set_call(db, archive.call_key_of(entry.id), name, summary, file or None, output)


def empty_conversation(db: Database, number: int) -> None:
    """For pruning, which hunts no copies."""
    for identifier in db.column("SELECT id FROM turns WHERE conversation = ?", number):
        archive.set_text(db, identifier, "")
    keys = db.column("SELECT key FROM tool_calls WHERE conversation = ?", number)
    db.run(f"DELETE FROM attempts WHERE rowid {_AMONG}", as_json([*attempts_of(db, [*map(archive.call_id, keys)])]))
    for key in keys:
        archive.set_call(db, key, "", "", None, "")
    db.run("UPDATE conversations SET title = NULL WHERE number = ?", number)


def leave_no_trace(db: Database, patience: float = 30.0) -> bool:
    """Drop deleted text from the word index, free pages and the write-ahead log. False if a reader holds the log."""
    with db.write(durable=True):
        index.purge(db)
    db.run("VACUUM")
    deadline, usual = time.monotonic() + patience, db.value("PRAGMA busy_timeout")
    # In short tries: SQLite keeps writers out while it waits, and gives up at once if another connection is checkpointing.
    db.run("PRAGMA busy_timeout = 200")
    try:
        while db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL)
        return True
    finally:
        db.run(f"PRAGMA busy_timeout = {int(usual)}")
