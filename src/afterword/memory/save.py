"""Saving a memory: the one way that a new one enters the ledger."""

from __future__ import annotations

from dataclasses import replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory import decide, novelty
from afterword.memory.decide import OCCASIONS, Near, Relation, by_person
from afterword.memory.fingerprints import hashes_for
from afterword.memory.validation import validated
from afterword.projects import Project
from afterword.records import Memory, Saved, short
from afterword.search import embedding
from afterword.search.nearest import nearest_memories
from afterword.store import fold, memories
from afterword.store.changes import Change

RELATED_FROM = 0.6
_COMPARED = 10
_MOST_RIVALS = 3

Compared = list[tuple[Memory, Relation]]


def save(
    home: Home, memory: Memory, *, reason: str | None = None, run: str | None = None, place: Project | None = None
) -> Saved:
    """An automatic save gives its reason and its run. `place` is where its files lie, if not in its own project.

    An automatic save of a model's text passes the write gate first. If it is known already, or was once and has been
    forgotten, undone or replaced, the outcome is `duplicate` with the id of that memory, which may not be active.
    """
    memory = decide.weighed(validated(home, memory))
    memory = replace(memory, file_hashes=memory.file_hashes or hashes_for(home, memory, place))
    vectors = embedding.of_memory(home, memory)
    vector = vectors.get(memory.text)
    near = nearest_memories(home, memory.project, memory.text, vector, _COMPARED)
    compared = [(old, decide.relation(old, memory, similarity)) for old, similarity in near]
    if memory.source.by_model and (reason or run) and memory.kind not in OCCASIONS:
        ended = nearest_memories(home, memory.project, memory.text, vector, _COMPARED, ended=True)
        if known := _stopped_at_gate(home, memory, near, compared, ended):
            return Saved(known.id, "duplicate")
    if reason is None and not memory.supersedes:
        reason = _reason(compared)
    with home.change(reason, run) as change:
        saved = write(home, change, memory, compared)
        embedding.keep(home, vectors)
    alike = [old.id for old, similarity in near if similarity >= RELATED_FROM and old.id != saved.id]
    active = {found.id for found in memories.get_many(home.db, alike).values() if found.status == "active"}
    return replace(saved, related=[other for other in alike if other in active][:3])


def write(home: Home, change: Change, memory: Memory, compared: Compared | None = None) -> Saved:
    """The part that needs the write lock. The memory must have been validated.

    Without `compared`, which is how it stands to its neighbours, only an exact copy is recognised.
    """
    if memories.get(home.db, memory.id):
        raise BadInput(f"A memory with the id {memory.id} exists already. Save this one under a new id.")
    replaced = [_replaceable(home, identifier) for identifier in memory.supersedes]
    if memory.key and memory.kind != "prediction":
        replaced += memories.with_key(home.db, memory.project, memory.key)
    # They were compared before the lock was taken.
    current = memories.get_many(home.db, (old.id for old, _ in compared or ()))
    live = [(now, how) for old, how in compared or () if (now := current.get(old.id)) and now.status == "active"]
    copies = _copies(home, memory)
    for twin in () if memory.supersedes else [*copies, *(old for old, how in live if how == "repeat")]:
        if _is_covered(memory, twin) and all(old.id == twin.id for old in replaced):
            if not _is_overtaken(home, twin, memory):
                decide.strengthen(change, twin, memory)
                return Saved(twin.id, "duplicate", _rivals(home, twin.id))
            replaced.append(twin)
            memory = _heir(memory, twin)
        elif twin in copies and _may_succeed(memory, twin):
            replaced.append(twin)
            memory = _heir(memory, twin)
    if not memory.supersedes:
        replaced += [old for old, how in live if how == "newer"]
    return _add(home, change, memory, replaced, [old for old, how in live if how in ("rival", "newer")])


