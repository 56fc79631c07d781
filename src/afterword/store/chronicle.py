"""The archive by page and by date. Times are in milliseconds, and a bound of None is no bound."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.records import COMMIT, GIT
from afterword.store.database import Database, Row, as_json
from afterword.store.index import quoted
from afterword.store.memories import Scope

_DATE = "date({} / 1000, 'unixepoch', 'localtime')"
_WITHIN = "c.project = ?1 AND text != '' AND NOT rewound AND (?2 IS NULL OR time >= ?2) AND (?3 IS NULL OR time <= ?3)"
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


def openings(db: Database, project: str, since: int | None, until: int | None) -> dict[int, int]:
    """For each conversation, the number of the first turn in which a person said more than a few words."""
    first = "coalesce(min(iif(role = 'user' AND length(text) >= 25, t.number, NULL)), min(t.number))"
    sql = f"SELECT conversation, {first} FROM turns t {_CONVERSATION} WHERE {_WITHIN} AND NOT subagent GROUP BY 1"
    return dict(db.rows(sql, project, since, until))


def commits(db: Database, project: str, since: int | None, until: int | None) -> list[int]:
    """The numbers of the turns that hold one, whether a conversation made it or the repository told of it."""
    sql = f"SELECT t.number FROM turns t {_CONVERSATION} WHERE {_WITHIN} AND role = ?4 ORDER BY time"
    return db.column(sql, project, since, until, COMMIT)


def conversations_of(db: Database, turns: Sequence[int]) -> dict[int, int]:
    sql = "SELECT number, conversation FROM turns WHERE number IN (SELECT value FROM json_each(?))"
    return dict(db.rows(sql, as_json(turns)))


def turns_holding(
    db: Database,
    project: str,
    since: int | None,
    until: int | None,
    terms: Sequence[str],
    limit: int,
    *,
    subagents: bool = False,
) -> list[tuple[int, int, int]]:
    """The newest turns with all the terms in one passage: each one's number, and where that passage starts and stops."""
    return db.rows(
        "SELECT t.number, min(start), stop FROM turn_words w CROSS JOIN turn_passages p ON p.number = w.rowid "
        f"CROSS JOIN turns t ON t.number = p.owner {_CONVERSATION} WHERE turn_words MATCH ?4 AND {_WITHIN} "
        f"AND ({subagents} OR NOT subagent OR host = 'git') GROUP BY t.number ORDER BY time DESC LIMIT ?5",
        *(project, since, until, " ".join(quoted(term) for term in terms), limit),
    )
