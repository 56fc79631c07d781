"""Finding the stored memories that a new one must be held against."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from afterword.english import repeats
from afterword.english.statements import read
from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.decide import Neighbour, by_person, is_statement, relation
from afterword.models import loader
from afterword.records import Memory, short
from afterword.search.embedding import Floats
from afterword.search.nearest import nearest_memories
from afterword.store import curation, memories
from afterword.text.terms import overlap, terms

_COMPARED, _ASKED_OF_MODEL = 10, 3
_FOLLOWS = 0.9  # at 0.8, it took the payments service for the billing service
_SAME_PASSAGE = 0.5  # overlap of terms, for two memories from one turn
_SAME_LESSON = 0.85  # similarity, for a model's new wording of a lesson that the user dropped


def alike(home: Home, memory: Memory, vector: Floats | None) -> list[Neighbour]:
    """Active ones, closest first."""
    near = nearest_memories(home, memory.project, memory.text, vector, _COMPARED)
    entail = partial(_entail_each_other, home)
    return [
        Neighbour(old, relation(old, memory, similarity, entail if rank < _ASKED_OF_MODEL else None), similarity)
        for rank, (old, similarity) in enumerate(near)
    ]


def _entail_each_other(home: Home, one: str, other: str) -> bool:
    model = loader.load(home.settings.learning.repeat_model(home.settings.models.embedder), home.path, home.models)
    return model is not None and model.follows(one, other) >= _FOLLOWS and model.follows(other, one) >= _FOLLOWS


def turned_down(home: Home, memory: Memory, vector: Floats | None) -> list[Neighbour]:
    """Those that the memory would bring back after they were forgotten, undone or replaced."""
    same = memories.with_wording(home.db, memory.project, memory.text)
    if is_statement(memory) and not memory.key:
        new, own = read(memory.text), set(terms(memory.text))
        for old, similarity in nearest_memories(home, memory.project, memory.text, vector, _COMPARED, ended=True):
            if not is_statement(old):
                continue
            dropped = old.status == "forgotten" and old.source.by_model and similarity >= _SAME_LESSON
            reworded = dropped and relation(old, memory, similarity) == "distinct"
            if reworded or repeats.repeats(read(old.text), new) or repeats.repeats(new, read(old.text)):
                same.append(old)
        same += [
            old
            for old in memories.from_turns(home.db, [memory.source.turn] if memory.source.turn else [])
            if old.source.conversation == memory.source.conversation
            and overlap(own, set(terms(old.text))) >= _SAME_PASSAGE
        ]
    ended = (old for old in same if old.status != "active")
    return [Neighbour(old, bars_return=True) for old in ended if not _may_return(home, old, memory)]


def _may_return(home: Home, old: Memory, memory: Memory) -> bool:
    """What was replaced or retired automatically can come true again, if it is said later than that."""
    if old.status == "forgotten":
        retired = curation.retired_at(home.db, old.id)
        return retired is not None and retired < memory.observed
    successors = memories.get_many(home.db, old.superseded_by).values()
    return old.status == "superseded" and all(
        not by_person(newer) and newer.observed < memory.observed for newer in successors
    )


def now(home: Home, memory: Memory, near: Sequence[Neighbour], overrules: bool) -> list[Neighbour]:
    """Under the write lock: those found earlier as they are now, with the memory's copies and those that it names."""
    db = home.db
    named = [_replaceable(home, identifier) for identifier in memory.supersedes]
    if memory.key and memory.kind != "prediction":
        named += memories.with_key(db, memory.project, memory.key)
    copies = memories.with_wording(db, memory.project, memory.text)
    current = memories.get_many(db, (old.memory.id for old in near))
    found = {old.id: Neighbour(old) for old in (*named, *copies)}
    found |= {old.memory.id: replace(old, memory=current[old.memory.id]) for old in near if old.memory.id in current}
    for old in named:
        found[old.id] = replace(found[old.id], named=True, overruled=overrules)
    twins = [*(old.id for old in copies), *(old.memory.id for old in near if old.relation == "repeat")]
    for twin, rivals in memories.conflicts(db, twins).items() if twins else ():
        said = tuple(rival.observed for rival in memories.get_many(db, rivals).values())
        found[twin] = replace(found[twin], rivals_said=said)
    return list(found.values())


def _replaceable(home: Home, identifier: str) -> Memory:
    old = memories.get(home.db, identifier)
    if old is None or old.status != "active":
        state = f"is {old.status}" if old else "does not exist"
        raise BadInput(f"The memory {short(identifier)} {state}, so it cannot be superseded. Name an active one.")
    return old
