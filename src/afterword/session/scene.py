"""A moment together with where it happens."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.hosts.moment import Moment
from afterword.memory import staleness
from afterword.projects import Project
from afterword.records import Memory
from afterword.search import rules
from afterword.session.notes import MENTION_WINDOW, Notes
from afterword.store import injections, review

__all__ = ["MENTION_WINDOW", "Scene"]


class Scene:
    def __init__(self, home: Home, moment: Moment) -> None:
        self.home, self.db, self.moment, self.now = home, home.db, moment, home.now()
        known = injections.project_of(home.db, moment.conversation)
        self.project: Project = projects.of_folder(home.db, Path(moment.folder))
        # Without git, only the conversation itself says that a subfolder still belongs to its project.
        if known and known != self.project.key and self.project.key.startswith("dir:"):
            began = projects.by_key(home.db, known)
            self.project = (
                began if began.root and Path(moment.folder).resolve().is_relative_to(began.root) else self.project
            )
        self.notes = Notes(self.now, moment.conversation, self.project.key)
        if known is None or moment.kind == "start":
            self.notes.folder = str(self.project.root)
            self.notes.source = moment.source if moment.kind == "start" else ""

    @cached_property
    def seen(self) -> set[str]:
        """What is not to be given: the agent has it already, or the user found it of no use."""
        withheld = review.with_step(self.db, review.WITHHELD)
        if self.notes.source in ("compact", "clear"):
            return withheld
        return withheld | injections.in_context(self.db, self.moment.conversation, self.moment.agent)

    @cached_property
    def files(self) -> list[str]:
        """Those that the tool touches, as memories name them."""
        return [self.project.relative(file, self.moment.folder) for file in self.moment.files[:50]]

    @cached_property
    def rules(self) -> list[rules.Rule]:
        return rules.in_force(self.home, self.project, self.moment.folder, self.files)

    def checked(self, found: list[Memory]) -> list[Memory]:
        """Those that the user's filters let through, with `stale` as the disk has it now."""
        kept = [memory for memory in found if rules.allows(self.rules, memory)]
        return staleness.refresh(self.home, self.project, kept) if any(memory.file_hashes for memory in kept) else kept
