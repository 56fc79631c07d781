"""The library: removing much at once."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from datetime import datetime

from afterword import lookup
from afterword.api.base import Base
from afterword.erase import bulk, erasure, redaction, selection
from afterword.erase.bulk import Pruned
from afterword.erase.inventory import Inventory
from afterword.erase.plan import ErasurePlan, Removed
from afterword.errors import BadInput
from afterword.memory import validation
from afterword.projects import Folder
from afterword.store import archive, fold
from afterword.text.clean import clean
from afterword.text.terms import terms
from afterword.times import parse_past, utc_now


class Privacy(Base):
    def __init__(self, home: str | os.PathLike[str] | None = None, *, clock: Callable[[], datetime] = utc_now) -> None:
        super().__init__(home, clock=clock)
        erasure.resume(self._home)

    def forget_all(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        conversation: str | None = None,
        topic: str | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        erase: bool = False,
        dry_run: bool = False,
        also: Sequence[str] = (),
        expect: str | None = None,
    ) -> Removed:
        """Forget the memories that meet every condition: with none, all of the project's. `erase` takes turns too."""
        home, now = self._home, self._home.now()
        if topic is not None and not terms(clean(topic)):
            raise BadInput("The topic holds no word to look for. Name what should go.")
        if conversation is not None:
            ids = {found.id for found in archive.conversations_starting_with(home.db, lookup.prefix_of(conversation))}
            conversation = lookup.only(list(ids), conversation, "conversation", "recall")
        key = None if all_projects or conversation else self._project(project).key
        period = parse_past(since, now, "--since"), parse_past(until, now, "--until", end_of_day=True)
        conditions = selection.Conditions(key, conversation, topic and clean(topic), *period)

        def choose(plan: ErasurePlan) -> None:
            selection.choose_meeting(plan, conditions)
            selection.choose_named(plan, validation.labels(also, "id"))

        if erase:
            return erasure.erase(home, choose, dry_run=dry_run, expect=expect)
        if also:
            raise BadInput("--also adds to an erasure. Add --erase, or forget each memory by itself.")
        active = [one for one in selection.memories_meeting(Inventory(home.db), conditions) if one.status == "active"]
        if not dry_run:
            with home.change() as change:
                for memory in active:
                    change.add(memory, fold.FORGOTTEN)
        return Removed([memory.id for memory in active], 0)

    def prune(self, before: str | datetime, *, project: Folder = None, dry_run: bool = False) -> Pruned:
        """Remove conversations that ended before a date or an age such as `90d`, of every project unless one is named."""
        cutoff = parse_past(before, self._home.now(), "--before") or self._home.now()
        return bulk.prune(self._home, self._project(project).key if project else None, cutoff, dry_run=dry_run)

    def rescan(self, *, dry_run: bool = False, expect: str | None = None) -> Removed:
        """Redact all that is stored again, with today's rules and `privacy.redact`."""
        home = self._home
        home.reload_settings()
        return erasure.run(
            home, lambda plan: redaction.find(plan, home), "held a secret", dry_run=dry_run, expect=expect
        )
