"""The library: editing, rating, staleness and consolidation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from afterword import lookup
from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.memory import validation
from afterword.memory.consolidate import proposals
from afterword.memory.consolidate.results import Consolidated
from afterword.memory.edit import confirm, pin, rate
from afterword.projects import Folder
from afterword.records import Memory, Saved


class Upkeep(Base):
    @uses_models
    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        project: Folder = None,
        kind: str | None = None,
        cues: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
    ) -> Saved:
        """Make a new version of a memory. What is not given stays, and the old version stays in its history."""
        from afterword.memory import edit

        old = lookup.active_memory(self._home.db, id)
        if (text, kind, cues, tags) == (None,) * 4 or not isinstance(text, str | None):
            raise BadInput("There is nothing to change. Give the new text, or a kind, cues or tags.")
        edited = replace(
            old,
            text=old.text if text is None else text,
            kind=old.kind if kind is None else validation.check_kind(kind),
            cues=old.cues if cues is None else validation.labels(cues, "cue"),
            tags=old.tags if tags is None else validation.labels(tags, "tag"),
        )
        return edit.edit(self._home, self._project(project), old, edited)

    @uses_models
    def revise(self, id: str, evidence: str, *, project: Folder = None) -> Saved:
        """Set a new statement against a memory. It replaces the sentences that it contradicts, as a new version."""
        from afterword.memory import edit

        return edit.revise(self._home, self._project(project), lookup.active_memory(self._home.db, id), evidence)

    def pin(self, id: str) -> Memory:
        """Put a memory in every briefing, and keep it from cooling."""
        return pin(self._home, lookup.active_memory(self._home.db, id), True)

    def unpin(self, id: str) -> Memory:
        """Let a pinned memory take its chances again."""
        return pin(self._home, lookup.active_memory(self._home.db, id), False)

    def rate(self, id: str, rating: str) -> Memory:
        """Say that a memory was `helpful` or `wrong`. This moves its rank on this machine, and nothing else."""
        return rate(self._home, lookup.active_memory(self._home.db, id), rating)

    def confirm(self, id: str, *, project: Folder = None) -> Memory:
        """Say that a stale or retired memory still holds, for its files as they are now."""
        return confirm(self._home, self._project(project), lookup.active_memory(self._home.db, id))

    @uses_models
    def consolidate(
        self, *, project: Folder = None, all_projects: bool = False, deep: bool = False, dry_run: bool = False
    ) -> Consolidated:
        """Fold repeats, link, promote, tune and summarise, as one run that `undo` reverses. `deep` looks further."""
        from afterword.memory.consolidate.run import consolidate

        return consolidate(self._home, None if all_projects else self._project(project).key, deep=deep, dry_run=dry_run)

    @uses_models
    def promote(self, id: str) -> Saved:
        """Accept a proposal from `consolidate`, by its id or that of any supporter."""
        return proposals.promote(self._home, lookup.active_memory(self._home.db, id))
