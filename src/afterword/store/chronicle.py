"""The archive by date. Times are in milliseconds, and a bound of None is open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from afterword.store.database import Database

_DAY = 86_400_000
_WITHIN = "c.project = ?1 AND NOT subagent AND (?2 IS NULL OR time >= ?2) AND (?3 IS NULL OR time <= ?3)"
_CONVERSATION = "JOIN conversations c ON c.number = t.conversation"


class Sitting(NamedTuple):
    """One conversation on one day."""

    request: int  # the number of the first turn in which a person said more than a few words
    title: str | None
    files: list[str]  # those changed, the most edited first
    commits: list[tuple[int | None, str]]  # times and command lines


def sittings(db: Database, project: str, since: int | None, until: int | None) -> list[Sitting]:
    values = (project, since, until)
    files: dict[tuple[int, int], list[str]] = defaultdict(list)
    commits: dict[tuple[int, int], list[tuple[int | None, str]]] = defaultdict(list)
    calls = f"FROM tool_calls t {_CONVERSATION} WHERE {_WITHIN} AND failed IS NOT 1"
    for conversation, day, file in db.rows(
        f"SELECT conversation, time / {_DAY}, file {calls} AND changes_file AND file IS NOT NULL "
        "GROUP BY 1, 2, 3 ORDER BY count(*) DESC, file",
        *values,
    ):
        files[conversation, day].append(file)
    for conversation, day, time, command in db.rows(
        f"SELECT conversation, time / {_DAY}, time, summary {calls} AND instr(summary, 'git commit')", *values
    ):
        commits[conversation, day].append((time, command))
    rows = db.rows(
        f"SELECT conversation, time / {_DAY}, iif(time / {_DAY} IS started / {_DAY}, title, NULL), "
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