def _add(home: Home, change: Change, memory: Memory, replaced: list[Memory], rivals: list[Memory]) -> Saved:
    replaced = list({old.id: old for old in replaced}.values())
    gone = {old.id for old in replaced}
    rivals = sorted((old for old in rivals if old.id not in gone), key=lambda old: old.observed)[-_MOST_RIVALS:]
    # What a person wrote is never displaced by a model: the two stand as a conflict.
    disputed = [old for old in replaced if memory.source.by_model and by_person(old)]
    replaced = [old for old in replaced if old not in disputed]
    memory = replace(memory, supersedes=tuple(old.id for old in replaced))
    change.save(memory)
    for old in replaced:
        change.add(old, fold.SUPERSEDED, by=memory.id)
    for old in (*disputed, *rivals):
        change.add(memory, fold.LINKED, other=old.id, relation="conflicts")
    return Saved(memory.id, "superseded" if replaced else "created", _rivals(home, memory.id))


def _stopped_at_gate(home: Home, memory: Memory, near: Near, compared: Compared, ended: Near) -> Memory | None:
    relations = {how for _, how in compared}
    # An active twin takes the repeat, whatever became of other copies.
    if _copies(home, memory) or "repeat" in relations:
        return None
    if refused := novelty.turned_down(home, memory, ended):
        return refused
    return novelty.already_told(memory, near) if relations <= {"distinct"} else None


def _reason(compared: Compared) -> str | None:
    """Why a person's save does more than add a memory."""
    wording = {"repeat": "repeats", "newer": "is a newer version of", "rival": "seems to disagree with"}
    return "; ".join([f"{wording[how]} {short(old.id)}" for old, how in compared if how in wording][:3]) or None


def _copies(home: Home, memory: Memory) -> list[Memory]:
    same = memories.with_wording(home.db, memory.project, memory.text)
    return [old for old in same if old.status == "active" and decide.is_copy(old, memory)]


def _is_covered(memory: Memory, twin: Memory) -> bool:
    """A model's guess at a kind or a file is no reason for a second copy."""
    if memory.source.by_model and (by_person(twin) or not memory.key):
        return not (memory.claim and twin.claim) or memory.claim.key != twin.claim.key or memory.claim == twin.claim
    return decide.adds_nothing(memory, twin)


def _may_succeed(memory: Memory, twin: Memory) -> bool:
    """The same text with more to it, such as a file or a kind, is the next version."""
    agrees = not (memory.claim and twin.claim) or memory.claim == twin.claim
    return agrees and twin.key in (None, memory.key) and not (memory.source.by_model and by_person(twin))


def _is_overtaken(home: Home, twin: Memory, memory: Memory) -> bool:
    """After A and then its rival B, saying A again is a change back, and must rank as the newest."""
    if twin.claim or twin.key or not decide.is_alongside(twin, memory) or twin.source.verified:
        return False
    if memory.source.by_model and by_person(twin):
        return False
    rivals = memories.get_many(home.db, _rivals(home, twin.id)).values()
    return any(twin.observed < rival.observed < memory.observed for rival in rivals)


def _heir(memory: Memory, twin: Memory) -> Memory:
    """A new version of the same text keeps what the old one had been given."""
    if twin.author or (memory.privacy == "shared" and twin.privacy != "shared"):
        return replace(memory, pinned=memory.pinned or twin.pinned)
    return replace(
        memory,
        kind=twin.kind if memory.kind == "fact" else memory.kind,
        cues=tuple(dict.fromkeys((*twin.cues, *memory.cues))),
        tags=tuple(dict.fromkeys((*twin.tags, *memory.tags))),
        files=tuple(dict.fromkeys((*twin.files, *memory.files))),
        file_hashes=twin.file_hashes | memory.file_hashes,
        pinned=memory.pinned or twin.pinned,
        claim=memory.claim or twin.claim,
        deadline=memory.deadline or twin.deadline,
        privacy="sensitive" if twin.privacy == "sensitive" else memory.privacy,
    )


def _replaceable(home: Home, identifier: str) -> Memory:
    old = memories.get(home.db, identifier)
    if old is None or old.status != "active":
        state = f"is {old.status}" if old else "does not exist"
        raise BadInput(f"The memory {short(identifier)} {state}, so it cannot be superseded. Name an active one.")
    return old


def _rivals(home: Home, identifier: str) -> list[str]:
    return memories.conflicts(home.db, [identifier]).get(identifier, [])
