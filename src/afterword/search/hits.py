"""Making hits. A hit's score is always the sum of its signals' shares."""

from __future__ import annotations

from dataclasses import replace

from afterword.records import Hit, Memory, Turn

LONGEST_HIT = 1500


def memory_hit(memory: Memory, shares: dict[str, float], passage: str | None = None) -> Hit:
    text = memory.text if len(memory.text) <= LONGEST_HIT else passage or memory.text[:LONGEST_HIT]
    return Hit(
        id=memory.id,
        type="memory",
        text=text,
        score=sum(shares.values()),
        source=replace(memory.source, time=memory.observed),
        kind=memory.kind,
        status=memory.status,
        stale=memory.stale,
        project=memory.project,
        author=memory.author,
        signals=shares,
        superseded_by=memory.superseded_by,
    )


def turn_hit(turn: Turn, shares: dict[str, float], passage: str) -> Hit:
    text = turn.text if len(turn.text) <= LONGEST_HIT else passage
    score = sum(shares.values())
    return Hit(
        id=turn.id, type="turn", text=text, score=score, source=turn.source, project=turn.project, signals=shares
    )


def with_share(hit: Hit, signal: str, share: float) -> Hit:
    return replace(hit, score=hit.score + share, signals=hit.signals | {signal: hit.signals.get(signal, 0) + share})
