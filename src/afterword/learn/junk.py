"""Retiring what the looser rules of format 1 learned."""

from __future__ import annotations

from afterword.english import rules
from afterword.home import Home
from afterword.learn import keep
from afterword.records import Memory, new_id
from afterword.store import fold, memories, review, usage
from afterword.store.memories import Scope

_FLAG = "learned by looser rules"


def is_due(home: Home) -> bool:
    return bool(home.db.meta(_FLAG))


def retire(home: Home) -> None:
    """They mostly saved passing remarks. This is one run of its own, so that it can be undone alone."""
    db = home.db
    if not db.meta(_FLAG):
        return
    found = [one for one in memories.listed(db, Scope()) if keep.is_untouched(one) and not one.supersedes]
    uses = usage.of(db, (one.id for one in found))
    valued = review.with_step(db, review.KEPT) | {name for name, use in uses.items() if use.helpful}
    with home.change("learned by rules that proved too loose", new_id()) as change:
        for memory in found:
            if memory.id not in valued and not _is_meant_to_last(memory):
                change.add(memory, fold.FORGOTTEN)
        db.set_meta(_FLAG, None)


def _is_meant_to_last(memory: Memory) -> bool:
    return bool(memory.tags or rules.rules_in(memory.source.quote or ""))
