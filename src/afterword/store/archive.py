"""The archive: conversations, their turns and their tool calls."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from afterword.records import COMMIT, PULL_REQUEST, SUMMARY, Conversation, Source, ToolCall, Turn
from afterword.store import index
from afterword.store.attempts import shape_of
from afterword.store.database import Database, Row, as_json, hash64
from afterword.text.erased import ERASED
from afterword.text.shell import is_shell
from afterword.times import from_ms, to_ms

_AMONG = "IN (SELECT value FROM json_each(?))"
_TURNS = (
    "SELECT t.id, role, text, host, c.id, host_id, time, speaker, project, branch, rewound, t.number, position "
    "FROM turns t JOIN conversations c ON c.number = t.conversation"
)
_CALLS = "SELECT name, summary, file, changes_file, failed, output, time, key, position FROM tool_calls"
_ENTRIES = " UNION ALL ".join(
    f"SELECT position, time FROM {t} WHERE conversation = ?1" for t in ("turns", "tool_calls")
)
_CONVERSATIONS = (
    "SELECT number, id, host, project, title, folder, subagent, started, updated, length, scripted, remote, entered "
    "FROM conversations"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ArchivedCall(ToolCall):
    id: str


def _time(ms: int | None) -> datetime | None:
    return None if ms is None else from_ms(ms)


def _turn(row: Row) -> Turn:
    identifier, role, text, host, conversation, host_id, time, speaker, project, branch, rewound, *_ = row
    source = Source(name=role, host=host, conversation=conversation, turn=host_id, time=_time(time), speaker=speaker)
    return Turn(
        id=identifier, role=role, text=text, source=source, project=project, branch=branch, rewound=bool(rewound)
    )


def _call(row: Row) -> ToolCall:
    name, summary, file, changes, failed, output, time, key, *_ = row
    failed = None if failed is None else bool(failed)
    return ArchivedCall(
        id=call_id(key),
        name=name,
        summary=summary,
        file=file,
        changes_file=bool(changes),
        failed=failed,
        output=output,
        time=_time(time),
    )


def _conversation(row: Row) -> Conversation:
    number, identifier, host, project, title, folder, subagent, started, updated, length, scripted, remote, entered = (
        row
    )
    return Conversation(
        number=number, id=identifier, host=host, project=project, title=title, folder=folder,
        subagent=bool(subagent), started=_time(started), updated=_time(updated), length=length, scripted=bool(scripted),
        remote=remote, entered=entered,
    )  # fmt: skip


def turn_id(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24]


def call_key(host: str, conversation: str, identifier: str) -> int:
    # Long ids are random, and a fork repeats them. Short ones are only unique within their conversation.
    return hash64(f"{host}:{'' if len(identifier) >= 20 else conversation}:{identifier}")


def call_id(key: int) -> str:
    """How a user names a tool call."""
    return key.to_bytes(8, signed=True).hex()


def call_key_of(identifier: str) -> int:
    return int.from_bytes(bytes.fromhex(identifier), signed=True)


def conversation_with_key(db: Database, key: str) -> Conversation | None:
    return next(map(_conversation, db.rows(f"{_CONVERSATIONS} WHERE key = ?", key)), None)


def conversations_starting_with(db: Database, prefix: str, *, whole: bool = False) -> list[Conversation]:
    """With their subagents. An exact id wins over longer ones."""
    rows = db.rows(f"{_CONVERSATIONS} WHERE id = ?", prefix)
    if not rows and not whole:
        rows = db.rows(f"{_CONVERSATIONS} WHERE id > ?1 AND id < ?1 || char(1114111)", prefix)
    return [*map(_conversation, rows)]


def conversations(db: Database, project: str | None, limit: int = -1, offset: int = 0) -> list[Conversation]:
    """Most recently active first."""
    where, values = ("WHERE project = ?", [project]) if project else ("", [])
    sql = f"{_CONVERSATIONS} {where} ORDER BY updated DESC, number DESC LIMIT ? OFFSET ?"
    return [*map(_conversation, db.rows(sql, *values, limit, offset))]


def main_thread(db: Database, identifier: str) -> Conversation | None:
    """The conversation with this whole id, without its subagents."""
    return next(map(_conversation, db.rows(f"{_CONVERSATIONS} WHERE id = ? AND NOT subagent", identifier)), None)


def shortest_name(db: Database, identifier: str) -> str:
    """As much of a conversation's id as tells it from the others. Codex's ids begin with the time."""
    others = db.column(
        "SELECT id FROM conversations WHERE id >= ?1 AND id < ?1 || '~' AND id != ?2", identifier[:8], identifier
    )
    starts = (identifier[:length] for length in range(8, len(identifier)) if identifier[length - 1] != "-")
    return next((start for start in starts if not any(other.startswith(start) for other in others)), identifier)


def last_branch(db: Database, conversation: int) -> str | None:
    sql = "SELECT branch FROM turns WHERE conversation = ? AND branch NOT NULL ORDER BY position DESC LIMIT 1"
    found: str | None = db.value(sql, conversation)
    return found


def attended(db: Database, project: str, limit: int) -> list[Conversation]:
    """Those in which a person took part, most recently active first."""
    sql = f"{_CONVERSATIONS} WHERE project = ? AND NOT subagent AND NOT scripted ORDER BY updated DESC LIMIT ?"
    return [*map(_conversation, db.rows(sql, project, limit))]


def conversations_by_number(db: Database, numbers: Sequence[int]) -> list[Conversation]:
    return [*map(_conversation, db.rows(f"{_CONVERSATIONS} WHERE number {_AMONG}", as_json(numbers)))]


def open_conversation(
    db: Database, key: str, host: str, identifier: str, subagent: bool, project: str, folder: str | None, movable: bool
) -> tuple[int, int]:
    """Its number, and the position that its next entry takes."""
    found = db.rows("SELECT number, length FROM conversations WHERE key = ?", key)
    columns = "key, host, id, subagent, project, folder, movable"
    sql = f"INSERT INTO conversations ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING number, length"
    number, length = (found or db.rows(sql, key, host, identifier, subagent, project, folder, movable))[0]
    return number, length


def describe_conversation(
    db: Database, number: int, scripted: bool | None, remote: str | None, entered: str | None
) -> None:
    """None leaves a value as it is. The first remote stays, because a later one may be another repository's."""
    db.run(
        "UPDATE conversations SET scripted = coalesce(?2, scripted), remote = coalesce(remote, ?3), "
        "entered = coalesce(?4, entered) WHERE number = ?1",
        *(number, scripted, remote, entered),
    )


