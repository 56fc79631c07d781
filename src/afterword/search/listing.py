"""Hits that are found by where they stand and not by their words: within a filter, or under a ticket or a commit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from afterword.home import Home
from afterword.records import COMMIT, Hit
from afterword.search.hits import LONGEST_HIT, memory_hit, turn_hit
from afterword.store import archive, chronicle, digests, injections, memories, projects
from afterword.store.database import Database
from afterword.store.digests import Clue
from afterword.store.memories import Scope
from afterword.text.references import hashes_in, tickets_in

_MOST_CITED = 3


def latest(db: Database, scope: Scope, pools: Sequence[str], limit: int) -> list[Hit]:
    """Newest first. Each conversation gives what was asked and the last report, before any gives more."""
    numbers = chronicle.conversation_numbers(db, scope, limit, 0) if "turn" in pools else []
    ranked = [_telling_first(db, number, scope) for number in numbers]
    chosen = [turn for turns in ranked for turn in turns[:2]] + [turn for turns in ranked for turn in turns[2:]]
    notes = [memory_hit(memory, {}) for memory in memories.listed(db, scope, limit)] if "memory" in pools else []
    kept = notes[: max(limit // 3, limit - len(chosen))]
    hits = kept + _turn_hits(db, chosen[: limit - len(kept)], {})
    return sorted(hits, key=lambda hit: str(hit.source.time or ""), reverse=True)


def with_cited(
    db: Database, query: str, scope: Scope, hits: list[Hit], allowed: Callable[[list[Hit]], list[Hit]]
) -> list[Hit]:
    """A hash may be typed at any length, and a ticket may stand only in a branch's name."""
    names = hashes_in(query.lower())[:3]
    clues: list[Clue] = [
        ("ticket", ticket) for ticket in tickets_in(query.upper() if len(query.split()) <= 6 else query)[:3]
    ]
    clues += [("commit", name) for name in names]
    keys = ([scope.project] if scope.project else list(projects.roots(db))) if clues else []
    led_to = {number for key in keys for clue in clues for number in digests.led_to(db, key, clue, 50)}
    within = set(archive.conversation_numbers(db, scope.project, scope.host, scope.file)) if led_to else set()
    found = sorted(archive.conversations_by_number(db, list(led_to & within)), key=lambda one: str(one.updated))[::-1]
    top, cited = max((hit.score for hit in hits), default=0) + 0.01, []
    for one in found[:_MOST_CITED]:
        made = [number for number, role, _ in chronicle.turn_outlines(db, one.number, scope) if role == COMMIT]
        commits = [hit for hit in _turn_hits(db, made, {"cited": top}) if any(name in hit.text[:50] for name in names)]
        matched = [hit for hit in hits if hit.source.conversation == one.id and hit.type == "turn" and not hit.weak]
        own = [replace(hit, score=top, signals=hit.signals | {"cited": top - hit.score}) for hit in matched[:1]]
        cited += commits or own or _turn_hits(db, _telling_first(db, one.number, scope)[:2], {"cited": top})
    cited = allowed(cited) if cited else []
    return [*cited, *(hit for hit in hits if hit.id not in {one.id for one in cited})]


def live_prompts(home: Home, project: str) -> set[str]:
    """The prompt that an agent is answering matches its own search best, and tells it nothing."""
    if not home.agent:
        return set()
    db, own = home.db, home.conversation()
    # Not every host tells its tools which conversation they serve. Then it is one whose prompt has no answer yet.
    found = (archive.main_thread(db, name) for name in ([own] if own else injections.open_sessions(db, project, 5)))
    outlines = (chronicle.turn_outlines(db, one.number, Scope()) for one in found if one)
    prompts = [
        number
        for turns in outlines
        for number, role, _ in ([turn for turn in turns if turn[1] == "user"] if own else turns)[-1:]
        if role == "user"
    ]
    return {turn.id for turn in archive.turns_by_number(db, prompts).values()}


def _telling_first(db: Database, conversation: int, scope: Scope) -> list[int]:
    turns = chronicle.turn_outlines(db, conversation, scope)
    asked = [number for number, role, length in turns if role == "user" and length >= 20][:1]
    report = max(((length, number) for number, role, length in turns[-4:] if role != "user"), default=None)
    return list(
        dict.fromkeys([*asked, *([report[1]] if report else []), *(number for number, _, _ in reversed(turns))])
    )


def _turn_hits(db: Database, numbers: list[int], shares: dict[str, float]) -> list[Hit]:
    turns = archive.turns_by_number(db, numbers)
    return [turn_hit(turns[number], shares, turns[number].text[:LONGEST_HIT]) for number in numbers]
