"""The library: workflows, triggers, reminders and rules. Each is the project's, or with `everywhere` global."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

from afterword import lookup
from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.items import Reminder, Rule, Trigger, Workflow, check_path
from afterword.memory.validation import labels, tidy
from afterword.projects import Folder, Project
from afterword.search import rules
from afterword.session import reminders, triggers, user_items
from afterword.session.reminders import CountedReminder
from afterword.session.scene import MENTION_WINDOW
from afterword.session.triggers import CountedTrigger
from afterword.store import injections
from afterword.text.phrases import plain


def _phrase(given: str) -> str:
    return " ".join(tidy(given).split())


def _path(place: Project, given: str | None) -> str | None:
    check_path(given and tidy(given))
    return given and place.relative(tidy(given))


class Items(Base):
    def add_workflow(self, phrase: str, steps: str, *, project: Folder = None, everywhere: bool = False) -> Workflow:
        """Saying the phrase hands the agent the steps. Adding a phrase again replaces its steps."""
        phrase, steps = _phrase(phrase), tidy(steps)
        owner = None if everywhere else self._project(project, writing=True).key
        same = (
            one.id
            for one in self.workflows(project=project)
            if one.project == owner and plain(one.phrase) == plain(phrase)
        )
        return user_items.keep(self._home, Workflow(id=next(same, ""), phrase=phrase, steps=steps, project=owner))

    def workflows(self, *, project: Folder = None) -> list[Workflow]:
        """Newest first."""
        return [*user_items.listed(self._home, Workflow, self._project(project).key)]

    def remove_workflow(self, phrase_or_id: str, *, project: Folder = None) -> Workflow:
        """`undo` brings it back."""
        found = user_items.choose(self.workflows(project=project), phrase_or_id, "workflow", lambda one: one.phrase)
        user_items.remove(self._home, found)
        return found

    def add_trigger(
        self, word: str, *, memory: str | None = None, after: int = 1, project: Folder = None, everywhere: bool = False
    ) -> Trigger:
        """Load a memory, or the best one for the word, once prompts hold the word `after` times in ten minutes."""
        word, home = _phrase(word), self._home
        note = lookup.active_memory(home.db, memory).id if memory is not None else None
        owner = None if everywhere else self._project(project, writing=True).key
        same = (
            one.id
            for one in self.triggers(project=project)
            if (one.project, one.memory, plain(one.word)) == (owner, note, plain(word))
        )
        return user_items.keep(home, Trigger(id=next(same, ""), word=word, memory=note, after=after, project=owner))

    def triggers(self, *, project: Folder = None) -> list[CountedTrigger]:
        """With those from the config file, and each one's recent mentions."""
        home, key = self._home, self._project(project).key
        counts = injections.mentions(home.db, key, home.now() - MENTION_WINDOW)
        return [
            CountedTrigger(**asdict(one), mentions=counts.get(plain(one.word), 0)) for one in triggers.listed(home, key)
        ]

    def enable_trigger(self, word_or_id: str, enabled: bool = True, *, project: Folder = None) -> Trigger:
        """Switch a trigger on or off."""
        return user_items.keep(self._home, replace(self._trigger(word_or_id, project), enabled=enabled))

    def remove_trigger(self, word_or_id: str, *, project: Folder = None) -> Trigger:
        """`undo` brings it back."""
        found = self._trigger(word_or_id, project)
        user_items.remove(self._home, found)
        return found

    def clear_mentions(self, *, project: Folder = None) -> None:
        """Start every trigger's count again."""
        with self._home.db.write():
            injections.clear_mentions(self._home.db, self._project(project).key)

    def _trigger(self, given: str, project: Folder) -> Trigger:
        return user_items.choose(
            triggers.listed(self._home, self._project(project).key), given, "trigger", lambda one: one.word
        )

    def add_reminder(
        self,
        text: str,
        *,
        path: str | None = None,
        words: Sequence[str] = (),
        at: str | None = None,
        project: Folder = None,
        everywhere: bool = False,
    ) -> Reminder:
        """Show a note, up to five times: at a file, folder or glob, at any of some words, or at a time."""
        home, place = self._home, self._project(project, writing=True)
        reminder = Reminder(
            text="".join(labels([text], "reminder")) and tidy(text),
            path=_path(place, path),
            words=tuple(_phrase(word) for word in ([words] if isinstance(words, str) else words)),
            at=None if at is None else reminders.check_time(at, home.now()),
            created=home.now(),
            project=None if everywhere else place.key,
        )
        return user_items.keep(home, reminder)

    def reminders(self, *, project: Folder = None) -> list[CountedReminder]:
        """Newest first, with how often each has been shown."""
        firings = injections.firings(self._home.db)
        found = user_items.listed(self._home, Reminder, self._project(project).key)
        counted = ((one, firings.get(one.id, (0, 0))[0]) for one in found)
        return [
            CountedReminder(**asdict(one), fired=fired, retired=fired >= reminders.MOST_FIRINGS)
            for one, fired in counted
        ]

    def remove_reminder(self, id: str, *, project: Folder = None) -> Reminder:
        """`undo` brings it back."""
        found = user_items.choose(self.reminders(project=project), id, "reminder", lambda one: one.text)
        user_items.remove(self._home, found)
        return found

    def add_rule(
        self,
        condition: str,
        *,
        boost: float | None = None,
        penalty: float | None = None,
        path: str | None = None,
        priority: int = 0,
        project: Folder = None,
        everywhere: bool = False,
    ) -> Rule:
        """Keep only results that meet a condition such as `tag != draft`, or move them by a boost or a penalty."""
        if boost is not None and penalty is not None:
            raise BadInput("Give a boost or a penalty, not both.")
        place = self._project(project, writing=True)
        rule = Rule(
            condition=tidy(condition),
            action="boost" if boost is not None else "penalty" if penalty is not None else "filter",
            amount=float(boost or penalty or 0),
            path=_path(place, path),
            priority=priority,
            project=None if everywhere else place.key,
        )
        return user_items.keep(self._home, rule)

    def rules(self, *, project: Folder = None) -> list[Rule]:
        """Highest priority first."""
        return rules.listed(self._home, self._project(project).key)

    def enable_rule(self, id: str, enabled: bool = True, *, project: Folder = None) -> Rule:
        """Switch a rule on or off."""
        return user_items.keep(self._home, replace(self._rule(id, project), enabled=enabled))

    def remove_rule(self, id: str, *, project: Folder = None) -> Rule:
        """`undo` brings it back."""
        found = self._rule(id, project)
        user_items.remove(self._home, found)
        return found

    def _rule(self, given: str, project: Folder) -> Rule:
        return user_items.choose(self.rules(project=project), given, "rule", lambda one: one.condition)
