"""Promises, kept in view until they are fulfilled."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from afterword.home import Home
from afterword.memory.visibility import visible_to
from afterword.records import Hit, Memory, Source, short
from afterword.search.hits import memory_hit
from afterword.store import memories
from afterword.text.sizes import count, one_line

_OVERDUE_SCORE = 0.15


@dataclass(frozen=True, slots=True, kw_only=True)
class Commitment:
    id: str
    text: str
    deadline: datetime | None
    overdue: bool
    seconds_left: float | None  # below zero when overdue
    source: Source
    project: str | None


def open_ones(home: Home, project: str | None, within: timedelta | None) -> list[Memory]:
    """Earliest first. With no horizon, those with no deadline come last."""
    now = home.now()
    found = home.until_changed(("commitments", project), lambda: memories.commitments(home.db, project))
    due = [memory for memory in found if within is None or (memory.deadline and memory.deadline - now <= within)]
    return sorted(due, key=lambda memory: (memory.deadline is None, memory.deadline or memory.created))


def describe(memory: Memory, now: datetime) -> Commitment:
    left = (memory.deadline - now).total_seconds() if memory.deadline else None
    return Commitment(
        id=memory.id,
        text=memory.text,
        deadline=memory.deadline,
        overdue=left is not None and left < 0,
        seconds_left=left,
        source=memory.source,
        project=memory.project,
    )


def with_overdue(home: Home, project: str, hits: list[Hit], limit: int) -> list[Hit]:
    """Up to two overdue commitments join the hits. They never take the best one's place."""
    late = {memory.id: memory for memory in open_ones(home, project, timedelta(0)) if visible_to(memory, "agent")}
    hits = [replace(hit, overdue=True) if hit.id in late else hit for hit in hits]
    missing = [memory for memory in late.values() if all(hit.id != memory.id for hit in hits)][
        : min(2, limit - bool(hits))
    ]
    floor = min([_OVERDUE_SCORE, *(hit.score for hit in hits)])
    joined = [replace(memory_hit(memory, {"overdue": floor}), overdue=True, weak=True) for memory in missing]
    return hits[: limit - len(joined)] + joined


def timing(commitment: Commitment) -> str:
    if commitment.seconds_left is None:
        return "no deadline"
    hours = abs(commitment.seconds_left) / 3600
    span = count(round(hours / 24), "day") if hours >= 48 else count(max(1, round(hours)), "hour")
    return f"overdue by {span}" if commitment.overdue else f"due in {span}"


def commitments_text(found: list[Commitment]) -> str:
    return (
        "\n".join(f"[{short(one.id)}] {one_line(one.text, 300)} ({timing(one)})" for one in found) or "Nothing is due."
    )
