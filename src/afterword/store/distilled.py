"""How far conversations have been distilled, and what came of it."""

from __future__ import annotations

from typing import NamedTuple

from afterword.records import Turn
from afterword.store import archive
from afterword.store.database import Database

MOST_FAILURES = 3
_JOINED = "FROM conversations c LEFT JOIN distilled ON conversation = number WHERE NOT subagent"
_LAST_WRITE = 5000  # milliseconds: a host may write its last record just after its hook has run
LessonKey = tuple[int, int]  # position and label


class Backlog(NamedTuple):
    conversation: int
    done: int
    length: int


class Unread(NamedTuple):
    conversation: int
    host: str
    updated: int


def for_rules(db: Database) -> list[Backlog]:
    """Oldest first, so that a later statement meets the earlier one."""
    sql = f"SELECT number, coalesce(by_rules, 0) AS done, length {_JOINED} AND length > done ORDER BY updated, number"
    return [Backlog(*row) for row in db.rows(sql)]


def for_llm(db: Database, since: int | None, until: int | None, project: str | None = None) -> list[Unread]:
    """Active since one time, and ended or quiet since another. Newest first, after which come those that have failed.

    With no start, undated ones and those that were set aside come too.
    """
    ended = "EXISTS (SELECT 1 FROM sessions s WHERE s.conversation = c.id AND ended >= updated - ?5)"
    rows = db.rows(
        f"SELECT number, host, coalesce(updated, 0) {_JOINED} AND NOT scripted AND length > coalesce(by_llm, 0) "
        "AND (?1 IS NULL OR updated >= ?1 AND coalesce(llm_failures, 0) < ?4) AND (?3 IS NULL OR project = ?3) "
        f"AND (?2 IS NULL OR coalesce(updated, 0) <= ?2 OR {ended}) "
        "ORDER BY coalesce(llm_failures, 0), updated DESC, number DESC",
        *(since, until, project, MOST_FAILURES, _LAST_WRITE),
    )
    return [Unread(*row) for row in rows]


def read_by_llm(db: Database, conversation: int) -> int:
    return int(db.value("SELECT by_llm FROM distilled WHERE conversation = ?", conversation) or 0)


def count_set_aside(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM distilled WHERE llm_failures >= ?", MOST_FAILURES))


def advance_rules(db: Database, conversation: int, position: int) -> None:
    sql = "INSERT INTO distilled (conversation, by_rules) VALUES (?, ?2) ON CONFLICT DO UPDATE SET by_rules = ?2"
    db.run(sql, conversation, position)


def advance_llm(db: Database, conversation: int, position: int) -> None:
    db.run(
        "INSERT INTO distilled (conversation, by_llm) VALUES (?, ?2) "
        "ON CONFLICT DO UPDATE SET by_llm = ?2, llm_failures = 0",
        *(conversation, position),
    )


def note_llm_failure(db: Database, conversation: int) -> None:
    db.run(
        "INSERT INTO distilled (conversation, llm_failures) VALUES (?, 1) "
        "ON CONFLICT DO UPDATE SET llm_failures = llm_failures + 1",
        conversation,
    )


def lessons_from(db: Database, conversation: int, start: int) -> dict[LessonKey, str | None]:
    sql = "SELECT position, label, memory FROM lessons WHERE conversation = ? AND position >= ?"
    return {(position, label): memory for position, label, memory in db.rows(sql, conversation, start)}


def note_lesson(db: Database, conversation: int, key: LessonKey, memory: str | None) -> None:
    db.run("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?)", conversation, *key, memory)


def first_person_turns(db: Database, speaker: str | None) -> list[Turn]:
    """Short turns in which a person says "I", newest first. One that became a memory is spoken for, even if forgotten."""
    numbers = db.column(
        "SELECT t.number FROM turns t JOIN conversations c ON c.number = conversation "
        "WHERE role = 'user' AND NOT subagent AND lower(speaker) IS lower(?) AND length(text) < 1500 "
        "AND (' ' || text LIKE '% i %' OR text LIKE '%i_m %') AND NOT EXISTS (SELECT 1 FROM memories WHERE turn = host_id)",
        speaker,
    )
    return [turn for _, turn in sorted(archive.turns_by_number(db, numbers).items(), reverse=True)]
