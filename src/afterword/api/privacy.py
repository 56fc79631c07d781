"""The library: removing much at once."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from afterword import lookup
from afterword.api.base import Base
from afterword.erase import bulk, erasure
from afterword.erase.bulk import Pruned
from afterword.erase.erasure import Removed
from afterword.errors import BadInput
from afterword.projects import Folder
from afterword.store import archive, scrub
from afterword.text.clean import clean
from afterword.text.secrets import redact
from afterword.text.terms import terms
from afterword.times import parse_past


class Privacy(Base):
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
        selection = bulk.select(home, key, conversation, topic and clean(topic), *period)
        if dry_run:
            active = [memory for memory in selection.memories if memory.status == "active"]
            found = erasure.reach(home, selection.memories, selection.turns) if erase else active
            return Removed([memory.id for memory in found], len(selection.turns) if erase else 0)
        if erase and conversation and selection.conversations:
            with home.db.write():
                archive.mute(home.db, conversation)
        return bulk.remove(home, selection, erase=erase)

    def prune(self, before: str | datetime, *, project: Folder = None, dry_run: bool = False) -> Pruned:
        """Remove conversations that ended before a date or an age such as `90d`, of every project unless one is named."""
        cutoff = parse_past(before, self._home.now(), "--before") or self._home.now()
        return bulk.prune(self._home, self._project(project).key if project else None, cutoff, dry_run=dry_run)

    def rescan(self, *, dry_run: bool = False) -> Removed:
        """Redact all that is stored again, with today's rules and `privacy.redact`."""
        home = self._home
        home.reload_settings()
        rewrite = partial(redact, own=home.settings.privacy.patterns)
        if dry_run:
            return Removed(scrub.subjects_holding(home.db, rewrite), len(scrub.rewritten_turns(home.db, rewrite)[0]))
        return erasure.finish_erasure(home, rewrite, "held a secret")
