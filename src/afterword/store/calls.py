"""A project's past commands and edits, across its conversations."""

from __future__ import annotations

from collections import defaultdict

from afterword.records import ToolCall
from afterword.store.archive import _call
from afterword.store.database import Database


def recent(db: Database, project: str, limit: int) -> list[tuple[str, list[ToolCall]]]:
    """Each conversation's id, and its calls in order."""
    rows = db.rows(
        "SELECT name, summary, file, changes_file, failed, output, time, c.number, c.id "
        "FROM conversations c JOIN tool_calls t ON t.conversation = c.number "
        "WHERE project = ? AND name != '' AND (name = 'Bash' OR changes_file) "
        "ORDER BY c.updated DESC, c.number, position DESC LIMIT ?",
        *(project, limit),
    )
    found: dict[tuple[int, str], list[ToolCall]] = defaultdict(list)
    for row in reversed(rows):
        found[row[-2], row[-1]].append(_call(row))
    return [(identifier, made) for (_, identifier), made in found.items()]
