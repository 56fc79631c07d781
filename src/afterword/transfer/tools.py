"""The files of other memory tools: claude-mem, mem0 and the reference MCP memory server.

A model wrote what they hold, so their sources start with `model:`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.errors import BadInput
from afterword.store import foreign
from afterword.times import read_time
from afterword.transfer.rows import Row, Unreadable, strings

_OBSERVATION_KINDS = {"decision": "decision", "bugfix": "pitfall", "discovery": "observation"}
_SUMMARY_PARTS = ("request", "investigated", "learned", "completed", "next_steps", "notes")
_MOST_FILES = 20
_MEM0_LIMITS = (20, 100)


def claude_mem(path: Path) -> Iterator[Row]:
    found = foreign.tables(path, ("observations", "session_summaries", "directives"))
    if "observations" not in found:
        raise BadInput(f"{path} is a database, but not claude-mem's.")
    for row in found["observations"]:
        prose = [row.get(name) for name in ("title", "subtitle", "narrative", "text")]
        parts = [*dict.fromkeys(prose), *(f"- {fact}" for fact in _listed(row.get("facts")))]
        yield _from_claude_mem("observation", row, parts, _OBSERVATION_KINDS.get(str(row.get("type")), "episode"))
    for row in found.get("session_summaries", ()):
        parts = [f"{name.replace('_', ' ').capitalize()}: {row[name]}" for name in _SUMMARY_PARTS if row.get(name)]
        yield _from_claude_mem("summary", row, parts, "episode")
    for row in found.get("directives", ()):
        if row.get("status") == "active":
            yield _from_claude_mem(
                "directive", row | {"project": row.get("project") or "global"}, [row.get("content")], "preference"
            )


def _from_claude_mem(what: str, row: dict[str, Any], parts: list[Any], kind: str) -> Row:
    project = str(row.get("merged_into_project") or row.get("project") or "")
    return Row(
        where=f"{what} {row.get('id')}",
        text="\n".join(str(part) for part in parts if part),
        source="model:claude-mem",
        kind=kind,
        tags=_listed(row.get("concepts")),
        files=_listed(row.get("files_modified"))[:_MOST_FILES],
        time=read_time(row.get("created_at_epoch")) or read_time(row.get("created_at")),
        privacy="sensitive" if row.get("type") == "sensitive" else "private",
        # A worktree's rows are filed under PARENT/WORKTREE.
        project=(project if project.startswith("/") else project.partition("/")[0]) or None,
    )


def _listed(cell: object) -> tuple[str, ...]:
    try:
        return strings(json.loads(str(cell)))
    except (ValueError, RecursionError):
        return ()


def json_rows(path: Path, text: str) -> tuple[str, list[Row | Unreadable]]:
    """The format's name and its rows, from one JSON document or from JSON Lines."""
    document = None
    try:
        values = list(_items(document := json.loads(text, strict=False)))
    except (ValueError, RecursionError) as error:
        values = [(f"line {number}", _parsed(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        # A document that breaks off may have some whole lines too, but they are not all that it held.
        is_document = text.lstrip().partition("\n")[0].rstrip().endswith(("{", "["))
        if is_document or not any(map(_format_of, values)):
            raise BadInput(f"{path} is not valid JSON ({error}).") from error
    name = next(filter(None, map(_format_of, values)), None)
    if name is None:
        raise BadInput(
            f"{path} holds no memories in a shape that Afterword knows. A conversation is read by `afterword ingest`."
        )
    rows: list[Row | Unreadable] = []
    for where, value in values:
        if _format_of((where, value)) != name:
            rows.append(Unreadable(where, f"It is not {'valid JSON' if value is None else f'a record of {name}'}."))
        else:
            rows += [_from_mem0(where, value)] if name == "mem0" else _from_graph(where, value)
    if name == "mem0" and _is_one_page(document, len(values)):
        advice = "Export the other pages too, or raise the limit of get_all(), and import again."
        rows.append(Unreadable("whole file", f"It seems to be one page of {len(values):,} memories. {advice}"))
    return name, rows


def _is_one_page(document: Any, held: int) -> bool:
    """mem0's service says so. Its library only stops at its default limit."""
    if isinstance(document, dict) and isinstance(document.get("count"), int):
        return bool(document["count"] > held)
    return isinstance(document, dict) and (bool(document.get("next")) or held in _MEM0_LIMITS)


def _parsed(line: str) -> Any:
    try:
        return json.loads(line.strip("\ufeff\x1a"), strict=False)
    except (ValueError, RecursionError):
        return None


def _items(document: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(document, dict):
        lists = (document.get(name) for name in ("results", "memories", "entities", "relations"))
        document = [item for found in lists if isinstance(found, list) for item in found] or [document]
    yield from (
        (f"record {number}", item) for number, item in enumerate(document if isinstance(document, list) else (), 1)
    )


def _format_of(placed: tuple[str, Any]) -> str | None:
    value = placed[1] if isinstance(placed[1], dict) else {}
    if isinstance(value.get("memory"), str):
        return "mem0"
    is_entity = isinstance(value.get("name"), str) and isinstance(value.get("observations"), list)
    is_relation = all(isinstance(value.get(name), str) for name in ("from", "to", "relationType"))
    return "mcp-memory" if is_entity or is_relation else None


def _from_mem0(where: str, record: dict[str, Any]) -> Row:
    owners = [f"{name.removesuffix('_id')}:{record[name]}" for name in ("user_id", "agent_id") if record.get(name)]
    return Row(
        where=where,
        text=record["memory"],
        source="model:mem0",
        tags=(*strings(record.get("categories")), *owners),
        time=read_time(record.get("updated_at")) or read_time(record.get("created_at")),
        # Only its own ids, which are UUIDs, are sure to mean the same memory in another export.
        key=f"mem0:{record['id']}" if len(str(record.get("id"))) >= 32 else None,
    )


def _from_graph(where: str, record: dict[str, Any]) -> list[Row]:
    tags = strings([record.get("entityType")])
    if "relationType" in record:
        texts = [f"{record['from']} {record['relationType'].replace('_', ' ')} {record['to']}"]
    else:
        texts = [f"{record['name']}: {said}" for said in strings(record["observations"]) or tags]
    return [Row(where=where, text=text, source="model:mcp-memory", tags=tags) for text in texts]
