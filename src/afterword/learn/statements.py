"""A person's lasting rules, and their retractions."""

from __future__ import annotations

from dataclasses import replace

from afterword.english import rules
from afterword.home import Home
from afterword.learn import keep, retractions
from afterword.learn.keep import BY_RULES, Lesson
from afterword.records import Turn
from afterword.store import memories
from afterword.text.prompts import answers_in, own_words


def learn(home: Home, turn: Turn, run: str) -> list[str]:
    # An answer to a form is a choice for the task at hand, in the agent's words.
    said = "" if answers_in(turn.text) else own_words(turn.text)
    taken_back = [(one, retractions.meant_by(home, turn, one)) for one in rules.retractions_in(said)]
    old = [memory for _, meant in taken_back for memory in meant]
    lessons = [
        Lesson(
            kind="preference", text=rule.text, turn=turn, quote=rule.quote, confidence=0.7, everywhere=rule.everywhere
        )
        for rule in rules.rules_in(said)
    ]
    # A change is worth keeping where what it changes was.
    changes = [(one.instead, meant[0]) for one, meant in taken_back if meant and one.instead and not lessons]
    lessons += [Lesson(kind=was.kind, text=text, turn=turn, quote=said[:500], confidence=0.7) for text, was in changes]
    lessons = [replace(one, everywhere=one.everywhere or any(was.project is None for was in old)) for one in lessons]
    replaces = tuple(memory.id for memory in old)
    created = [new for one in lessons if (new := keep.keep(home, one, BY_RULES, run, replaces, overrules=bool(old)))]
    if old:
        retractions.retire(home, turn, old, next(iter(created), None), run)
    for new in created:
        rivals = memories.get_many(home.db, memories.conflicts(home.db, [new]).get(new, [])).values()
        # Of two rules that the person gave in passing, the later holds.
        if earlier := [one for one in rivals if one.source.by_model and not one.pinned and one.kind == "preference"]:
            retractions.retire(home, turn, earlier, new, run)
    return created
