"""The library: saving, reading, correcting and removing memories."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from afterword import lookup
from afterword.api.base import Base, check_limit, uses_models
from afterword.erase import erasure, selection
from afterword.erase.plan import Removed
from afterword.errors import BadInput
from afterword.ingest.details import ConversationDetails
from afterword.ingest.details import details as conversation_details
from afterword.memory import conflicts, history, staleness, validation
from afterword.memory.conflicts import Conflict
from afterword.memory.details import MemoryDetails, TurnDetails, details
from afterword.projects import Folder
from afterword.records import Conversation, LogEntry, Memory, Saved, Source, Turn, new_id
from afterword.session import reminders
from afterword.store import fold, memories
from afterword.text.clean import has_unclosed_private
from afterword.times import parse_deadline, parse_past, to_ms


class Memories(Base):
    @uses_models
    def remember(
        self,
        text: str,
        *,
        project: Folder = None,
        kind: str = "fact",
        cues: Sequence[str] = (),
        tags: Sequence[str] = (),
        files: Sequence[str] = (),
        source: str | None = None,
        locator: str | None = None,
        authority: float = 0.5,
        verified: bool = False,
        confidence: float | None = None,
        salience: float = 0.5,
        claim: tuple[str, str] | None = None,
        supersedes: str | None = None,
        key: str | None = None,
        deadline: str | int | datetime | None = None,
        pin: bool = False,
        everywhere: bool = False,
        share: bool = False,
        sensitive: bool = False,
        not_secret: bool = False,
    ) -> Saved:
        """Save a memory. `cues` are phrases for when it matters; `everywhere` makes it global.

        Saving under a `key` that the project has replaces that memory. `files` are absolute or from the project's root.
        `not_secret` is a person's word that what looks like a secret in it is none.
        """
        from afterword.memory.save import save

        home = self._home
        if not isinstance(text, str) or (claim is not None and (isinstance(claim, str) or len(claim) != 2)):
            raise BadInput("The text must be a string, and a claim a pair of key and value.")
        if has_unclosed_private(text):
            raise BadInput(
                "The text opens <private> and never closes it, so all after that would be dropped. "
                "Close it with </private>, or put backticks round the tag to keep it as text."
            )
        if share and sensitive:
            raise BadInput("A sensitive memory cannot be shared. Choose one of the two.")
        now, place = home.now(), self._project(project, writing=True)
        old = lookup.active_memory(home.db, supersedes) if supersedes is not None else None
        memory = Memory(
            id=new_id(),
            kind=kind,
            text=text,
            created=now,
            source=Source(
                name=("agent" if home.agent else "user") if source is None else source,
                time=now,
                locator=locator,
                authority=authority,
                verified=verified,
            ),
            project=None if everywhere else old.project if old else place.key,
            cues=validation.labels(cues, "cue"),
            tags=validation.labels(tags, "tag"),
            files=tuple(
                map(
                    place.relative,
                    validation.labels([*map(str, files)] if not isinstance(files, str) else files, "file"),
                )
            ),
            salience=salience,
            confidence=(0.8 if key else 0.5) if confidence is None else confidence,
            privacy="shared" if share else "sensitive" if sensitive else old.privacy if old else "private",
            pinned=pin or bool(old and old.pinned),
            key=key,
            deadline=None if deadline is None else parse_deadline(deadline, now),
            claim=validation.claim_of(*claim) if claim else None,
            supersedes=(old.id,) if old else (),
        )
        saved = save(home, validation.vouched_for(home, memory) if not_secret else memory, place=place)
        if saved.outcome == "created" and not memory.source.by_model:
            reminders.wished_for(home, memory)
        return saved

    def memories(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        history: bool = False,
        kind: str | None = None,
        tag: str | None = None,
        host: str | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
        learned: bool = False,
        episodes: bool = True,
    ) -> list[Memory]:
        """The project's and the global memories, newest first. `history` adds superseded, fulfilled and forgotten ones.

        `learned` keeps only those that were learned automatically. `episodes=False` leaves out the summaries of past work.
        """
        place, now = self._project(project), self._home.now()
        start, end = parse_past(since, now, "--since"), parse_past(until, now, "--until", end_of_day=True)
        scope = memories.Scope(
            project=None if all_projects else place.key,
            history=history,
            kinds=(validation.check_kind(kind),) if kind else (),
            without_kinds=() if episodes else ("episode",),
            learned=learned,
            tag=tag and validation.tidy(tag),
            host=host and validation.tidy(host).lower(),
            since=to_ms(start) if start else None,
            until=to_ms(end) if end else None,
        )
        found = memories.listed(self._home.db, scope, check_limit(limit, offset), offset)
        return staleness.refresh(self._home, place, found)

    def show(
        self, id: str, *, project: Folder = None, neighbours: int = 2
    ) -> MemoryDetails | TurnDetails | ConversationDetails:
        """A memory with its versions, links and source turn, a whole turn with its neighbours, or a conversation's digest."""
        found = lookup.anything(self._home.db, id)
        if isinstance(found, Conversation):
            return conversation_details(self._home.db, found)
        if isinstance(found, Memory) and found.file_hashes:
            [found] = staleness.refresh(self._home, self._project(project), [found])
        return details(self._home, found, max(0, min(neighbours, 1000)))

    def forget(
        self,
        id: str,
        *,
        erase: bool = False,
        dry_run: bool = False,
        also: Sequence[str] = (),
        expect: str | None = None,
    ) -> Removed:
        """Hide a memory, which `undo` reverses. With `erase`, destroy a memory, turn or tool call and its copies.

        `dry_run` gives the plan. `also` adds look-alikes from it, and `expect` refuses if its `plan` no longer holds.
        """
        home = self._home
        named = [id, *validation.labels(also, "id")]
        if erase:
            return erasure.erase(home, partial(selection.choose_named, given=named), dry_run=dry_run, expect=expect)
        if also:
            raise BadInput("--also adds to an erasure. Add --erase, or forget each memory by itself.")
        found = lookup.memory_or_turn(home.db, id)
        if isinstance(found, Turn):
            raise BadInput(f"{id} is a turn of a conversation, which can only be erased. Add --erase.")
        if found.status in ("forgotten", "erased"):
            return Removed([], 0)
        if not dry_run:
            with home.change() as change:
                change.add(found, fold.FORGOTTEN)
        return Removed([found.id], 0)

    def conflicts(self, *, project: Folder = None, all_projects: bool = False) -> list[Conflict]:
        """Active memories that disagree."""
        return conflicts.open_conflicts(self._home, None if all_projects else self._project(project).key)

    def resolve(
        self, id: str, *, keep_both: bool = False, by: str | None = None, writer: str | None = None
    ) -> list[str]:
        """Let a memory supersede those that it conflicts with, and return their ids. `keep_both` only ends the conflict.

        With `by` (`latest` or `longest`) or `writer`, the id only names the conflict, and that side wins.
        """
        named = lookup.active_memory(self._home.db, id)
        winner = conflicts.choose(self._home, named, by, writer) if by or writer else named
        return conflicts.resolve(self._home, winner, keep_both=keep_both)

    def log(
        self, *, project: Folder = None, memory: str | None = None, limit: int | None = 50, offset: int = 0
    ) -> list[LogEntry]:
        """Events, newest first: of every project unless one, or one memory, is named."""
        subject = lookup.memory(self._home.db, memory).id if memory else None
        key = self._project(project).key if project else None
        return history.log(self._home, key, subject, check_limit(limit, offset), offset)

    def undo(self, id: str) -> list[str]:
        """Reverse an event and the others of its operation, or a whole automatic run. Returns the events reversed."""
        return history.undo(self._home, id)
