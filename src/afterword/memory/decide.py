"""What saving a memory does, given those most like it. Nothing here reads or writes the store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from afterword.english import changes, repeats
from afterword.english.conclusions import is_firm_decision
from afterword.english.statements import read
from afterword.english.tone import tone
from afterword.records import Memory
from afterword.store.memories import wording

Relation = Literal["repeat", "newer", "rival", "distinct"]

# Each of these records one occasion, however alike their wording.
OCCASIONS = ("prediction", "outcome")
# A longer text holds many statements, and is only ever folded into its exact copy.
LONGEST_STATEMENT = 600
_DEFAULT_SALIENCE = 0.5
_ALIKE = 0.8
_REWORDED = 0.6  # no labelled repeat has a lower cosine
_MOST_RIVALS = 3


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A stored memory, in any status, that a new one must be held against."""

    memory: Memory
    relation: Relation = "distinct"
    similarity: float = 0.0
    named: bool = False  # the new one names it as its predecessor, or has its key
    overruled: bool = False  # the person's own words say so, though a model wrote them down
    rivals_said: tuple[datetime, ...] = ()  # when each memory that it conflicts with was observed
    bars_return: bool = False  # it has ended, and the new one would bring it back


@dataclass(frozen=True, slots=True)
class Ruling:
    action: Literal["create", "repeat", "supersede", "refuse"]
    memory: Memory  # what to save; for a repeat or a refusal, the memory that says it already
    replaced: tuple[Memory, ...] = ()
    rivals: tuple[Memory, ...] = ()


def decide(new: Memory, neighbours: Sequence[Neighbour], *, automatic: bool = False) -> Ruling:
    """What saving `new` does. An automatic save is refused if it adds next to nothing or was turned down before."""
    live = [near for near in neighbours if near.memory.status == "active"]
    copies = [near for near in live if near.memory.project == new.project and is_copy(near.memory, new)]
    twins = [*copies, *(near for near in live if near.relation == "repeat" and near not in copies)]
    # An active twin takes the repeat, whatever became of other copies.
    if automatic and not twins and (known := _refused_for(new, neighbours, live)):
        return Ruling("refuse", known)
    replaced, names_its_own = [near for near in live if near.named], bool(new.supersedes)
    for twin in () if names_its_own else twins:
        covered = _is_covered(new, twin.memory) and all(near == twin for near in replaced)
        if covered and not _is_overtaken(twin, new):
            return Ruling("repeat", twin.memory)
        if covered or (twin in copies and _may_succeed(new, twin.memory)):
            replaced.append(twin)
            new = _heir(new, twin.memory)
    replaced += [near for near in live if near.relation == "newer" and not names_its_own]
    ending = {near.memory.id: near for near in replaced}
    others = (near.memory for near in live if near.relation in ("rival", "newer") and near.memory.id not in ending)
    rivals = sorted(others, key=lambda old: old.observed)[-_MOST_RIVALS:]
    # What a person wrote is never displaced by a model: the two stand as a conflict.
    disputed = [n.memory for n in ending.values() if new.source.by_model and by_person(n.memory) and not n.overruled]
    ended = tuple(near.memory for near in ending.values() if near.memory not in disputed)
    saved = replace(new, supersedes=tuple(old.id for old in ended))
    return Ruling("supersede" if ended else "create", saved, ended, (*disputed, *rivals))


def _refused_for(new: Memory, neighbours: Sequence[Neighbour], live: Sequence[Neighbour]) -> Memory | None:
    if barring := next((near.memory for near in neighbours if near.bars_return), None):
        return barring
    if new.supersedes or any(near.relation != "distinct" for near in live):
        return None
    return next((near.memory for near in live if _adds_little(new, near)), None)


def _adds_little(new: Memory, near: Neighbour) -> bool:
    """The neighbour is much alike, and leaves the memory no name, amount or denial and hardly a word of its own."""
    if near.similarity < _ALIKE or new.key or new.claim or not (is_statement(new) and is_statement(near.memory)):
        return False
    if {"important", "critical"} & {tag.lower() for tag in new.tags} or tone(new.text).weighty:
        return False
    said, known = read(new.text), read(near.memory.text)
    own = [word for word in said.content if word.key not in known.keys]
    plain = all(word.role == "content" and word.key not in said.subject for word in own)
    swapped = own and known.keys - said.keys
    return plain and not swapped and 5 * len(own) <= len(said.content) and known.denied & said.keys == said.denied


