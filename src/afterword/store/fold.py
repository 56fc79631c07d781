"""What a subject's events add up to. Pure: no clock, no model and no database.

State is always folded from all of a subject's events in clock order, so the order in which they arrived cannot matter.
An event of an unknown type or version, or one that cannot be read, is passed over and stays in the ledger.
So is whatever a teammate may not do: they reach only shared memories, in the project where those were shared.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from afterword.records import Item, Memory, Source
from afterword.store.ledger import ERASED, EVENT_VERSION, SHARED, UNDO, Event, undone
from afterword.store.untrusted import tamed
from afterword.times import from_ms

SAVED = "memory.saved"  # {memory}; in a shared stream, for a memory that exists, it shares it
CHANGED = "memory.changed"  # {fields?, add_tags?, remove_tags?, add_cues?, seen?}
REPEATED = "memory.repeated"  # {source}
SUPERSEDED = "memory.superseded"  # {by, seen?}
UPHELD = "memory.upheld"  # {over}: it won a conflict, so a verdict the other way that did not see this one is void
ACCEPTED = "memory.accepted"  # {event}: the save of a teammate's that the user has taken as their own
FORGOTTEN = "memory.forgotten"
FULFILLED = "memory.fulfilled"
LINKED = "memory.linked"  # {other, relation, weight?}
UNLINKED = "memory.unlinked"  # {other, relation}
ITEM_SET = "item.set"  # {family, data}
ITEM_REMOVED = "item.removed"

# Text never changes in place: an edit is a new memory that supersedes the old one.
CHANGEABLE = frozenset({"pinned", "protected", "salience", "confidence", "deadline", "file_hashes", "data"})
# What a memory means to one person on their own machines, which a teammate cannot change.
PERSONAL = frozenset({"pinned", "protected", "file_hashes", "data"})
_OPEN_TO_TEAMMATES = frozenset(
    {SAVED, CHANGED, SUPERSEDED, UPHELD, FORGOTTEN, FULFILLED, LINKED, UNLINKED, UNDO, ERASED}
)
_UNREADABLE = (KeyError, TypeError, ValueError, OverflowError, RecursionError)
_OUTCOMES = ("status", "ended", "superseded_by", "repeats", "stale")


@dataclass
class State:
    memory: Memory | None = None
    item: Item | None = None
    links: dict[tuple[str, str], float] = field(default_factory=dict)  # (relation, other): weight
    erased: bool = False
    events: list[Event] = field(default_factory=list)  # those that were admitted
    tagged_by: dict[str, set[str]] = field(default_factory=dict)  # tag: the events that added it


def snapshot(memory: Memory) -> dict[str, Any]:
    """A memory as the payload of a save."""
    return {name: value for name, value in msgspec.to_builtins(memory).items() if name not in _OUTCOMES}


def fold(events: list[Event], authors: Mapping[str, str]) -> State:
    """`authors` names the teammate behind each event that is not the user's own."""
    events = _admitted(events, authors) if authors else events
    if erasure := next((event for event in events if event.type == ERASED), None):
        is_item = erasure.visibility != SHARED and erasure.content().get("family")
        return State(None if is_item else _erased(events[0], erasure), erased=True, events=events)
    state, cancelled = State(events=events), undone(events)
    readable = [event for event in events if event.version <= EVENT_VERSION]
    live = [event for event in readable if event.id not in cancelled]
    void = _overruled(live)
    for event in live:
        if event.id not in void:
            _try(state, event, authors.get(event.id))
    if state.memory is None and (save := next((event for event in readable if event.type == SAVED), None)):
        # Undoing a save hides the memory; only erasing loses it.
        _try(state, save, authors.get(save.id))
        undos = (event for event in live if event.type == UNDO and event.content().get("event") == save.id)
        _try(state, next(undos, save)._replace(type=FORGOTTEN), None)
    if state.memory and state.memory.author:
        state.memory = _accepted_or_not(state.memory, live, authors)
    return state


def _admitted(events: list[Event], authors: Mapping[str, str]) -> list[Event]:
    """It goes by headers where it can, because an erasure leaves nothing else."""
    own = [event for event in events if event.id not in authors]
    if created := [event for event in own if event.type in (SAVED, ITEM_SET)]:
        save = next((event for event in created if event.visibility == SHARED), None)
        if save is None:
            return own
    else:
        # A second save under one id cannot displace the one that the user accepted.
        accepted = [event.content().get("event") for event in own if event.type == ACCEPTED]
        saves = sorted((event for event in events if event.type == SAVED), key=lambda event: event.id not in accepted)
        save = saves[0] if saves else events[0]
    withdrawn = bool(created) and save.id in undone(own)
    return [
        event
        for event in events
        if event.id not in authors
        or (
            event.project == save.project
            and event.type in ((ERASED,) if withdrawn else _OPEN_TO_TEAMMATES)
            and (event.type != SAVED or event is save)
        )
    ]


