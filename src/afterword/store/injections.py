"""Conversations as hooks see them, and the log of what was injected into each."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from afterword.records import Memory
from afterword.store import memories
from afterword.store.database import Database, as_json
from afterword.times import to_ms

_KEPT = 100_000
_IN_CONTEXT = (
    "FROM injections WHERE conversation = ?1 AND agent = ?2 AND +shown "
    "AND number > coalesce((SELECT context_from FROM sessions WHERE conversation = ?1), 0)"
)


class Logged(NamedTuple):
    time: int
    project: str
    conversation: str
    agent: str
    moment: str
    subject: str
    reason: str
    tokens: int
    shown: bool
    text: str = ""
    origin: str | None = None  # the conversation, or the second memory, that the text quotes


def project_of(db: Database, conversation: str) -> str | None:
    found: str | None = db.value("SELECT project FROM sessions WHERE conversation = ?", conversation)
    return found


def open_session(db: Database, conversation: str, project: str, source: str) -> None:
    db.run(
        "INSERT INTO sessions (conversation, project) VALUES (?, ?) ON CONFLICT DO UPDATE SET ended = NULL, successor = NULL",
        conversation,
        project,
    )
    if source in ("compact", "clear"):
        forget_shown(db, conversation)
    if source == "clear":
        last = "SELECT conversation FROM sessions WHERE project = ?2 AND ended AND successor IS NULL ORDER BY ended DESC LIMIT 1"
        db.run(f"UPDATE sessions SET successor = ?1 WHERE conversation = ({last})", conversation, project)


def forget_shown(db: Database, conversation: str) -> None:
    newest = "SELECT coalesce(max(number), 0) FROM injections"
    db.run(f"UPDATE sessions SET context_from = ({newest}) WHERE conversation = ?", conversation)


def close_session(db: Database, conversation: str, now: datetime) -> None:
    db.run("UPDATE sessions SET ended = ? WHERE conversation = ?", to_ms(now), conversation)


def open_sessions(db: Database, project: str, limit: int) -> list[str]:
    """Most recently active first."""
    sql = "SELECT id FROM conversations c JOIN sessions s ON s.conversation = c.id WHERE c.project = ? AND NOT subagent"
    return db.column(f"{sql} AND ended IS NULL ORDER BY updated DESC LIMIT ?", project, limit)


def current(db: Database, conversation: str) -> str:
    """An MCP server keeps the id that it was started with, even after /clear has replaced that conversation."""
    seen = {conversation}
    while (
        successor := db.value("SELECT successor FROM sessions WHERE conversation = ?", conversation)
    ) and successor not in seen:
        seen.add(conversation := successor)
    return conversation


def in_context(db: Database, conversation: str, agent: str) -> set[str]:
    """What the model has been shown and still has."""
    return set(db.column(f"SELECT subject {_IN_CONTEXT}", conversation, agent))


def count_given(db: Database, conversation: str, agent: str, reason: str) -> int:
    """Since the last compaction."""
    return int(db.value(f"SELECT count(*) {_IN_CONTEXT} AND reason = ?3", conversation, agent, reason))


def add(db: Database, rows: Sequence[Logged]) -> None:
    if rows:
        db.run_many("INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.run("DELETE FROM injections WHERE number <= (SELECT max(number) FROM injections) - ?", _KEPT)


def recently_briefed(db: Database, project: str, starts: int) -> set[str]:
    sql = "SELECT time, subject FROM injections WHERE project = ? AND moment = 'start' AND +shown ORDER BY number DESC LIMIT 100"
    rows = db.rows(sql, project)
    times = list(dict.fromkeys(time for time, _ in rows))[:starts]
    return {subject for time, subject in rows if time in times}


def last_briefed(db: Database, subjects: Sequence[str]) -> dict[str, int]:
    """Higher is later, and 0 is never."""
    newest = "SELECT max(number) FROM injections WHERE subject = value AND moment = 'start' AND shown"
    return dict(db.rows(f"SELECT value, coalesce(({newest}), 0) FROM json_each(?)", as_json(subjects)))


def never_offered(db: Database, project: str, limit: int) -> list[Memory]:
    """The newest memories that have been neither used nor shown. Older ones wait for their turn by confidence."""
    newest = "SELECT * FROM (SELECT id, clock FROM memories WHERE project = {} AND status = 'active' ORDER BY clock DESC LIMIT 100)"
    fresh = (
        f"SELECT id FROM ({newest.format('?')} UNION ALL {newest.format(repr(''))}) "
        "WHERE id NOT IN (SELECT memory FROM usage) AND NOT EXISTS (SELECT 1 FROM injections WHERE subject = id AND shown) "
        "ORDER BY clock DESC LIMIT ?"
    )
    return memories.select(db, f"WHERE id IN ({fresh}) ORDER BY clock DESC", project, limit)


def newest(db: Database, project: str | None, conversation: str | None, limit: int, offset: int) -> list[Logged]:
    """`conversation` may be a prefix."""
    rows = db.rows(
        "SELECT * FROM injections WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR substr(conversation, 1, length(?2)) = ?2) "
        "ORDER BY number DESC LIMIT ?3 OFFSET ?4",
        *(project, conversation, limit, offset),
    )
    return [Logged(*row[1:]) for row in rows]


def totals(db: Database, since: datetime) -> tuple[int, int, int]:
    """Items, tokens and conversations."""
    sql = "SELECT count(*), coalesce(sum(tokens), 0), count(DISTINCT conversation) FROM injections WHERE +shown AND time >= ?"
    items, tokens, conversations = db.rows(sql, to_ms(since))[0]
    return items, tokens, conversations


def add_mentions(db: Database, project: str, counts: dict[str, int], now: datetime, oldest: datetime) -> None:
    if counts:
        db.run("DELETE FROM mentions WHERE time < ?", to_ms(oldest))
        db.run_many(
            "INSERT INTO mentions VALUES (?, ?, ?, ?)", [(project, word, to_ms(now), n) for word, n in counts.items()]
        )


def mentions(db: Database, project: str, since: datetime) -> dict[str, int]:
    return dict(
        db.rows(
            "SELECT word, sum(count) FROM mentions WHERE project = ? AND time >= ? GROUP BY word", project, to_ms(since)
        )
    )


def clear_mentions(db: Database, project: str) -> None:
    db.run("DELETE FROM mentions WHERE project = ?", project)


def add_firings(db: Database, items: Sequence[str], now: datetime) -> None:
    sql = "INSERT INTO firings VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, last = ?2"
    db.run_many(sql, [(item, to_ms(now)) for item in items])


def firings(db: Database) -> dict[str, tuple[int, int]]:
    """How often, and when last."""
    return {item: (count, last) for item, count, last in db.rows("SELECT * FROM firings")}
