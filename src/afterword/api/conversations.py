"""The library: looking through what is stored."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from afterword import lookup
from afterword.api.base import Base, check_limit
from afterword.errors import BadInput
from afterword.projects import Folder, is_excluded
from afterword.records import GIT, Conversation, ToolCall, Turn
from afterword.store import archive, chronicle, projects
from afterword.store.memories import Scope
from afterword.text.clean import clean
from afterword.text.terms import terms

if TYPE_CHECKING:
    from afterword.ingest.blame import Blamed
    from afterword.ingest.details import ConversationDetails

_USES_SAMPLED = 2000
_SHORTEST_STEM = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    project: str  # its key
    name: str
    is_empty: bool
    hosts: list[str]  # of the conversations of every project
    off_by_path: list[str]  # which of `capture` and `inject` a path pattern keeps off here


@dataclass(frozen=True, slots=True, kw_only=True)
class ConversationSummary:
    id: str
    host: str
    project: str
    title: str
    branch: str | None
    outcome: str
    subagent: bool
    started: datetime | None
    updated: datetime | None
    turns: int
    injected_tokens: int


@dataclass(frozen=True, slots=True)
class Step:
    turn: Turn
    calls: list[ToolCall]  # those between it and the next turn


@dataclass(frozen=True, slots=True)
class Transcript:
    conversation: ConversationSummary
    offset: int
    steps: list[Step]
    opening: list[ToolCall]  # the calls before the conversation's first turn, on its first page
    subagents: list[Turn]  # the first turn of each, whose id opens its part


@dataclass(frozen=True, slots=True)
class Day:
    day: date  # local
    memories: int  # that date from it and are still active
    conversations: int
    injected_tokens: int


class Conversations(Base):
    def overview(self, *, project: Folder = None) -> Overview:
        """Which project a folder is, and whether anything is known of it. Unlike `status`, it counts no turns."""
        db, place = self._home.db, self._project(project)
        known = chronicle.conversation_numbers(
            db, Scope(project=place.key), 1, 0
        ) or place.key in projects.with_memories(db)
        excluded = {"capture": self._home.settings.capture.exclude, "inject": self._home.settings.inject.exclude}
        off = [what for what, named in excluded.items() if is_excluded([*set(named) - {place.key}], place, None)]
        return Overview(
            project=place.key, name=place.name, is_empty=not known, hosts=chronicle.hosts(db), off_by_path=off
        )

    def branches(self, *, project: Folder = None, limit: int = 5) -> list[ConversationDetails]:
        """Where each branch was left: its last conversation of any substance, the latest branch first."""
        from afterword.ingest.details import details
        from afterword.session.handover import last_of_each_branch

        db = self._home.db
        return [details(db, one) for one in last_of_each_branch(db, self._project(project).key, check_limit(limit, 0))]

    def conversations(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        limit: int | None = 50,
        offset: int = 0,
        branch: str | None = None,
        file: str | None = None,
        host: str | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
    ) -> list[ConversationSummary]:
        """The archived conversations, most recently active first."""
        db, scope = self._home.db, self._scope(project, all_projects, branch, file, host, since, until)
        numbers = chronicle.conversation_numbers(db, scope, check_limit(limit, offset), offset)
        found = {one.number: one for one in archive.conversations_by_number(db, numbers)}
        return [self._summary(found[number]) for number in numbers]

    def resume(self, id: str) -> ConversationDetails:
        """A conversation, with the `command` that continues it in the program that it came from."""
        from afterword.ingest.details import details

        found = details(self._home.db, lookup.conversation(self._home.db, id))
        if found.command is None:
            raise BadInput(f"{id} did not come from an agent program. Read it with `afterword show {id} --read`.")
        return found

    def blame(self, place: str, *, project: Folder = None) -> list[Blamed]:
        """The conversations behind a commit, a `FILE` or a `FILE:LINE`, likeliest first."""
        from afterword.ingest.blame import blame

        if not isinstance(place, str) or not clean(place).strip():
            raise BadInput("Nothing was named. Give a commit's hash, FILE or FILE:LINE.")
        return blame(self._home, self._project(project), clean(place).strip(), self._folder(project))

    def transcript(self, id: str, *, limit: int = 50, offset: int | None = None) -> Transcript:
        """`limit` turns of a conversation, given its id or a turn's. With no `offset`, the page that holds that turn."""
        db, prefix, earlier = self._home.db, lookup.prefix_of(id), 0
        check_limit(limit, offset or 0)
        with db.snapshot():
            named = [
                one for one in archive.conversations_starting_with(db, prefix) if not one.subagent or one.host == GIT
            ]
            exact = [one for one in named if one.id == prefix][:1]
            matches: list[Conversation | Turn] = [*exact] or [*named, *archive.turns_starting_with(db, prefix)]
            found = lookup.only(matches, id, "conversation or turn", "recall")
            if isinstance(found, Turn):
                number, earlier = chronicle.place_of_turn(db, found.id)
                [found] = archive.conversations_by_number(db, [number])
            offset = earlier - earlier % limit if offset is None else offset
            first = chronicle.turn_positions(db, found.number, 1, 0) if offset == 0 else []
            before = archive.timeline(db, found.number, 0, first[0]) if first else []
            opening = [entry for _, entry in before if isinstance(entry, ToolCall)]
            steps = self._steps(found.number, limit, offset)
            return Transcript(self._summary(found), offset, steps, opening, self._subagents(found))

    def daily_counts(self, *, project: Folder = None, all_projects: bool = False) -> list[Day]:
        """Memories, conversations and injected tokens for each day that has any, oldest first."""
        rows = chronicle.counts_by_day(self._home.db, None if all_projects else self._project(project).key)
        return [Day(date.fromisoformat(day), *counts) for day, *counts in rows]

    def complete(self, query: str) -> str:
        """A query that is still being typed, with its last word finished if the index holds only longer ones."""
        db, query = self._home.db, clean(query)
        start, space, word = query.rpartition(" ")
        word, stems = word.lower(), terms(word)
        if len(word) < 3 or not word.isalpha() or len(stems) != 1 or chronicle.terms_between(db, stems[0], stems[0], 1):
            return query
        if longer := chronicle.terms_between(db, word, word + "\U0010ffff", _USES_SAMPLED):
            return start + space + Counter(longer).most_common(1)[0][0]
        # The index holds stems, so "migratio" has gone past "migrat".
        shorter = (word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= _SHORTEST_STEM)
        return next((start + space + stem for stem in shorter if chronicle.terms_between(db, stem, stem, 1)), query)

    def _subagents(self, found: Conversation) -> list[Turn]:
        parts = [] if found.subagent else archive.conversations_starting_with(self._home.db, found.id, whole=True)
        return [step.turn for part in parts if part.subagent for step in self._steps(part.number, 1, 0)]

    def _steps(self, conversation: int, limit: int, offset: int) -> list[Step]:
        steps: list[Step] = []
        if positions := chronicle.turn_positions(self._home.db, conversation, limit + 1, offset):
            span = positions[-1] - positions[0] if len(positions) > limit else 2**31
            for _, entry in archive.timeline(self._home.db, conversation, positions[0], span):
                if isinstance(entry, Turn):
                    steps.append(Step(entry, []))
                else:
                    steps[-1].calls.append(entry)
        return steps

    def _summary(self, found: Conversation) -> ConversationSummary:
        from afterword.ingest.digests import of

        turns, tokens = chronicle.sizes(self._home.db, found.number)
        digest = of(self._home.db, found)
        return ConversationSummary(
            id=found.id,
            host=found.host,
            project=found.project,
            title=digest.title,
            branch=digest.branch,
            outcome=digest.outcome,
            subagent=found.subagent,
            started=found.started,
            updated=found.updated,
            turns=turns,
            injected_tokens=tokens,
        )
