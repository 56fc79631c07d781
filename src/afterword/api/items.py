"""The library: workflows, triggers, reminders and rules. Each is the project's, or with `everywhere` global."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, replace

from afterword import lookup
from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.memory.validation import labels, tidy
from afterword.projects import Folder, Project
from afterword.search import rules
from afterword.search.rules import Rule
from afterword.session import reminders, triggers, user_items, workflows
from afterword.session.reminders import CountedReminder, Reminder
from afterword.session.scene import MENTION_WINDOW
from afterword.session.triggers import CountedTrigger, Trigger
from afterword.session.workflows import Workflow
from afterword.store import injections
from afterword.text import sizes
from afterword.text.phrases import plain


def _phrase(given: str, what: str) -> str:
    phrase = " ".join(tidy(given).split())
    if not any(letter.isalnum() for letter in phrase) or len(phrase) > 200:
        raise BadInput(f"The {what} must hold a letter or digit, and at most 200 characters.")
    return phrase


def _path(place: Project, given: str | None) -> str | None:
    if given is not None and (not tidy(given) or given.count("[") != given.count("]")):
        raise BadInput(
            f"The path pattern {given!r} is empty or has an unclosed [. Give a file, a folder or a glob such as *.sql."
        )
    return given and place.relative(tidy(given))


class Habits(Base):
    def add_workflow(self, phrase: str, steps: str, *, project: Folder = None, everywhere: bool = False) -> Workflow:
        """Saying the phrase hands the agent the steps. Adding a phrase again replaces its steps."""
        phrase, steps = _phrase(phrase, "phrase"), tidy(steps)
        if not steps or sizes.units(steps) + 2 * steps.count("\n") > workflows.LONGEST_STEPS:
            raise BadInput(f"The steps must not be empty, nor over {workflows.LONGEST_STEPS:,} characters.")
        owner = None if everywhere else self._project(project, writing=True).key
        same = (
            one.id
            for one in self.workflows(project=project)
            if one.project == owner and plain(one.phrase) == plain(phrase)
        )
        return user_items.keep(
            self._home, workflows.FAMILY, Workflow(id=next(same, ""), phrase=phrase, steps=steps, project=owner)
        )

    def workflows(self, *, project: Folder = None) -> list[Workflow]:
        """Newest first."""
        return [*user_items.listed(self._home, workflows.FAMILY, Workflow, self._project(project).key)]

    def remove_workflow(self, phrase_or_id: str, *, project: Folder = None) -> Workflow:
        """`undo` brings it back."""
        found = user_items.choose(self.workflows(project=project), phrase_or_id, "workflow", lambda one: one.phrase)
        user_items.remove(self._home, found)
        return found

    def add_trigger(
        self, word: str, *, memory: str | None = None, after: int = 1, project: Folder = None, everywhere: bool = False
    ) -> Trigger:
        """Load a memory, or the best one for the word, once prompts hold the word `after` times in ten minutes."""
        word, home = _phrase(word, "word"), self._home
        if not isinstance(after, int) or not 1 <= after <= 1000:
            raise BadInput(f"--after must be a whole number from 1 to 1,000, not {after!r}.")
        note = lookup.active_memory(home.db, memory).id if memory is not None else None
        owner = None if everywhere else self._project(project, writing=True).key
        same = (
            one.id
            for one in self.triggers(project=project)
            if (one.project, one.memory, plain(one.word)) == (owner, note, plain(word))
        )
        return user_items.keep(
            home, triggers.FAMILY, Trigger(id=next(same, ""), word=word, memory=note, after=after, project=owner)
        )

    def triggers(self, *, project: Folder = None) -> list[CountedTrigger]:
        """With those from the config file, and each one's recent mentions."""
        home, key = self._home, self._project(project).key
        counts = injections.mentions(home.db, key, home.now() - MENTION_WINDOW)
        return [
            CountedTrigger(**asdict(one), mentions=counts.get(plain(one.word), 0)) for one in triggers.listed(home, key)
        ]

    def enable_trigger(self, word_or_id: str, enabled: bool = True, *, project: Folder = None) -> Trigger:
        """Switch a trigger on or off."""
        return user_items.keep(
            self._home, triggers.FAMILY, replace(self._trigger(word_or_id, project), enabled=enabled)
        )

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
        if not labels([text], "reminder") or (path is None and not words and at is None):
            raise BadInput("A reminder needs a text, and at least one of a path, a word and a time.")
        reminder = Reminder(
            text=tidy(text),
            path=_path(place, path),
            words=tuple(_phrase(word, "word") for word in ([words] if isinstance(words, str) else words)),
            at=None if at is None else reminders.check_time(at, home.now()),
            created=home.now(),
            project=None if everywhere else place.key,
        )
        return user_items.keep(home, reminders.FAMILY, reminder)

    def reminders(self, *, project: Folder = None) -> list[CountedReminder]:
        """Newest first, with how often each has been shown."""
        firings = injections.firings(self._home.db)
        found = user_items.listed(self._home, reminders.FAMILY, Reminder, self._project(project).key)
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
        rules.parse(tidy(condition))
        amounts = [amount for amount in (boost, penalty) if amount is not None]
        if (
            len(amounts) > 1
            or not all(math.isfinite(amount) and amount > 0 for amount in amounts)
            or abs(priority) >= 2**31
        ):
            raise BadInput(
                "Give a boost or a penalty, not both, as a number above 0 such as 0.2, and a small whole priority."
            )
        place = self._project(project, writing=True)
        rule = Rule(
            condition=tidy(condition),
            action="boost" if boost else "penalty" if penalty else "filter",
            amount=float(sum(amounts)),
            path=_path(place, path),
            priority=priority,
            project=None if everywhere else place.key,
        )
        return user_items.keep(self._home, rules.FAMILY, rule)

    def rules(self, *, project: Folder = None) -> list[Rule]:
        """Highest priority first."""
        return rules.listed(self._home, self._project(project).key)

    def enable_rule(self, id: str, enabled: bool = True, *, project: Folder = None) -> Rule:
        """Switch a rule on or off."""
        return user_items.keep(self._home, rules.FAMILY, replace(self._rule(id, project), enabled=enabled))

    def remove_rule(self, id: str, *, project: Folder = None) -> Rule:
        """`undo` brings it back."""
        found = self._rule(id, project)
        user_items.remove(self._home, found)
        return found

    def _rule(self, given: str, project: Folder) -> Rule:
        return user_items.choose(self.rules(project=project), given, "rule", lambda one: one.condition)
