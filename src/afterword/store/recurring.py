"""What learning with no LLM reads: prompts, files, the memory that each occurrence went into, and retired lessons."""

from __future__ import annotations

from typing import NamedTuple

from afterword.records import Memory
from afterword.store import memories
from afterword.store.database import Database


class Prompt(NamedTuple):
    conversation: int
    position: int
    turn: int
    time: int
    text: str
    acted_on: bool  # the agent used a tool in its first few steps


def memory_at(db: Database, conversation: int, position: int, label: int) -> str | None:
    sql = "SELECT memory FROM lessons WHERE conversation = ? AND position = ? AND label = ?"
    found: str | None = db.value(sql, conversation, position, label)
    return found


def short_prompts(db: Database, project: str, longest: int, limit: int) -> list[Prompt]:
    """Of a person to an agent, those of the latest conversations first."""
    rows = db.rows(
        "SELECT conversation, position, t.number, coalesce(time, 0), text, EXISTS (SELECT 1 FROM tool_calls k "
        "WHERE k.conversation = c.number AND k.position BETWEEN t.position AND t.position + 3) FROM conversations c "
        "CROSS JOIN turns t ON conversation = c.number WHERE project = ? AND NOT subagent AND NOT scripted AND role = 'user' "
        "AND NOT rewound AND speaker IS NULL AND length(text) BETWEEN 8 AND ? ORDER BY updated DESC LIMIT ?",
        *(project, longest, limit),
    )
    return [*map(Prompt._make, rows)]


def files_changed(db: Database, project: str) -> list[str]:
    sql = "SELECT DISTINCT file FROM conversations c CROSS JOIN tool_calls ON conversation = c.number"
    return db.column(f"{sql} WHERE project = ? AND changes_file AND file NOT LIKE '/%' LIMIT 5000", project)


def retired(db: Database, project: str, limit: int) -> list[Memory]:
    """Lessons that were forgotten or replaced, latest first."""
    ended = "status IN ('forgotten', 'superseded') AND kind NOT IN ('episode', 'prediction', 'outcome', 'commitment', 'note')"
    return memories.select(db, f"WHERE project IN (?, '') AND {ended} ORDER BY ended DESC LIMIT ?", project, limit)
