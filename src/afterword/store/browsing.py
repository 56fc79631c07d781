"""Reading the archive a page at a time, and counting by day."""

from __future__ import annotations

from afterword.store.database import Database, Row

_DAY = "date({} / 1000, 'unixepoch')"


def conversation_numbers(db: Database, project: str | None, limit: int, offset: int) -> list[int]:
    """Most recently active first, without subagents and without those that were erased or pruned."""
    said = "EXISTS (SELECT 1 FROM turns WHERE conversation = c.number AND text != '')"
    where, values = ("AND project = ?", [project]) if project else ("", [])
    sql = f"SELECT number FROM conversations c WHERE NOT subagent {where} AND {said} ORDER BY updated DESC, number DESC"
    return db.column(f"{sql} LIMIT ? OFFSET ?", *values, limit, offset)


def opening_and_sizes(db: Database, conversation: int) -> tuple[str, int, int]:
    """How it began, its turns, and the tokens that were injected into it."""
    said = "FROM turns WHERE conversation = ?1 AND text != ''"
    injected = "FROM injections WHERE conversation = (SELECT id FROM conversations WHERE number = ?1) AND +shown"
    [(opening, turns, tokens)] = db.rows(
        f"SELECT (SELECT substr(text, 1, 300) {said} ORDER BY position LIMIT 1), "
        f"(SELECT count(*) {said}), (SELECT coalesce(sum(tokens), 0) {injected})",
        conversation,
    )
    return opening or "", turns, tokens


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
    """Each day in UTC, with its active memories, the conversations that began and the tokens that were injected."""
    return db.rows(
        f"""SELECT day, sum(memories), sum(conversations), sum(tokens) FROM (
            SELECT {_DAY.format("observed")} AS day, 1 AS memories, 0 AS conversations, 0 AS tokens FROM memories
            WHERE status = 'active' AND (?1 IS NULL OR project IN (?1, ''))
            UNION ALL SELECT {_DAY.format("started")}, 0, 1, 0 FROM conversations
            WHERE NOT subagent AND (?1 IS NULL OR project = ?1)
            UNION ALL SELECT {_DAY.format("time")}, 0, 0, tokens FROM injections
            WHERE +shown AND (?1 IS NULL OR project = ?1)
        ) WHERE day IS NOT NULL GROUP BY day ORDER BY day""",
        project,
    )


def terms_between(db: Database, first: str, last: str, limit: int) -> list[str]:
    """Indexed terms, once for each use. `limit` bounds the work in each of the two indexes."""
    sql = "SELECT term FROM {}_postings WHERE term >= ? AND term <= ? LIMIT ?"
    return [term for pool in ("memory", "turn") for term in db.column(sql.format(pool), first, last, limit)]
