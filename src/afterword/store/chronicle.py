"""The archive by page and by date. Times are in milliseconds, and a bound of None is no bound."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from afterword.records import GIT
from afterword.store.database import Database, Row
from afterword.store.memories import Scope

_DATE = "date({} / 1000, 'unixepoch', 'localtime')"
_DAY = _DATE.format("time")
_WITHIN = "c.project = ?1 AND NOT subagent AND (?2 IS NULL OR time >= ?2) AND (?3 IS NULL OR time <= ?3)"
_CONVERSATION = "JOIN conversations c ON c.number = t.conversation"


def conversation_numbers(db: Database, scope: Scope, limit: int, offset: int) -> list[int]:
    """Most recently active first, without subagents and without those that were erased or pruned."""
    clause, values = _turns_within(scope)
    conditions = {
        "project = ?": scope.project,
        "host = ?": scope.host,
        "number IN (SELECT conversation FROM tool_calls WHERE instr('/' || file || '/', '/' || ? || '/'))": scope.file,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    said = f"EXISTS (SELECT 1 FROM turns WHERE conversation = c.number AND {clause})"
    where = " AND ".join([f"(NOT subagent OR {scope.host == GIT})", said, *given])
    sql = f"SELECT number FROM conversations c WHERE {where} ORDER BY updated DESC, number DESC LIMIT ? OFFSET ?"
    return db.column(sql, *values, *given.values(), limit, offset)


def turn_outlines(db: Database, conversation: int, scope: Scope) -> list[tuple[int, str, int]]:
    """In order: number, role and length."""
    clause, values = _turns_within(scope)
    sql = f"SELECT number, role, length(text) FROM turns WHERE conversation = ? AND NOT rewound AND {clause}"
    return db.rows(f"{sql} ORDER BY position", conversation, *values)


def _turns_within(scope: Scope) -> tuple[str, list[object]]:
    until = min((limit for limit in (scope.until, scope.as_of) if limit is not None), default=None)
    given = {"branch = ?": scope.branch, "time >= ?": scope.since, "time <= ?": until}
    conditions: dict[str, object] = {condition: value for condition, value in given.items() if value is not None}
    return " AND ".join(["text != ''", *conditions]), list(conditions.values())


def sizes(db: Database, conversation: int) -> tuple[int, int]:
    """Its turns, and the tokens that were injected into it."""
    said = "FROM turns WHERE conversation = ?1 AND text != ''"
    injected = "FROM injections WHERE conversation = (SELECT id FROM conversations WHERE number = ?1) AND +shown"
    [(turns, tokens)] = db.rows(
        f"SELECT (SELECT count(*) {said}), (SELECT coalesce(sum(tokens), 0) {injected})", conversation
    )
    return turns, tokens


def place_of_turn(db: Database, identifier: str) -> tuple[int, int]:
    """Its conversation, and how many turns come before it."""
    before = "SELECT count(*) FROM turns WHERE conversation = t.conversation AND position < t.position AND text != ''"
    [(conversation, earlier)] = db.rows(f"SELECT conversation, ({before}) FROM turns t WHERE id = ?", identifier)
    return conversation, earlier


def turn_positions(db: Database, conversation: int, limit: int, offset: int) -> list[int]:
    sql = "SELECT position FROM turns WHERE conversation = ? AND text != '' ORDER BY position LIMIT ? OFFSET ?"
    return db.column(sql, conversation, limit, offset)


def hosts(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT host FROM conversations ORDER BY host")


def counts_by_day(db: Database, project: str | None) -> list[Row]:
    """Each local day, with its active memories, the conversations that began and the tokens that were injected."""
    return db.rows(
        f"""SELECT day, sum(memories), sum(conversations), sum(tokens) FROM (
            SELECT {_DATE.format("observed")} AS day, 1 AS memories, 0 AS conversations, 0 AS tokens FROM memories
            WHERE status = 'active' AND (?1 IS NULL OR project IN (?1, ''))
            UNION ALL SELECT {_DATE.format("started")}, 0, 1, 0 FROM conversations
            WHERE NOT subagent AND (?1 IS NULL OR project = ?1)
            UNION ALL SELECT {_DATE.format("time")}, 0, 0, tokens FROM injections
            WHERE +shown AND (?1 IS NULL OR project = ?1)
        ) WHERE day IS NOT NULL GROUP BY day ORDER BY day""",
        project,
    )


def terms_between(db: Database, first: str, last: str, limit: int) -> list[str]:
    """Indexed terms, once for each use. `limit` bounds the work in each of the two indexes."""
    sql = "SELECT term FROM {}_postings WHERE term >= ? AND term <= ? LIMIT ?"
    return [term for pool in ("memory", "turn") for term in db.column(sql.format(pool), first, last, limit)]


class Sitting(NamedTuple):
    """One conversation on one day."""

    request: int  # the number of the first turn in which a person said more than a few words
    title: str | None
    files: list[str]  # those changed, the most edited first
    commits: list[tuple[int | None, str]]  # times and command lines


def sittings(db: Database, project: str, since: int | None, until: int | None) -> list[Sitting]:
    values = (project, since, until)
    files: dict[tuple[int, str], list[str]] = defaultdict(list)
    commits: dict[tuple[int, str], list[tuple[int | None, str]]] = defaultdict(list)
    calls = f"FROM tool_calls t {_CONVERSATION} WHERE {_WITHIN} AND failed IS NOT 1"
    for conversation, day, file in db.rows(
        f"SELECT conversation, {_DAY}, file {calls} AND changes_file AND file IS NOT NULL "
        "GROUP BY 1, 2, 3 ORDER BY count(*) DESC, file",
        *values,
    ):
        files[conversation, day].append(file)
    for conversation, day, time, command in db.rows(
        f"SELECT conversation, {_DAY}, time, summary {calls} AND instr(summary, 'git commit')", *values
    ):
        commits[conversation, day].append((time, command))
    rows = db.rows(
        f"SELECT conversation, {_DAY}, iif({_DAY} IS {_DATE.format('started')}, title, NULL), "
        "coalesce(min(iif(role = 'user' AND length(text) >= 25, t.number, NULL)), min(t.number)) "
        f"FROM turns t {_CONVERSATION} WHERE {_WITHIN} AND text != '' GROUP BY 1, 2",
        *values,
    )
    return [Sitting(turn, title, files[number, day], commits[number, day]) for number, day, title, turn in rows]


def turns_holding(
    db: Database, project: str, since: int | None, until: int | None, terms: Sequence[str], limit: int
) -> list[tuple[int, int, int]]:
    """The newest turns with all the terms in one passage: each one's number, and where that passage starts and stops."""
    return db.rows(
        "SELECT t.number, min(start), stop FROM turn_words w CROSS JOIN turn_passages p ON p.number = w.rowid "
        f"CROSS JOIN turns t ON t.number = p.owner {_CONVERSATION} WHERE turn_words MATCH ?4 AND {_WITHIN} "
        "GROUP BY t.number ORDER BY time DESC LIMIT ?5",
        *(project, since, until, " ".join('"' + term.replace('"', '""') + '"' for term in terms), limit),
    )
