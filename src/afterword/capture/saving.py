"""Saving a memory: the one way that a new one enters the ledger."""

from __future__ import annotations

from dataclasses import replace

from afterword.capture.fingerprints import hashes_for
from afterword.capture.validation import validated
from afterword.errors import BadInput
from afterword.home import Home
from afterword.projects import Project
from afterword.recall import embedding
from afterword.recall.nearest import nearest_memories
from afterword.records import Memory, Saved, short
from afterword.store import folding, memories
from afterword.store.changes import Change

_RELATED_FROM = 0.6


def save(
    home: Home, memory: Memory, *, reason: str | None = None, run: str | None = None, place: Project | None = None
) -> Saved:
    """An automatic save gives its reason and its run. `place` is where its files lie, if not in its own project."""
    memory = validated(home, memory)
    memory = replace(memory, file_hashes=memory.file_hashes or hashes_for(home, memory, place))
    vectors = embedding.of_memory(home, memory)
    near = nearest_memories(home, memory.project, memory.text, vectors.get(memory.text), 10)
    with home.change(reason, run) as change:
        saved = write(home, change, memory)
        embedding.keep(home, vectors)
    others = [(found.id, similarity) for found, similarity in near if found.id not in (saved.id, *memory.supersedes)]
    return replace(saved, related=[other for other, similarity in others if similarity >= _RELATED_FROM][:3])


def write(home: Home, change: Change, memory: Memory) -> Saved:
    """The part that needs the write lock. The memory must have been validated."""
    db = home.db
    if memories.get(db, memory.id):
        raise BadInput(f"A memory with the id {memory.id} exists already. Save this one under a new id.")
    replaced = [_replaceable(home, identifier) for identifier in memory.supersedes]
    if memory.key and memory.kind != "prediction":
        replaced += memories.with_key(db, memory.project, memory.key)
    twins = [twin for twin in memories.with_wording(db, memory.project, memory.text) if twin.status == "active"]
    for twin in () if memory.supersedes else twins:
        if _adds_nothing(memory, twin) and all(old.id == twin.id for old in replaced):
            _strengthen(change, twin, memory)
            return Saved(twin.id, "duplicate", _rivals(home, twin.id))
        if (
            memory.kind != "prediction"
            and (not twin.claim or twin.claim == memory.claim)
            and twin.key in (None, memory.key)
        ):
            replaced.append(twin)
    replaced = list({old.id: old for old in replaced}.values())
    # What a person wrote is never displaced by a model: the two stand as a conflict.
    disputed = [old for old in replaced if memory.source.by_model and not old.source.by_model]
    replaced = [old for old in replaced if old not in disputed]
    memory = replace(memory, supersedes=tuple(old.id for old in replaced))
    change.save(memory)
    for old in replaced:
        change.add(old, folding.SUPERSEDED, by=memory.id)
    for old in disputed:
        change.add(memory, folding.LINKED, other=old.id, relation="conflicts")
    return Saved(memory.id, "superseded" if replaced else "created", _rivals(home, memory.id))


def _replaceable(home: Home, identifier: str) -> Memory:
    old = memories.get(home.db, identifier)
    if old is None or old.status != "active":
        state = f"is {old.status}" if old else "does not exist"
        raise BadInput(f"The memory {short(identifier)} {state}, so it cannot be superseded. Name an active one.")
    return old


def _adds_nothing(new: Memory, old: Memory) -> bool:
    """Whether the old memory, given the new tags, cues and pin, says all that the new one does."""
    return (
        new.claim in (None, old.claim)
        and new.key in (None, old.key)
        and (new.deadline is None or old.deadline is not None)
        and new.privacy in ("private", old.privacy)
        and set(new.files) <= set(old.files)
        and new.source.verified <= old.source.verified
        and new.data in ({}, old.data)
    )


def _strengthen(change: Change, old: Memory, repeat: Memory) -> None:
    fields = {"pinned": True} if repeat.pinned and not old.pinned else {}
    moved = {"deadline": repeat.deadline} if repeat.deadline not in (None, old.deadline) else {}
    tags = [tag for tag in repeat.tags if tag not in old.tags]
    cues = [cue for cue in repeat.cues if cue not in old.cues]
    if fields or moved or tags or cues:
        change.add(old, folding.CHANGED, fields=fields | moved, add_tags=tags, add_cues=cues)
    if repeat.source not in (old.source, *old.repeats):
        change.add(old, folding.REPEATED, source=repeat.source)


def _rivals(home: Home, identifier: str) -> list[str]:
    return memories.conflicts(home.db, [identifier]).get(identifier, [])
