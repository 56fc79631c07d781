"""Everything that one erasure will take or change, and how a preview shows it."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from afterword import backups
from afterword.erase.inventory import Inventory
from afterword.home import Home
from afterword.store import wiki
from afterword.store.scrub import Scrap
from afterword.text.erased import Tombstone, new_salt
from afterword.text.sizes import one_line

CHOSEN = "chosen"


@dataclass(frozen=True, slots=True)
class Affected:
    id: str
    type: str  # memory, turn, tool call, or an item's kind such as workflow
    reason: str
    text: str  # how it begins; empty once the erasure is done


@dataclass(frozen=True, slots=True)
class Removed:
    memories: list[str]  # those that go or change
    turns: int  # likewise
    warnings: list[str] = field(default_factory=list)  # about copies that could not be reached
    erased: list[Affected] = field(default_factory=list)
    changed: list[Affected] = field(default_factory=list)  # each loses a passage, and keeps the rest
    look_alikes: list[Affected] = field(default_factory=list)  # they stay, unless they are named in `also`
    cleared: dict[str, int] = field(default_factory=dict)  # scraps such as titles and past searches, by kind
    files: list[str] = field(default_factory=list)  # wikis that are written again, and backups that are deleted
    plan: str = ""  # give it as `expect` to erase only if this is still what would go


@dataclass
class ErasurePlan:
    """Ids are those of memories, items, turns and tool calls alike."""

    inventory: Inventory
    erased: dict[str, str] = field(default_factory=dict)  # id: why
    changed: dict[str, str] = field(default_factory=dict)
    look_alikes: dict[str, str] = field(default_factory=dict)
    new_texts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of changed turns and calls
    new_contents: dict[str, dict[str, Any]] = field(default_factory=dict)  # of changed subjects, by event
    scraps: set[Scrap] = field(default_factory=set)
    conversations: set[int] = field(default_factory=set)  # those that go whole
    muted: str | None = None  # a conversation that may still be going on
    topic: str | None = None
    # What keeps the wording from coming back, by the id that it is from. A memory's travel with its erasure.
    tombstones: dict[str, list[Tombstone]] = field(default_factory=lambda: defaultdict(list))
    swept: dict[str, list[Tombstone]] = field(default_factory=lambda: defaultdict(list))  # from wikis, by project
    redacts: bool = False
    warnings: list[str] = field(default_factory=list)
    salt: str = field(default_factory=new_salt)

    def __bool__(self) -> bool:
        return bool(self.erased or self.changed or self.scraps)

    def fingerprint(self) -> str:
        """Without the scraps, which a conversation that is going on adds to at every prompt."""
        return hashlib.sha256(repr((sorted(self.erased), sorted(self.changed))).encode()).hexdigest()[:16]

    def shown(self, home: Home, *, with_text: bool) -> Removed:
        erased, changed, alike = (
            [self._affected(identifier, reason, with_text) for identifier, reason in listed.items()]
            for listed in (self.erased, self.changed, self.look_alikes)
        )
        files = [*(place.folder for place in wiki.places(home.db)), *backups.holding_old_text(home.path)]
        return Removed(
            [one.id for one in (*erased, *changed) if one.type == "memory"],
            sum(one.type == "turn" for one in (*erased, *changed)),
            list(self.warnings),
            erased,
            changed,
            alike,
            dict(sorted(Counter(scrap.place.name for scrap in self.scraps).items())),
            [*map(str, files)] if self or self.redacts else [],
            self.fingerprint(),
        )

    def _affected(self, identifier: str, reason: str, with_text: bool) -> Affected:
        if subject := self.inventory.subjects.get(identifier):
            kind, text = subject.family, subject.gist
        else:
            entry = self.inventory.entries[identifier]
            kind, text = "turn" if entry.role else "tool call", entry.gist
        return Affected(identifier, kind, reason, one_line(text[:2000], 200) if with_text else "")