def loosely_filed(db: Database, *, movable_only: bool) -> list[Conversation]:
    """Those that no repository on disk vouched for, or whose transcript names another."""
    doubtful = "(project LIKE 'dir:%' OR project = 'unknown' OR (host = 'codex' AND remote != project))"
    return [
        *map(
            _conversation, db.rows(f"{_CONVERSATIONS} WHERE {doubtful} AND NOT subagent AND movable >= ?", movable_only)
        )
    ]


def files_used(db: Database, conversation: int) -> list[tuple[str, bool]]:
    """Each once, and whether it was changed."""
    sql = "SELECT file, max(changes_file) FROM tool_calls WHERE conversation = ? AND file NOT NULL GROUP BY file"
    return [(file, bool(changed)) for file, changed in db.rows(sql, conversation)]


def refile(db: Database, conversation: Conversation, project: str, inside: str = "") -> None:
    """With its subagents. `inside` is the way from the folder where it began to the project's root."""
    family = "SELECT number FROM conversations WHERE id = ?1 AND host = ?2 AND project = ?3"
    own = (conversation.id, conversation.host, conversation.project)
    if inside:
        cut = "file = substr(file, length(?4) + 1) WHERE substr(file, 1, length(?4)) = ?4"
        db.run(f"UPDATE tool_calls SET {cut} AND conversation IN ({family})", *own, f"{inside}/")
        db.run("UPDATE conversations SET entered = folder || '/' || ? WHERE number = ?", inside, conversation.number)
    db.run(f"UPDATE conversations SET project = ?4 WHERE number IN ({family})", *own, project)


