"""The library: distilling, seeding and the profile."""

from __future__ import annotations

from afterword import llm
from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.learn.results import Distilled, Profile, Seed
from afterword.memory.validation import tidy
from afterword.projects import Folder
from afterword.records import new_id
from afterword.store import memories


class Learning(Base):
    def distil(self, conversation: str | None = None, *, project: Folder = None, backfill: bool = False) -> Distilled:
        """Apply the rules to all that is new, then the LLM, if one is on, to finished conversations.

        The LLM reads one `conversation` if it is named, and only a `project`'s if that is. With `backfill` it also reads
        those from before it was turned on. If it fails, what was saved stays and the rest waits for the next call.
        """
        from afterword.learn import backlog, distil, stated

        home, run = self._home, new_id()
        if (conversation is not None or backfill) and home.settings.llm.provider == "none":
            raise BadInput(
                "Only an LLM reads conversations again. Turn one on with `afterword setup --learn-with agent`."
            )
        backlog.note_switch(home, backlog.is_on(home))
        if conversation is None:
            waiting = backlog.finished(home, self._project(project).key if project else None, backfill=backfill)
        else:
            waiting = backlog.named(home, conversation)
        created = stated.by_rules(home, run)
        read = distil.by_llm(home, waiting, run)
        found = memories.get_many(home.db, created + read.memories)
        return Distilled(
            run=run,
            memories=[found[new] for new in created + read.memories if found[new].status == "active"],
            conversations=read.conversations,
            rejected=read.rejected,
            llm=llm.usage(home),
        )

    @uses_models
    def seed(self, *, project: Folder = None, dry_run: bool = False) -> list[Seed]:
        """Save what the project's README, manifests, CI, layout and agent instructions say. A rerun changes what changed."""
        from afterword.learn.seed.plant import seed

        return seed(self._home, self._project(project, writing=not dry_run), dry_run=dry_run)

    @uses_models
    def profile(self, subject: str = "user", *, save: bool = False) -> Profile:
        """A person's preferences and habits across projects. `save` keeps the derived beliefs as global memories."""
        from afterword.learn import profiles

        if not isinstance(subject, str) or not tidy(subject):
            raise BadInput("The subject is empty. Give a name, or leave it out for yourself.")
        found = profiles.profile(self._home, tidy(subject))
        if save:
            profiles.save_beliefs(self._home, found)
        return found