def _is_covered(memory: Memory, twin: Memory) -> bool:
    """A model's guess at a kind or a file is no reason for a second copy."""
    if memory.source.by_model and (by_person(twin) or not memory.key):
        return not (memory.claim and twin.claim) or memory.claim.key != twin.claim.key or memory.claim == twin.claim
    return adds_nothing(memory, twin)


def _may_succeed(memory: Memory, twin: Memory) -> bool:
    """The same text with more to it, such as a file or a kind, is the next version."""
    agrees = not (memory.claim and twin.claim) or memory.claim == twin.claim
    return agrees and twin.key in (None, memory.key) and not (memory.source.by_model and by_person(twin))


def _is_overtaken(near: Neighbour, memory: Memory) -> bool:
    """After A and then its rival B, saying A again is a change back, and must rank as the newest."""
    twin = near.memory
    if twin.claim or twin.key or not is_alongside(twin, memory) or twin.source.verified:
        return False
    if memory.source.by_model and by_person(twin):
        return False
    return any(twin.observed < said < memory.observed for said in near.rivals_said)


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


def weighed(memory: Memory) -> Memory:
    """A firm decision is protected. Other wording may raise the importance, unless the writer has set it."""
    if memory.kind in (*OCCASIONS, "episode", "note") or memory.salience != _DEFAULT_SALIENCE:
        return memory
    if len(memory.text) <= LONGEST_STATEMENT and is_firm_decision(memory.text):
        return replace(memory, protected=True, salience=1.0)
    importance = round(tone(memory.text).importance + 0.1 * (len(memory.tags) >= 3), 2)
    return replace(memory, salience=max(memory.salience, importance))


def by_person(memory: Memory) -> bool:
    """Whether anyone but a model has said it."""
    return any(not source.by_model for source in (memory.source, *memory.repeats))


def is_statement(memory: Memory) -> bool:
    return memory.kind not in (*OCCASIONS, "episode") and len(memory.text) <= LONGEST_STATEMENT


def is_copy(old: Memory, new: Memory) -> bool:
    """The same text but for spacing and case, where the case is not that of code or of a unit, as in Mb and MB."""
    if old.kind in OCCASIONS or new.kind in OCCASIONS or wording(old.text) != wording(new.text):
        return False
    if old.text == new.text or not is_statement(new):
        return True
    before, after = read(old.text), read(new.text)
    return before.amounts == after.amounts and not before.respells(after)


def relation(old: Memory, new: Memory, similarity: float, entail: Callable[[str, str], bool] | None = None) -> Relation:
    """`newer` only where the new text holds all of the old or ends it by name. Any other disagreement is `rival`.

    `entail` says whether two texts each follow from the other. It is slow, so it is asked last.
    """
    if not (is_statement(old) and is_statement(new)) or (old.key and new.key):
        return "distinct"
    before, after = read(old.text), read(new.text)
    may_repeat = entail and similarity >= _REWORDED and repeats.may_be_reworded(before, after)
    if repeats.repeats(before, after) or (entail and may_repeat and entail(old.text, new.text)):
        return "repeat" if is_alongside(old, new) else "distinct"
    # Claims say for themselves what they are about and whether they agree. Promises do not exclude each other.
    if (old.claim and new.claim) or "commitment" in (old.kind, new.kind) or _about_other_files(old, new):
        return "distinct"
    if repeats.adds_reason(before, after):
        return "newer" if _may_replace(old, new) else "distinct"
    if not changes.contradicts(before, after, similarity):
        return "distinct"
    return "newer" if changes.replaces(before, after) and _may_replace(old, new) and not old.protected else "rival"


def is_alongside(old: Memory, new: Memory) -> bool:
    """Wording may pass from one to the other: they have one project, one audience and one owner."""
    return (old.project, old.privacy, old.author) == (new.project, new.privacy, new.author)


def adds_nothing(new: Memory, old: Memory) -> bool:
    """Whether the old memory, given the new tags, cues and pin, has all that the new one has beside its text."""
    return (
        new.kind in ("fact", old.kind)
        and new.claim in (None, old.claim)
        and new.key in (None, old.key)
        and (new.deadline is None or old.deadline is not None)
        and new.privacy in ("private", old.privacy)
        and set(new.files) <= set(old.files)
        and new.source.verified <= old.source.verified
        and new.data.items() <= old.data.items()
    )


def _about_other_files(old: Memory, new: Memory) -> bool:
    return bool(old.files and new.files and not set(old.files) & set(new.files))


def _may_replace(old: Memory, new: Memory) -> bool:
    trusted = not (new.source.by_model and by_person(old)) and new.source.verified >= old.source.verified
    named = old.pinned or old.key or old.claim or old.deadline
    return trusted and not named and is_alongside(old, new) and new.observed >= old.observed