def extend_conversation(db: Database, number: int, length: int, times: list[datetime], title: str | None) -> None:
    first, last = (to_ms(min(times)), to_ms(max(times))) if times else (None, None)
    db.run(
        "UPDATE conversations SET length = ?2, started = coalesce(min(started, ?3), started, ?3), "
        "updated = coalesce(max(updated, ?4), updated, ?4), title = coalesce(?5, title) WHERE number = ?1",
        *(number, length, first, last, title),
    )


def title_by_turn(db: Database, read_in: int, host_id: str, title: str) -> None:
    """Claude Code used to write one conversation's title into another's file, where format 1 took it for that one's."""
    owner = db.value("SELECT conversation FROM turns WHERE host_id = ?", host_id)
    if owner != read_in:
        db.run("UPDATE conversations SET title = NULL WHERE number = ? AND title = ?", read_in, title)
    if owner and title and not has_erasure(db, owner):
        db.run("UPDATE conversations SET title = coalesce(title, ?) WHERE number = ?", title, owner)


def add_turn(db: Database, conversation: int, position: int, turn: Turn) -> int | None:
    """Its number, or None if it was there already."""
    source = turn.source
    added = db.run(
        "INSERT OR IGNORE INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        *(turn.id, conversation, position, source.turn, turn.role, source.speaker),
        *(source.time and to_ms(source.time), turn.branch, turn.text),
    )
    return added.lastrowid if added.rowcount else None


def has_erasure(db: Database, conversation: int) -> bool:
    """Pruning counts too."""
    turn = "SELECT 1 FROM turns WHERE conversation = ?1 AND (text = '' OR instr(text, ?2))"
    call = "SELECT 1 FROM tool_calls WHERE conversation = ?1 AND name = ''"
    return bool(db.value(f"SELECT EXISTS ({turn}) OR EXISTS ({call})", conversation, ERASED))


def last_time(db: Database, conversation: int) -> datetime | None:
    return _time(db.value(f"SELECT max(time) FROM ({_ENTRIES})", conversation))


def move_back(db: Database, conversation: int, position: int, time: datetime) -> None:
    """Move the last entry, which an earlier reading missed, to its place in time."""
    place = db.value(f"SELECT min(position) FROM ({_ENTRIES}) WHERE time > ?2", conversation, to_ms(time))
    if place is not None:
        moved = "position = iif(position = ?3, ?2, position + 1) WHERE conversation = ?1 AND position >= ?2"
        for table in ("turns", "tool_calls"):
            db.run(f"UPDATE {table} SET {moved}", conversation, place, position)
        shifted = "by_rules = by_rules + (by_rules > ?2), by_llm = by_llm + (by_llm > ?2)"
        db.run(f"UPDATE distilled SET {shifted} WHERE conversation = ?1", conversation, place)
        index.note_moved(db)


def take_back(db: Database, conversation: int, position: int, entry: str | int, time: datetime | None) -> bool:
    """Make a turn (by its id) or a call (by its key) that a fork was first to bring this conversation's own."""
    table, column = ("turns", "id") if isinstance(entry, str) else ("tool_calls", "key")
    fork = db.value(f"SELECT conversation FROM {table} WHERE {column} = ? AND conversation != ?", entry, conversation)
    if fork is not None:
        sql = f"UPDATE {table} SET conversation = ?, position = ?, time = ? WHERE {column} = ?"
        db.run(sql, conversation, position, time and to_ms(time), entry)
        index.note_moved(db)
    return fork is not None


def holds_message(db: Database, conversation: int, host_id: str | None) -> bool:
    return bool(db.value("SELECT 1 FROM turns WHERE host_id = ? AND +conversation = ?", host_id, conversation))


def drop_copy(db: Database, conversation: int, host_id: str | None, original: str) -> None:
    """Format 1 kept a fork's repeated turns beside the originals."""
    sql = "SELECT number, text FROM turns WHERE host_id = ?1 AND +conversation = ?2 AND id != ?3 AND text != ''"
    for number, text in db.rows(
        f"{sql} AND EXISTS (SELECT 1 FROM turns WHERE id = ?3)", host_id, conversation, original
    ):
        index.remove_turn(db, number, text)
        db.run("DELETE FROM turns WHERE number = ?", number)


