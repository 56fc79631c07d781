"""The library: checkpoints, commitments, warnings, the off switches, and why something was injected."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import get_args

from afterword import lookup
from afterword.api.base import Base, check_limit
from afterword.errors import BadInput
from afterword.hosts.moment import Kind, Moment, Response
from afterword.items import Checkpoint, encode
from afterword.memory import validation
from afterword.projects import Folder
from afterword.records import Memory
from afterword.session import checkpoints, commitments, failures, why
from afterword.session.commitments import Commitment
from afterword.session.failures import Trouble
from afterword.session.why import Injection
from afterword.settings import file as settings_file
from afterword.store import attempts, fold, items, memories
from afterword.times import parse_span, to_ms

_SWITCHES = ("capture", "inject")


@dataclass(frozen=True, slots=True)
class Restored:
    checkpoints: list[Checkpoint]  # the written one first
    pinned: list[Memory]


class Moments(Base):
    def respond(self, moment: Moment) -> Response:
        """Do what a hook does at a moment of a conversation, and return what the model and the person are to be told."""
        from afterword.session.respond import respond

        if not isinstance(moment, Moment) or moment.kind not in get_args(Kind) or not moment.folder:
            raise BadInput(f"A moment needs a folder, and one of the kinds {', '.join(get_args(Kind))}.")
        return respond(self._home, moment, [])

    def checkpoint(
        self,
        task: str,
        *,
        project: Folder = None,
        next: Sequence[str] = (),
        decisions: Sequence[str] = (),
        files: Sequence[str] = (),
        errors: Sequence[str] = (),
        questions: Sequence[str] = (),
        notes: str = "",
        conversation: str | None = None,
    ) -> Checkpoint:
        """Write down where the work stands. Inside an agent's session it is that conversation's, else the project's."""
        home, place = self._home, self._project(project, writing=True)
        if len(task) + len(notes) > validation.LONGEST_TEXT:
            raise BadInput(f"The task and notes have over {validation.LONGEST_TEXT:,} characters. Shorten them.")
        written = Checkpoint(
            task=validation.tidy(task),
            next=validation.labels(next, "next step"),
            decisions=validation.labels(decisions, "decision"),
            files=validation.labels(files, "file"),
            errors=validation.labels(errors, "error"),
            questions=validation.labels(questions, "question"),
            notes=validation.tidy(notes),
            conversation=self._conversation(conversation),
        )
        validation.refuse_secrets(home, encode(written)[1])
        with home.change() as change:
            return replace(written, id=items.keep(change, place.key, written), time=home.now())

    def restore(self, *, project: Folder = None, conversation: str | None = None) -> Restored:
        """The checkpoint and the pinned memories, as an agent gets them after a compaction."""
        home, key, own = self._home, self._project(project).key, self._conversation(conversation)
        found = checkpoints.of_conversation(home, key, own) if own else []
        if not found and not conversation:
            found = checkpoints.of_project(home, key, self._folder(project))
        return Restored(found, memories.pinned(home.db, key))

    def _conversation(self, given: str | None) -> str | None:
        return validation.tidy(given) if given else self._home.conversation()

    def commitments(
        self, *, project: Folder = None, within: str | timedelta | None = None, all_projects: bool = False
    ) -> list[Commitment]:
        """Open commitments, overdue ones first. `within`, such as `168h`, keeps those due by then."""
        horizon = parse_span(within, "--within") if isinstance(within, str) else within
        found = commitments.open_ones(self._home, None if all_projects else self._project(project).key, horizon)
        return [commitments.describe(memory, self._home.now()) for memory in found]

    def fulfil(self, id: str) -> str:
        """Mark a commitment as kept, and return its whole id. Its history stays."""
        with self._home.change() as change:
            memory = lookup.active_memory(self._home.db, id)
            if memory.kind != "commitment":
                raise BadInput(
                    f"The memory {id} is a {memory.kind}, not a commitment. `afterword commitments` lists those."
                )
            change.add(memory, fold.FULFILLED)
        return memory.id

    def warnings(self, *, project: Folder = None, limit: int = 5) -> list[Trouble]:
        """Commands and approaches whose last two tries or more all failed, most recent first."""
        return failures.troubles(self._home, self._project(project).key, check_limit(limit))

    def tried(self, approach: str, *, worked: bool, error: str = "", project: Folder = None) -> None:
        """Count a success or failure of an approach. Commands are counted by themselves."""
        home, [what] = self._home, validation.labels([approach], "approach") or [""]
        if not what:
            raise BadInput("The approach is empty. Say what was tried.")
        validation.refuse_secrets(home, {"approach": what, "error": error})
        attempt = attempts.Attempt(what, not worked, validation.tidy(error)[:1000], to_ms(home.now()))
        key = self._project(project, writing=True).key
        with home.db.write():
            attempts.add(home.db, key, attempt, is_approach=True)

    def why(
        self,
        *,
        project: Folder = None,
        conversation: str | None = None,
        all_projects: bool = False,
        limit: int | None = 40,
        offset: int = 0,
    ) -> list[Injection]:
        """What was injected and what nearly was, newest first."""
        key = None if all_projects or conversation else self._project(project).key
        return why.recent(
            self._home, key, conversation and validation.tidy(conversation), check_limit(limit, offset), offset
        )

    def withhold(self, id: str, *, undo: bool = False) -> None:
        """Stop handing a memory or a conversation to agents unasked, on this machine. Searches still find it."""
        why.withhold(self._home, lookup.memory_or_conversation(self._home.db, id), undo=undo)

    def switch(self, what: str, *, on: bool, project: Folder = None, path: str | None = None) -> None:
        """Turn `capture` or `inject` on or off: everywhere, or only for a project or a path pattern."""
        home = self._home
        if what not in _SWITCHES:
            raise BadInput(f"There is no switch {what!r}. Use capture or inject.")
        if path is not None and not path.strip().startswith(("/", "~", "*")):
            raise BadInput(f"The path pattern {path!r} must start with /, ~ or *, as in ~/clients/*.")
        places = [*([self._project(project, writing=True).key] if project else []), *([path.strip()] if path else [])]
        home.reload_settings()
        if places:
            others = [place for place in getattr(home.settings, what).exclude if place not in places]
            settings_file.change(home.config_path, f"{what}.exclude", others if on else others + places)
        else:
            settings_file.change(home.config_path, f"{what}.enabled", on)
        home.reload_settings()
