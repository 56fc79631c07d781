"""The library: distilling, reviewing, seeding and the profile."""

from __future__ import annotations

from collections.abc import Sequence

from afterword import llm, lookup
from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.learn.results import Distilled, Profile, Review, Seed
from afterword.memory.validation import tidy
from afterword.memory.visibility import visible_to
from afterword.projects import Folder
from afterword.records import new_id
from afterword.store import memories, review


class Learning(Base):
    def distil(self, conversation: str | None = None, *, project: Folder = None, backfill: bool = False) -> Distilled:
        """Apply the rules to all that is new, then the LLM, if one is on, to finished conversations.

        The LLM reads one `conversation` if it is named, and only a `project`'s if that is. With `backfill` it also reads
        those from before it was turned on. If it fails, what was saved stays and the rest waits for the next call.
        """
        from afterword.learn import backlog, by_rules, distil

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
        created = by_rules.catch_up(home, run)
        read = distil.by_llm(home, waiting, run)
        found = memories.get_many(home.db, created + read.memories)
        return Distilled(
            run=run,
            memories=[found[new] for new in created + read.memories if found[new].status == "active"],
            conversations=read.conversations,
            rejected=read.rejected,
            llm=llm.usage(home),
        )

    def review(self, *, project: Folder = None) -> Review:
        """The lessons that have not been reviewed, and the lasting rules that could go into CLAUDE.md or AGENTS.md.

        Lessons are in use whether or not they are reviewed. Answer with `keep`, `edit` or `forget`, and `write_rules`.
        """
        from afterword.setup import rules_file

        place = self._project(project)
        return Review(lessons=review.unreviewed(self._home.db, place.key), rules=rules_file.offer(self._home, place))

    def keep(self, id: str, *, undo: bool = False) -> None:
        """Say that a learned memory is right, so that `review` does not show it again."""
        memory = lookup.active_memory(self._home.db, id)
        with self._home.db.write():
            (review.unnote if undo else review.note)(self._home.db, [memory.id], review.KEPT)

    def write_rules(self, ids: Sequence[str], *, project: Folder = None, declined: bool = False) -> None:
        """Add these memories to the project's instruction file, and stop injecting them where it is loaded.

        With `declined`, nothing is written, and they are not offered again.
        """
        from afterword.setup import rules_file

        rules = [lookup.active_memory(self._home.db, id) for id in ([ids] if isinstance(ids, str) else ids)]
        if declined:
            with self._home.db.write():
                review.note(self._home.db, (rule.id for rule in rules), review.OFFERED)
        elif any(not visible_to(rule, "file") for rule in rules):
            raise BadInput("A sensitive memory is never written to a project's file. Leave it out.")
        else:
            rules_file.write(self._home, self._project(project), rules)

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