def rewind(db: Database, conversation: int, first: str, replacement: str) -> None:
    at = "(SELECT min(position) FROM turns WHERE host_id = {} AND +conversation = ?1)"
    sql = f"UPDATE turns SET rewound = 1 WHERE conversation = ?1 AND position >= {at.format('?2')} AND position < {at.format('?3')}"
    db.run(f"{sql} AND NOT rewound", conversation, first, replacement)


def set_text(db: Database, identifier: str, text: str) -> None:
    """Replace a turn's text and its index entries. An emptied turn stays empty."""
    for number, old in db.rows("SELECT number, text FROM turns WHERE id = ? AND text NOT IN ('', ?)", identifier, text):
        index.remove_turn(db, number, old)
        db.run("UPDATE turns SET text = ? WHERE number = ?", text, number)
        index.add_turns(db, [(number, index.passages_of(text))])


def add_call(db: Database, conversation: int, position: int, key: int, call: ToolCall) -> bool:
    added = db.run(
        "INSERT OR IGNORE INTO tool_calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(key, conversation, position, call.time and to_ms(call.time), call.name, call.summary, call.file),
        *(call.changes_file, call.failed, call.output, shape_of(call.summary) if is_shell(call.name) else None),
    )
    return bool(added.rowcount)


def set_call(db: Database, key: int, name: str, summary: str, file: str | None, output: str) -> None:
    sql = "UPDATE tool_calls SET name = ?, summary = ?, file = ?, output = ?, shape = ? WHERE key = ?"
    db.run(sql, name, summary, file, output, shape_of(summary) if is_shell(name) else None, key)


def call_with_key(db: Database, key: int) -> ToolCall | None:
    return next(map(_call, db.rows(f"{_CALLS} WHERE key = ? AND name != ''", key)), None)


def set_outcome(db: Database, key: int, failed: bool, output: str) -> None:
    sql = "UPDATE tool_calls SET failed = ?, output = ? WHERE key = ? AND failed IS NULL AND name != ''"
    db.run(sql, failed, output, key)


def timeline(db: Database, conversation: int, start: int = 0, count: int = 2**31) -> list[tuple[int, Turn | ToolCall]]:
    """A conversation's turns and tool calls from a position on, each with its position. A negative start counts back."""
    if start < 0:
        start += db.value("SELECT length FROM conversations WHERE number = ?", conversation) or 0
    where, values = "WHERE conversation = ? AND position >= ? AND position < ?", (conversation, start, start + count)
    entries: list[tuple[int, Turn | ToolCall]] = [
        (row[-1], _turn(row)) for row in db.rows(f"{_TURNS} {where} AND text != ''", *values)
    ]
    entries += [(row[-1], _call(row)) for row in db.rows(f"{_CALLS} {where} AND name != ''", *values)]
    return sorted(entries, key=lambda entry: entry[0])


def requests(db: Database, conversation: int, limit: int) -> list[str]:
    """The start of the person's last few turns, newest first."""
    sql = "SELECT substr(text, 1, 1000) FROM turns WHERE conversation = ? AND role = 'user' AND text != ''"
    return db.column(f"{sql} ORDER BY position DESC LIMIT ?", conversation, limit)


def turns_by_number(db: Database, numbers: Sequence[int]) -> dict[int, Turn]:
    return {row[-2]: _turn(row) for row in db.rows(f"{_TURNS} WHERE t.number {_AMONG}", as_json(numbers))}


def turns_starting_with(db: Database, prefix: str) -> list[Turn]:
    """Up to two, by a prefix of our id or by the host's whole id."""
    ours = db.rows(f"{_TURNS} WHERE t.id >= ?1 AND t.id < ?1 || 'g' AND text != '' LIMIT 2", prefix)
    return [*map(_turn, ours or db.rows(f"{_TURNS} WHERE host_id = ? AND text != '' LIMIT 2", prefix))]


def ids_like(db: Database, typed: str) -> list[str]:
    """Of the latest conversations and memories, and of the turns that begin alike."""
    latest = (
        f"SELECT * FROM (SELECT id FROM {table} ORDER BY number DESC LIMIT 2000)"
        for table in ("conversations", "memories")
    )
    turns = "SELECT * FROM (SELECT id FROM turns WHERE id >= ?1 AND id < ?1 || 'g' AND text != '' LIMIT 500)"
    return db.column(" UNION ALL ".join([*latest, turns]), typed[:3])


