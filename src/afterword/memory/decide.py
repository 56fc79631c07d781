"""How a new memory stands to those most like it: a repeat, a newer version, a rival, or a fact of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from afterword.english import changes, repeats
from afterword.english.statements import read
from afterword.english.tone import is_firm_decision, tone
from afterword.records import Memory
from afterword.search.heat import unretired
from afterword.store import fold
from afterword.store.changes import Change
from afterword.store.memories import wording

Relation = Literal["repeat", "newer", "rival", "distinct"]
Near = Sequence[tuple[Memory, float]]  # with their similarity, closest first

# Each of these records one occasion, however alike their wording.
OCCASIONS = ("prediction", "outcome")
# A longer text holds many statements, and is only ever folded into its exact copy.
LONGEST_STATEMENT = 600
_DEFAULT_SALIENCE = 0.5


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


def relation(old: Memory, new: Memory, similarity: float) -> Relation:
    """`newer` only where the new text holds all of the old or ends it by name. Any other disagreement is `rival`."""
    if not (is_statement(old) and is_statement(new)) or (old.key and new.key):
        return "distinct"
    before, after = read(old.text), read(new.text)
    if repeats.repeats(before, after):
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
    if source not in known and not echo:
        change.add(old, fold.REPEATED, source=source)


def _about_other_files(old: Memory, new: Memory) -> bool:
    return bool(old.files and new.files and not set(old.files) & set(new.files))


def _may_replace(old: Memory, new: Memory) -> bool:
    trusted = not (new.source.by_model and by_person(old)) and new.source.verified >= old.source.verified
    named = old.pinned or old.key or old.claim or old.deadline
    return trusted and not named and is_alongside(old, new) and new.observed >= old.observed
