"""What a subject's events add up to. Pure: no clock, no model and no database.

State is always folded from all of a subject's events in clock order, so the order in which they arrived cannot matter.
An event of an unknown type or version, or one that cannot be read, is passed over and stays in the ledger.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from afterword.records import Item, Memory, Source
from afterword.store.ledger import ERASED, EVENT_VERSION, Event, undone
from afterword.times import from_ms

SAVED = "memory.saved"  # {memory}
CHANGED = "memory.changed"  # {fields?, add_tags?, remove_tags?, add_cues?}
REPEATED = "memory.repeated"  # {source}
SUPERSEDED = "memory.superseded"  # {by}
FORGOTTEN = "memory.forgotten"
FULFILLED = "memory.fulfilled"
LINKED = "memory.linked"  # {other, relation, weight?}
UNLINKED = "memory.unlinked"  # {other, relation}
ITEM_SET = "item.set"  # {family, data}
ITEM_REMOVED = "item.removed"

# Text never changes in place: an edit is a new memory that supersedes the old one.
CHANGEABLE = frozenset({"pinned", "protected", "salience", "confidence", "deadline", "file_hashes", "data"})
_OUTCOMES = ("status", "ended", "superseded_by", "repeats", "stale")


@dataclass
class State:
    memory: Memory | None = None
    item: Item | None = None
    links: dict[tuple[str, str], float] = field(default_factory=dict)  # (relation, other): weight
    erased: bool = False


def snapshot(memory: Memory) -> dict[str, Any]:
    """A memory as the payload of a save."""
    return {name: value for name, value in msgspec.to_builtins(memory).items() if name not in _OUTCOMES}


def fold(events: list[Event]) -> State:
    if erasure := next((event for event in events if event.type == ERASED), None):
        return _erased(events[0], erasure)
    state, cancelled = State(), undone(events)
    readable = [event for event in events if event.version <= EVENT_VERSION]
    for event in readable:
        if event.id not in cancelled:
            _try(state, event)
    if state.memory is None and (save := next((event for event in readable if event.type == SAVED), None)):
        # Undoing a save hides the memory; only erasing loses it.
        _try(state, save)
        _try(state, readable[-1]._replace(type=FORGOTTEN))
    return state


def _erased(first: Event, erasure: Event) -> State:
    if erasure.content().get("family"):
        return State(erased=True)
    created, ended = from_ms(first.time), from_ms(erasure.time)
    project, source = first.project or None, Source(name="erased")
    return State(
        Memory(
            id=first.subject, text="", created=created, ended=ended, project=project, source=source, status="erased"
        ),
        erased=True,
    )


def _try(state: State, event: Event) -> None:
    try:
        _apply(state, event, event.content())
    except (KeyError, TypeError, ValueError, OverflowError):
        return


def _apply(state: State, event: Event, content: dict[str, Any]) -> None:
    project, time = event.project or None, from_ms(event.time)
    if event.type == ITEM_SET:
        family, data = str(content["family"]), dict(content["data"])
        state.item = Item(id=event.subject, family=family, project=project, data=data, updated=time)
    elif event.type == ITEM_REMOVED:
        state.item = None
    elif event.type == SAVED:
        outcomes = {name: getattr(state.memory, name) for name in _OUTCOMES} if state.memory else {}
        saved = {name: value for name, value in dict(content["memory"]).items() if name not in _OUTCOMES}
        state.memory = replace(msgspec.convert(saved, Memory), id=event.subject, project=project, **outcomes)
    elif event.type == LINKED:
        state.links[str(content["relation"]), str(content["other"])] = float(content.get("weight", 1))
    elif event.type == UNLINKED:
        state.links.pop((content["relation"], content["other"]), None)
    elif state.memory:
        state.memory = _amend(state.memory, event, content)


def _amend(memory: Memory, event: Event, content: dict[str, Any]) -> Memory:
    ended = memory.ended or from_ms(event.time)
    if event.type == CHANGED:
        fields = {name: value for name, value in dict(content.get("fields", {})).items() if name in CHANGEABLE}
        tags = [tag for tag in memory.tags if tag not in content.get("remove_tags", ())] + content.get("add_tags", [])
        cues = [*memory.cues, *content.get("add_cues", ())]
        fields |= {"tags": list(dict.fromkeys(tags)), "cues": list(dict.fromkeys(cues))}
        return msgspec.convert(msgspec.to_builtins(memory) | fields, Memory)
    if event.type == REPEATED:
        return replace(memory, repeats=(*memory.repeats, msgspec.convert(content["source"], Source)))
    if event.type == SUPERSEDED:
        by = tuple(dict.fromkeys((*memory.superseded_by, str(content["by"]))))
        status = "superseded" if memory.status == "active" else memory.status
        return replace(memory, status=status, superseded_by=by, ended=ended)
    if event.type == FORGOTTEN:
        return replace(memory, status="forgotten", ended=ended)
    if event.type == FULFILLED and memory.status == "active":
        return replace(memory, status="fulfilled", ended=ended)
    return memory