def cited_turn(db: Database, source: Source) -> Turn | None:
    clause = "WHERE host_id = ? AND (?2 IS NULL OR +c.id = ?2) AND text != ''"
    return next(map(_turn, db.rows(f"{_TURNS} {clause}", source.turn, source.conversation)), None)


def turn_before(db: Database, conversation: int, position: int) -> Turn | None:
    clause = "WHERE conversation = ? AND position < ? AND text != '' ORDER BY position DESC LIMIT 1"
    return next(map(_turn, db.rows(f"{_TURNS} {clause}", conversation, position)), None)


def neighbours(db: Database, identifier: str, each_side: int) -> tuple[list[Turn], list[Turn]]:
    conversation, position = db.rows("SELECT conversation, position FROM turns WHERE id = ?", identifier)[0]
    sql = f"{_TURNS} WHERE conversation = ? AND text != '' AND position {{}} ? ORDER BY position {{}} LIMIT ?"
    before = db.rows(sql.format("<", "DESC"), conversation, position, each_side)
    after = db.rows(sql.format(">", "ASC"), conversation, position, each_side)
    return [*map(_turn, reversed(before))], [*map(_turn, after)]


def turn_facts_after(db: Database, number: int) -> Iterator[Row]:
    """What ranking needs of each turn: number, conversation, position, voice, time, speaker.

    The voice is 1 for a person's words, -1 for a summary or a message that tells of work afterwards, and else 0.
    """
    voice = f"(role = 'user') - (role IN {SUMMARY, COMMIT, PULL_REQUEST})"
    sql = f"SELECT number, conversation, position, {voice}, coalesce(time, -1), speaker FROM turns"
    return db.stream(f"{sql} WHERE number > ? ORDER BY number", number)


def conversation_numbers(db: Database, project: str | None, host: str | None, file: str | None) -> list[int]:
    conditions = {
        "project = ?": project,
        "host = ?": host,
        "number IN (SELECT conversation FROM tool_calls WHERE instr('/' || file || '/', '/' || ? || '/'))": file,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    return db.column(f"SELECT number FROM conversations WHERE {' AND '.join(given) or 1}", *given.values())


def turns_on_branch(db: Database, branch: str) -> list[int]:
    return db.column("SELECT number FROM turns WHERE branch = ?", branch)


def files_touched(db: Database, conversation: int) -> list[str]:
    sql = "SELECT DISTINCT file FROM tool_calls WHERE conversation = ? AND changes_file AND file IS NOT NULL"
    return db.column(sql, conversation)


def title_and_files(db: Database, conversation: int) -> tuple[str, list[str]]:
    """A conversation with no title goes by how it began."""
    opening = "SELECT substr(text, 1, 300) FROM turns WHERE conversation = ?1 ORDER BY position LIMIT 1"
    title = db.value(f"SELECT coalesce(title, ({opening}), '') FROM conversations WHERE number = ?1", conversation)
    return title or "", files_touched(db, conversation)


def totals(db: Database) -> tuple[int, int]:
    """Conversations and turns."""
    return db.value("SELECT count(*) FROM conversations WHERE NOT subagent"), db.value(
        "SELECT count(DISTINCT owner) FROM turn_passages"
    )


def count_conversations(db: Database, project: str) -> int:
    return int(db.value("SELECT count(*) FROM conversations WHERE project = ? AND NOT subagent", project))


def mute(db: Database, conversation: str) -> None:
    db.run("INSERT OR IGNORE INTO muted VALUES (?)", conversation)


def is_muted(db: Database, conversation: str) -> bool:
    return bool(db.value("SELECT 1 FROM muted WHERE conversation = ?", conversation))


def muted(db: Database) -> list[str]:
    return db.column("SELECT conversation FROM muted")


def keep_off_the_record(db: Database, keys: Sequence[int]) -> None:
    db.run_many("INSERT OR IGNORE INTO off_the_record VALUES (?)", [(key,) for key in keys])


def off_the_record(db: Database, keys: Sequence[int]) -> set[int]:
    return set(db.column(f"SELECT key FROM off_the_record WHERE key {_AMONG}", as_json(keys)))


def has_any_off_the_record(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM off_the_record LIMIT 1"))
