"""The write gate. It thins automatic saves only, whose text stays in the archive."""

from __future__ import annotations

from afterword.english import repeats
from afterword.english.statements import read
from afterword.english.tone import tone
from afterword.home import Home
from afterword.memory.decide import Near, by_person, is_statement
from afterword.records import Memory
from afterword.store import memories
from afterword.text.terms import overlap, terms

_ALIKE = 0.8
_SAME_PASSAGE = 0.5  # overlap of terms, for two memories from one turn


def already_told(memory: Memory, near: Near) -> Memory | None:
    """A neighbour that is much alike and leaves the memory no name, amount or denial and hardly a word of its own."""
    important = {"important", "critical"} & {tag.lower() for tag in memory.tags}
    if important or memory.key or memory.claim or not is_statement(memory) or tone(memory.text).weighty:
        return None
    new = read(memory.text)
    for old, similarity in near:
        if similarity >= _ALIKE and is_statement(old):
            known = read(old.text)
            own = [word for word in new.content if word.key not in known.keys]
            plain = all(word.role == "content" and word.key not in new.subject for word in own)
            swapped = own and known.keys - new.keys
            if plain and not swapped and 5 * len(own) <= len(new.content) and known.denied & new.keys == new.denied:
                return old
    return None


def turned_down(home: Home, memory: Memory, ended: Near) -> Memory | None:
    """The memory that this one would bring back after it was forgotten, undone or replaced."""
    same = memories.with_wording(home.db, memory.project, memory.text)
    if is_statement(memory) and not memory.key:
        new, own = read(memory.text), set(terms(memory.text))
        same += [
            old
            for old, _ in ended
            if is_statement(old) and (repeats.repeats(read(old.text), new) or repeats.repeats(new, read(old.text)))
        ]
        same += [
            old
            for old in memories.from_turns(home.db, [memory.source.turn] if memory.source.turn else [])
            if old.source.conversation == memory.source.conversation
            and overlap(own, set(terms(old.text))) >= _SAME_PASSAGE
        ]
    return next((old for old in same if old.status != "active" and not _may_return(home, old, memory)), None)


def _may_return(home: Home, old: Memory, memory: Memory) -> bool:
    """What only a model replaced can come true again, if it is said later than its replacement."""
    successors = memories.get_many(home.db, old.superseded_by).values()
    return old.status == "superseded" and all(
        not by_person(newer) and newer.observed < memory.observed for newer in successors
    )