def _overruled(events: list[Event]) -> set[str]:
    """Two people who settle one conflict in opposite ways must not retire both sides. The conflict stays open."""
    wins = [(event.id, event.content().get("over")) for event in events if event.type == UPHELD]
    losses = [(event.id, event.content()) for event in events if wins and event.type == SUPERSEDED]
    return {
        loss
        for loss, content in losses
        if any(over == content.get("by") and win not in str(content.get("seen")) for win, over in wins)
    }


def _accepted_or_not(memory: Memory, events: list[Event], authors: Mapping[str, str]) -> Memory:
    if any(event.type == ACCEPTED for event in events):
        return replace(memory, author=None, source=replace(memory.source, speaker=memory.author))
    # Until then, only what the user set counts.
    personal: dict[str, Any] = {"pinned": False, "protected": False, "data": {}}
    for event in events:
        if event.type == CHANGED and event.id not in authors:
            personal |= {name: getattr(memory, name) for name in personal if name in event.content().get("fields", ())}
    return replace(memory, **personal)


def _erased(first: Event, erasure: Event) -> Memory:
    created, ended = from_ms(first.time), from_ms(erasure.time)
    project, source = first.project or None, Source(name="erased")
    return Memory(
        id=first.subject, text="", created=created, ended=ended, project=project, source=source, status="erased"
    )


def _try(state: State, event: Event, author: str | None) -> None:
    try:
        _apply(state, event, event.content(), author)
    except _UNREADABLE:
        return


def _apply(state: State, event: Event, content: dict[str, Any], author: str | None) -> None:
    if event.type == ITEM_SET:
        family, data, time = str(content["family"]), dict(content["data"]), from_ms(event.time)
        state.item = Item(id=event.subject, family=family, project=event.project or None, data=data, updated=time)
    elif event.type == ITEM_REMOVED:
        state.item = None
    elif event.type == SAVED:
        _save(state, event, content, author)
    elif event.type == LINKED:
        relation, other = msgspec.convert([content["relation"], content["other"]], list[str])
        weight = msgspec.convert(content.get("weight", 1), float)
        state.links[relation[:100], other[:100]] = min(1.0, max(0.0, weight)) if author else weight
    elif event.type == UNLINKED:
        state.links.pop((content["relation"], content["other"]), None)
    elif state.memory and event.type == CHANGED:
        _change(state, state.memory, event, content, author)
    elif state.memory:
        state.memory = _amend(state.memory, event, content)


def _save(state: State, event: Event, content: dict[str, Any], author: str | None) -> None:
    if state.memory and event.visibility == SHARED:
        state.memory = replace(state.memory, privacy=SHARED)
        return
    outcomes = {name: getattr(state.memory, name) for name in _OUTCOMES} if state.memory else {}
    saved = {name: value for name, value in dict(content["memory"]).items() if name not in _OUTCOMES}
    memory = replace(msgspec.convert(saved, Memory), id=event.subject, project=event.project or None, **outcomes)
    if author:
        memory = replace(tamed(memory), author=author, privacy=SHARED)
    elif memory.privacy == SHARED and event.visibility != SHARED:
        memory = replace(memory, privacy=event.visibility)
    state.memory, state.tagged_by = memory, {tag: {event.id} for tag in memory.tags}


def _change(state: State, memory: Memory, event: Event, content: dict[str, Any], author: str | None) -> None:
    allowed = CHANGEABLE - PERSONAL if author else CHANGEABLE
    fields = {name: value for name, value in dict(content.get("fields", {})).items() if name in allowed}
    removed, added, cues = (
        msgspec.convert(content.get(name, ()), list[str]) for name in ("remove_tags", "add_tags", "add_cues")
    )
    # A removal takes away only the additions that it had seen, so an addition made meanwhile elsewhere wins.
    tagged_by = {
        tag: by - set(content.get("seen", by)) if tag in removed else by for tag, by in state.tagged_by.items()
    }
    tagged_by = {tag: by for tag, by in tagged_by.items() if by}
    tagged_by |= {tag: tagged_by.get(tag, set()) | {event.id} for tag in added}
    fields |= {"tags": list(tagged_by), "cues": list(dict.fromkeys([*memory.cues, *cues]))}
    changed = msgspec.convert(msgspec.to_builtins(memory) | fields, Memory)
    if author:
        changed = replace(tamed(changed), source=memory.source, files=memory.files, file_hashes=memory.file_hashes)
    state.memory, state.tagged_by = changed, tagged_by


def _amend(memory: Memory, event: Event, content: dict[str, Any]) -> Memory:
    ended = memory.ended or from_ms(event.time)
    if event.type == REPEATED:
        return replace(memory, repeats=(*memory.repeats, msgspec.convert(content["source"], Source)))
    if event.type == SUPERSEDED:
        by = tuple(dict.fromkeys((*memory.superseded_by, str(content["by"])[:100])))
        status = "superseded" if memory.status == "active" else memory.status
        return replace(memory, status=status, superseded_by=by, ended=ended)
    if event.type == FORGOTTEN:
        return replace(memory, status="forgotten", ended=ended)
    if event.type == FULFILLED and memory.status == "active":
        return replace(memory, status="fulfilled", ended=ended)
    return memory
