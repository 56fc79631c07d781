"""Saving a memory, the one way that a new one enters the ledger: validate, look, decide, and one transaction."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory import neighbours
from afterword.memory.decide import OCCASIONS, Neighbour, by_person, decide, weighed
from afterword.memory.fingerprints import hashes_for
from afterword.memory.validation import validated
from afterword.projects import Project
from afterword.records import Memory, Saved, Source, short
from afterword.search import embedding
from afterword.search.heat import unretired
from afterword.store import fold, memories
from afterword.store.changes import Change

RELATED_FROM = 0.6
_MOST_PLAIN_REPEATS = 20


def save(
    home: Home,
    memory: Memory,
    *,
    reason: str | None = None,
    run: str | None = None,
    place: Project | None = None,
    overrules: bool = False,
    apart: Collection[str] = (),
) -> Saved:
    """An automatic save gives its reason and its run. `place` is where its files lie, if not in its own project.

    If an automatic save of a model's text is known already, or was once and has been forgotten, undone or replaced, the
    outcome is `duplicate` with the id of that memory, which may not be active. A model's text displaces a person's only
    if it `overrules`, which says that the person asked for that. `apart` names memories that it is known not to contradict.
    """
    memory = weighed(validated(home, memory))
    memory = replace(memory, file_hashes=memory.file_hashes or hashes_for(home, memory, place))
    vectors = embedding.of_memory(home, memory)
    automatic = bool(memory.source.by_model and (reason or run) and memory.kind not in OCCASIONS)
    near = neighbours.alike(home, memory, vectors.get(memory.text))
    near = [replace(n, relation="distinct") if n.relation == "rival" and n.memory.id in apart else n for n in near]
    near += neighbours.turned_down(home, memory, vectors.get(memory.text)) if automatic and not overrules else []
    with home.change(reason if reason or memory.supersedes else _reason(near), run) as change:
        saved = write(home, change, memory, near, automatic=automatic, overrules=overrules)
        if change.events:
            embedding.keep(home, vectors)
    alike = [old.memory.id for old in near if old.similarity >= RELATED_FROM and old.memory.id != saved.id]
    active = {found.id for found in memories.get_many(home.db, alike).values() if found.status == "active"}
    return replace(saved, related=[other for other in alike if other in active][:3])


def write(
    home: Home,
    change: Change,
    memory: Memory,
    near: Sequence[Neighbour] = (),
    *,
    automatic: bool = False,
    overrules: bool = False,
) -> Saved:
    """The part that needs the write lock. The memory must have been validated. Without `near`, only a copy is recognised."""
    if memories.get(home.db, memory.id):
        raise BadInput(f"A memory with the id {memory.id} exists already. Save this one under a new id.")
    decided = decide(memory, neighbours.now(home, memory, near, overrules), automatic=automatic)
    kept = decided.memory
    if decided.action == "refuse":
        return Saved(kept.id, "duplicate")
    if decided.action == "repeat":
        strengthen(change, kept, memory)
    else:
        change.save(replace(kept, repeats=()))
        for source in kept.repeats if decided.replaced else ():
            change.add(kept, fold.REPEATED, source=source)
    for old in decided.replaced:
        change.add(old, fold.SUPERSEDED, by=kept.id)
    for old in decided.rivals:
        change.add(kept, fold.LINKED, other=old.id, relation="conflicts")
    rivals = memories.conflicts(home.db, [kept.id]).get(kept.id, [])
    if decided.action == "repeat":
        return Saved(kept.id, "duplicate", rivals)
    return Saved(kept.id, "superseded" if decided.replaced else "created", rivals)


def occasions(memory: Memory) -> tuple[Source, ...]:
    """The conversations in which it came up, for its next version to keep. Their quotes stay with this one."""
    return tuple(replace(source, quote=None) for source in (memory.source, *memory.repeats) if source.conversation)


def strengthen(change: Change, old: Memory, repeat: Memory) -> None:
    """The old memory gains the repeat's labels and source, and its text stays. Other wording is kept as a quote."""
    fields: dict[str, object] = {}
    if not (repeat.source.by_model and by_person(old)):
        wanted = {
            "pinned": old.pinned or repeat.pinned,
            "protected": old.protected or repeat.protected,
            "deadline": repeat.deadline or old.deadline,
            "confidence": max(old.confidence, repeat.confidence) if repeat.confidence > 0.5 else old.confidence,
            "file_hashes": old.file_hashes | (repeat.file_hashes if set(repeat.files) <= set(old.files) else {}),
            "data": unretired(old),
        }
        fields = {name: value for name, value in wanted.items() if value != getattr(old, name)}
    tags = [tag for tag in repeat.tags if tag not in old.tags]
    cues = [cue for cue in repeat.cues if cue not in old.cues]
    if fields or tags or cues:
        change.add(old, fold.CHANGED, fields=fields, add_tags=tags, add_cues=cues)
    source = repeat.source
    if repeat.text != old.text and not source.quote:
        source = replace(source, quote=repeat.text)
    known = (old.source, *old.repeats)
    # A model that reads one conversation or file twice has not heard the thing twice.
    echo = source.by_model and any(
        (other.name, other.conversation) == (source.name, source.conversation)
        or (source.conversation and other.conversation == source.conversation)
        for other in known
    )
    if source not in known and not echo and not _is_routine(old, source):
        change.add(old, fold.REPEATED, source=source)


def _is_routine(old: Memory, source: Source) -> bool:
    """A script that saves one text again and again counts once a day, or each save would cost more than the last."""
    if len(old.repeats) < _MOST_PLAIN_REPEATS:
        return False
    last = old.repeats[-1]
    is_soon = bool(last.time and source.time and abs(source.time - last.time) < timedelta(days=1))
    return is_soon and replace(last, time=None) == replace(source, time=None)


def _reason(near: Sequence[Neighbour]) -> str | None:
    """Why a person's save does more than add a memory."""
    wording = {"repeat": "repeats", "newer": "is a newer version of", "rival": "seems to disagree with"}
    told = [f"{wording[old.relation]} {short(old.memory.id)}" for old in near if old.relation in wording]
    return "; ".join(told[:3]) or None
