"""Keeping results varied: not five copies of one thing."""

from __future__ import annotations

from dataclasses import replace

from afterword.records import Hit
from afterword.text.terms import overlap, terms

_SAME_FROM = 0.8


def varied(hits: list[Hit], limit: int) -> list[Hit]:
    """Best first, with each turn folded into a better hit that says the same, and counted there.

    Memories are never folded: two that look alike were both kept because they differ.
    """
    kept: list[tuple[Hit, set[str]]] = []
    ranked = sorted(hits, key=lambda hit: -hit.score)
    for hit in ranked:
        own = set(terms(hit.text))
        same = (at for at, (other, theirs) in enumerate(kept) if overlap(own, theirs) >= _SAME_FROM)
        at = next(same, None) if hit.type == "turn" else None
        if at is not None:
            kept[at] = (replace(kept[at][0], folded=kept[at][0].folded + 1), kept[at][1])
        elif len(kept) < limit:
            kept.append((hit, own))
    return [hit for hit, _ in kept]
