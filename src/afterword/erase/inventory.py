"""All the text that the store holds, read once for one plan."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from afterword.records import Conversation, Memory
from afterword.store import archive, fields, ledger, memories, projects, scrub
from afterword.store.database import Database
from afterword.store.ledger import Event
from afterword.store.scrub import Archived, Scrap


@dataclass(frozen=True)
class Subject:
    """A memory or an item, with every event that still has content: a removed item and its earlier states have text too."""

    id: str
    project: str  # empty for a global one
    memory: Memory | None
    contents: list[tuple[Event, dict[str, Any]]]

    @cached_property
    def family(self) -> str:
        return "memory" if self.memory else str(self.contents[-1][1].get("family", "item"))

    @cached_property
    def data(self) -> dict[str, Any]:
        """An item's last state."""
        states = (content["data"] for _, content in reversed(self.contents) if isinstance(content.get("data"), dict))
        return next(states, {})

    @cached_property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(text for _, content in self.contents for text in fields.texts(content)))

    @property
    def gist(self) -> str:
        return self.memory.text if self.memory else "; ".join(filter(None, fields.texts(self.data)))


class Inventory:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, identifier: str) -> Subject | Archived:
        return self.subjects.get(identifier) or self.entries[identifier]

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """Oldest first, without the erased."""
        db, events = self.db, defaultdict[str, list[Event]](list)
        for event in ledger.select(db, "ORDER BY clock, id"):
            events[event.subject].append(event)
        known, found = {memory.id: memory for memory in memories.select(db, "")}, {}
        for identifier, own in events.items():
            held = (e for e in ledger.restored(own) if e.payload and e.type not in (ledger.ERASED, ledger.REDACTED))
            if contents := [(event, event.content()) for event in held]:
                memory = known.get(identifier)
                project = (memory.project or "") if memory else projects.canonical(db, own[0].project)
                found[identifier] = Subject(identifier, project, memory, contents)
        return found

    @cached_property
    def memories(self) -> list[Memory]:
        return [subject.memory for subject in self.subjects.values() if subject.memory]

    @cached_property
    def successors(self) -> dict[str, list[str]]:
        """The memories that were saved in place of each."""
        found = defaultdict[str, list[str]](list)
        for link in memories.links_by(self.db, ("supersedes",)):
            found[link.other].append(link.memory)
        return found

    @cached_property
    def entries(self) -> dict[str, Archived]:
        """Turns and tool calls, each conversation's in their order."""
        found = sorted(scrub.archived(self.db), key=lambda entry: (entry.conversation, entry.position))
        return {entry.id: entry for entry in found}

    @cached_property
    def conversations(self) -> dict[int, Conversation]:
        return {found.number: found for found in archive.conversations(self.db, None)}

    @cached_property
    def scraps(self) -> list[Scrap]:
        return list(scrub.scraps(self.db))
