"""Learning with no LLM from what is stated: a person's lasting rules and retractions, and an agent's notes to itself."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from afterword.english import rules
from afterword.errors import BadInput
from afterword.home import Home
from afterword.learn import habits, keep, pitfalls, retractions
from afterword.learn.keep import BY_RULES, Lesson
from afterword.memory.save import save
from afterword.records import NOTE, Conversation, Memory, Turn, new_id, short
from afterword.store import archive, distilled, fold, memories, review, usage
from afterword.store.database import hash64
from afterword.store.memories import Scope
from afterword.system import file_lock
from afterword.text.prompts import answers_in, own_words
from afterword.text.prose import joined, prose
from afterword.text.sizes import one_line

# In turns and tool calls: how far back a rewind is noticed.
_UNSETTLED = 200
_LONGEST_NOTE = 500
_JUNK = "learned by looser rules"


def learn(home: Home) -> None:
    """Learn from whatever the archive has gained since the last call, unless that is switched off."""
    if home.settings.learning.enabled:
        by_rules(home, new_id())


def by_rules(home: Home, run: str) -> list[str]:
    """The ids of the new memories."""
    db, created = home.db, list[str]()
    if not distilled.for_rules(db) and not db.meta(_JUNK):
        return []
    with file_lock(home.path / "distilling.lock"):
        _retire_junk(home)
        backlogs = distilled.for_rules(db)
        talks = {one.number: one for one in archive.conversations_by_number(db, [one.conversation for one in backlogs])}
        for backlog in backlogs:
            created += _catch_up(home, talks[backlog.conversation], backlog.done, run)
        for project in dict.fromkeys(one.project for one in talks.values()):
            created += [*habits.learn(home, project, run), *pitfalls.learn(home, project, run)]
        with db.write():
            for backlog in backlogs:
                distilled.advance_rules(db, backlog.conversation, backlog.length)
    return created


def _catch_up(home: Home, conversation: Conversation, done: int, run: str) -> Iterator[str]:
    db, start = home.db, max(0, done - _UNSETTLED)
    turns = [pair for pair in archive.timeline(db, conversation.number, start) if isinstance(pair[1], Turn)]
    known = distilled.lessons_from(db, conversation.number, start)
    # People in a chat are talking to each other.
    speakers = {turn.source.speaker for _, turn in turns if isinstance(turn, Turn) and turn.source.speaker}
    is_with_an_agent = len(speakers) < 2 or any(str(name).lower().startswith(_AGENTS) for name in speakers)
    for position, turn in turns if is_with_an_agent else ():
        if (
            not isinstance(turn, Turn)
            or turn.role not in ("user", NOTE)
            or (conversation.scripted and turn.role != NOTE)
        ):
            continue
        seen = {label: memory for (at, label), memory in known.items() if at == position and label in _LABELS}
        if turn.rewound:
            for label, memory in ((label, memory) for label, memory in seen.items() if memory):
                keep.withdraw(home, memory, run)
                with db.write():
                    distilled.note_lesson(db, conversation.number, (position, label), None)
        elif position >= done and not seen:
            created = _notes(home, turn, run) if turn.role == NOTE else _statements(home, turn, run)
            for label, memory in zip(_LABELS, created, strict=False):
                with db.write():
                    distilled.note_lesson(db, conversation.number, (position, label), memory)
                yield memory


_LABELS = [hash64(f"stated {number}") for number in range(20)]
_AGENTS = ("claude", "codex", "gemini", "assistant", "chatgpt", "gpt", "copilot", "agent", "ai", "bot")


def _statements(home: Home, turn: Turn, run: str) -> list[str]:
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


def _notes(home: Home, turn: Turn, run: str) -> list[str]:
    """One for each section. Its own program loads them by itself, so they are for the others, and for searches."""
    created, said = [], prose(turn.text.partition("\n---\n")[2] if turn.text.startswith("---\n") else turn.text)
    for section, parts in itertools.groupby(said, lambda sentence: sentence.section):
        body = joined(list(parts))
        # An index of other files says nothing by itself.
        if len(body) < 30 or turn.text.count(".md)") > max(1, len(said) // 3):
            continue
        text = one_line(f"{section}: {body}" if section else body, _LONGEST_NOTE)
        memory = keep.as_memory(
            home, Lesson(kind="note", text=text, turn=turn, quote=turn.text[:_LONGEST_NOTE]), BY_RULES
        )
        memory = replace(memory, tags=(f"loaded-by:{turn.source.host}",))
        try:
            saved = save(home, memory, reason=f"the agent's own note, in turn {short(turn.id)}", run=run)
        except BadInput:
            continue
        created += [saved.id] * (saved.outcome != "duplicate")
    return created


def _retire_junk(home: Home) -> None:
    """Format 1 learned by rules that mostly saved passing remarks. One run of its own, so that it can be undone alone."""
    db = home.db
    if not db.meta(_JUNK):
        return
    found = [one for one in memories.listed(db, Scope()) if keep.is_untouched(one) and not one.supersedes]
    uses = usage.of(db, (one.id for one in found))
    valued = review.with_step(db, review.KEPT) | {name for name, use in uses.items() if use.helpful}
    with home.change("learned by rules that proved too loose", new_id()) as change:
        for memory in found:
            if memory.id not in valued and not _is_meant_to_last(memory):
                change.add(memory, fold.FORGOTTEN)
        db.set_meta(_JUNK, None)


def _is_meant_to_last(memory: Memory) -> bool:
    return bool(memory.tags or rules.rules_in(memory.source.quote or ""))
