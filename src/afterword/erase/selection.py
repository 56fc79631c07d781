"""What the user asked to have removed: things named by id, or all that meets some conditions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from afterword import lookup
from afterword.erase.inventory import Inventory, Subject
from afterword.erase.plan import CHOSEN, ErasurePlan
from afterword.errors import BadInput
from afterword.records import Memory
from afterword.text.terms import terms
from afterword.times import to_ms


@dataclass(frozen=True)
class Conditions:
    """All must be met. A topic is met by holding all its words. Global memories are no project's."""

    project: str | None = None
    conversation: str | None = None
    topic: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    @cached_property
    def _wanted(self) -> set[str]:
        return set(terms(self.topic or ""))

    def fit(self, project: str, conversation: str | None, time: int | None, texts: Iterable[str]) -> bool:
        if self.project not in (None, project) or self.conversation not in (None, conversation):
            return False
        if self.since and (time is None or time < to_ms(self.since)):
            return False
        if self.until and (time is None or time > to_ms(self.until)):
            return False
        return not self._wanted or self._wanted <= set(terms("\n".join(texts)))


def memories_meeting(inventory: Inventory, conditions: Conditions) -> list[Memory]:
    found = (subject for subject in inventory.subjects.values() if _meets(subject, conditions))
    return [subject.memory for subject in found if subject.memory][::-1]


def _meets(subject: Subject, conditions: Conditions) -> bool:
    if memory := subject.memory:
        session = (memory.source.locator or "").rpartition(":")[2]
        conversation = session if session == conditions.conversation else memory.source.conversation
        ours = {
            label
            for source in (memory.source, *memory.repeats)
            if source.name in ("user", "agent", "assistant") or source.name.startswith(("model:", "import:"))
            for label in (source.name, source.locator if ":" in source.name else None)
        }
        texts = [text for text in subject.texts if text not in ours]
        return conditions.fit(subject.project, conversation, to_ms(memory.observed), texts)
    # Rules, workflows and guards are set up to last, and are not what happened in some days.
    is_dated = subject.family == "checkpoint" or conditions.topic
    time = subject.contents[-1][0].time if is_dated else None
    return conditions.fit(subject.project, subject.data.get("conversation"), time, subject.texts)


def choose_meeting(plan: ErasurePlan, conditions: Conditions) -> None:
    inventory, talks = plan.inventory, plan.inventory.conversations
    plan.topic, spared = conditions.topic, set()
    for subject in reversed(inventory.subjects.values()):
        if _meets(subject, conditions):
            plan.erased[subject.id] = CHOSEN
    for entry in inventory.entries.values():
        # "Read" is not what a call is about, but the name of somebody's MCP server may be.
        texts = entry.texts if entry.role or "__" in entry.texts[0] else entry.texts[1:]
        if conditions.fit(entry.project, talks[entry.conversation].id, entry.time, texts):
            plan.erased[entry.id] = CHOSEN
        elif entry.role:
            spared.add(entry.conversation)
    for talk in () if conditions.topic else talks.values():
        if talk.number not in spared and conditions.fit(
            talk.project, talk.id, to_ms(talk.updated) if talk.updated else None, ()
        ):
            plan.conversations.add(talk.number)
    if plan.conversations and conditions.conversation:
        plan.muted = conditions.conversation
    for scrap in inventory.scraps:
        owner = talks.get(scrap.conversation or 0)
        if (scrap.place.is_owned and scrap.conversation in plan.conversations) or conditions.fit(
            scrap.project, owner.id if owner else None, None, [scrap.text]
        ):
            plan.scraps.add(scrap)


def choose_named(plan: ErasurePlan, given: Sequence[str]) -> None:
    inventory = plan.inventory
    for one in given:
        prefix = lookup.prefix_of(one).lower()
        others = [key for key, subject in inventory.subjects.items() if key.startswith(prefix) and not subject.memory]
        others += [key for key, entry in inventory.entries.items() if key.startswith(prefix) and not entry.role]
        try:
            found = [lookup.memory_or_turn(inventory.db, one).id, *others]
        except BadInput as error:
            if not others or "More than one" in str(error):
                raise
            found = others
        identifier = lookup.only(found, one, "memory, turn, tool call or item", "recall")
        # What is missing from both was erased before.
        if identifier in inventory.subjects or identifier in inventory.entries:
            plan.erased[identifier] = CHOSEN
