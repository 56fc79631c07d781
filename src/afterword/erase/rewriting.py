"""Erasing a subject of the ledger, or changing what its events say while it keeps its status, history and links."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from afterword.erase.inventory import Subject
from afterword.erase.plan import ErasurePlan
from afterword.records import new_id
from afterword.store import fold, ledger, memories, origins, replica, sync
from afterword.store.changes import Change
from afterword.store.database import Database, as_json
from afterword.store.ledger import SHARED, Event
from afterword.text.erased import Tombstone


def erase_subject(db: Database, change: Change, subject: str, marks: list[Tombstone], kept: list[str] | None) -> None:
    """In each stream that the subject travelled in, so that the erasure goes wherever the text went.

    `kept` names the later versions that stay. Any other was made without knowing of the erasure, and goes when it arrives.
    """
    events = ledger.about(db, subject)
    family = next((found for event in events if (found := event.content().get("family"))), None)
    shared = [key for key, memory in memories.get_many(db, kept or ()).items() if memory.privacy == SHARED]
    for visibility, project in dict.fromkeys((event.visibility, event.project) for event in events):
        named = {} if kept is None else {"kept": shared if visibility == SHARED else kept}
        change.append(subject, project, visibility, ledger.ERASED, {"tombstones": marks, "family": family} | named)


def rewrite_subjects(plan: ErasurePlan, change: Change) -> None:
    db = plan.inventory.db
    changed = [plan.inventory.subjects[key] for key in plan.changed if key in plan.inventory.subjects]
    travelled = [subject for subject in changed if not _rewrite_in_place(db, change, subject, plan.new_contents)]
    renamed = {subject.id: new_id() for subject in travelled}
    for subject in travelled:
        _go_on_as_a_copy(plan, change, subject, renamed)


def _rewrite_in_place(db: Database, change: Change, subject: Subject, contents: dict[str, dict[str, Any]]) -> bool:
    """False if the old text has left this store. Other machines and targets drop text only for an erasure."""
    events = [event for event, _ in subject.contents if event.id in contents]
    earlier = [
        e for e in ledger.about(db, subject.id) if e.type == ledger.REDACTED and e.content().get("event") in contents
    ]
    if not all(_never_left(db, event) for event in (*events, *earlier)):
        return False
    ledger.drop_payloads(db, [*events, *earlier])
    for event in events:
        content = {"event": event.id, "content": contents[event.id]}
        change.append(subject.id, event.project, event.visibility, ledger.REDACTED, content)
    return True


def _never_left(db: Database, event: Event) -> bool:
    if origins.of(db, event.stream) or event.position <= sync.published(db, event.stream):
        return False
    return event.visibility != SHARED or event.replica == replica.current(db)


def _go_on_as_a_copy(plan: ErasurePlan, change: Change, subject: Subject, renamed: dict[str, str]) -> None:
    db, contents = plan.inventory.db, plan.new_contents
    events, authors = origins.placed(db, ledger.about(db, subject.id))
    state = fold.fold([e._replace(payload=as_json(contents[e.id])) if e.id in contents else e for e in events], authors)
    inward = [link for link in memories.links_of(db, subject.id) if link.memory not in renamed]
    replaced = [old for old in memories.replaced_by(db).get(subject.id, ()) if old not in renamed]
    erase_subject(db, change, subject.id, [], None)
    if state.item:
        change.set_item(state.item.family, state.item.project, state.item.data)
    if not (memory := state.memory):
        return

    def now(identifiers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(renamed.get(one, one) for one in identifiers)

    copy = replace(
        memory,
        id=renamed[memory.id],
        # An erasure spares only the versions that it names, which this new id is not among.
        supersedes=now(tuple(one for one in memory.supersedes if one in plan.inventory.subjects)),
        derived_from=now(memory.derived_from),
        superseded_by=now(memory.superseded_by),
    )
    links = [(relation, renamed.get(other, other), weight) for (relation, other), weight in state.links.items()]
    change.restore(copy, links)
    for link in inward:
        if other := memories.get(db, link.memory):
            change.add(other, fold.LINKED, other=copy.id, relation=link.relation, weight=link.weight)
    for old in memories.get_many(db, replaced).values():
        change.add(old, fold.SUPERSEDED, by=copy.id)
