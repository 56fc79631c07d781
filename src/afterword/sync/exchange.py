"""One sync with one target: receive, finish the erasures that arrived, then send."""

from __future__ import annotations

import functools
import getpass
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.store import ledger, origins, replica, sync
from afterword.store.ledger import Event, Stream
from afterword.store.sync import Target
from afterword.sync import erasures, targets
from afterword.sync.receive import Arrivals, Receiver
from afterword.sync.transport import (
    BATCH,
    LONGEST_PAYLOAD,
    NotOurs,
    SetAside,
    StreamOffer,
    Transport,
    flaw,
    printable,
    stream_name,
)


@dataclass
class SyncExchange:
    home: Home
    target: Target
    transport: Transport
    arrivals: Arrivals = field(default_factory=Arrivals)
    sent: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @functools.cached_property
    def offers(self) -> dict[str, list[StreamOffer]]:
        """By project, as they stood when this sync began."""
        db, target = self.home.db, self.target
        return {project: self.transport.offers(targets.shelves(db, target, project)) for project in target.projects}

    def run(self) -> None:
        receiver = Receiver(self.home, self.target, self.transport, self.arrivals)
        for project, offers in self.offers.items():
            for offer in offers:
                try:
                    receiver.receive(offer, project)
                except SetAside as why:
                    self._set_aside(offer.stream, offer.author, why)
        self.notes += erasures.finish(self.home)
        self._pass_erasures_on()
        if not self._send():
            self._send()
        self.transport.finish(self.target.number)
        self.problems = list(dict.fromkeys([*self.problems, *self.transport.problems]))

    def would_leave(self) -> Iterator[Event]:
        for stream, (_, start, end) in self._plan().items():
            yield from sync.events_between(self.home.db, stream, start, end)

    def _set_aside(self, stream: Stream, author: str, why: SetAside) -> None:
        self.problems.append(f"{stream_name(stream, author)} is set aside: {why}.")

    def _plan(self) -> dict[Stream, tuple[str, int, int]]:
        """For each stream that may go and does not fork: its shelf, what the target has, and what it should have."""
        db, plan = self.home.db, {}
        held = {(offer.shelf, offer.stream): offer for offers in self.offers.values() for offer in offers}
        for stream, (project, end) in targets.outgoing(db, self.target).items():
            shelf = self.target.projects[project] or project
            offer = held.get((shelf, stream))
            if offer is None or offer.hash == sync.hash_at(db, stream, offer.position):
                plan[stream] = (shelf, offer.position if offer else 0, end)
        return plan

    def _pass_erasures_on(self) -> None:
        reach = {offer.stream: offer.position for offers in self.offers.values() for offer in offers}
        reach |= {stream: max(start, end) for stream, (_, start, end) in self._plan().items()}
        erasures.pass_on(self.home, lambda stream, at: at <= reach.get(stream, 0), personal=self.target.personal)

    def _send(self) -> bool:
        """False if events had to move to a new replica, whose stream is yet to be sent."""
        marks = sync.marks(self.home.db, self.target.number)
        for stream, (shelf, start, end) in self._plan().items():
            if marks.get(stream, 0) > start:
                name = stream_name(stream, self._author_of(stream))
                self.notes.append(
                    f"{name} is damaged or cut off at the target after event {start}, so it is sent again."
                )
            if marks.get(stream, 0) != start:
                self._mark(stream, start)
            try:
                for batch in self._batches(stream, start, end):
                    self.transport.write(shelf, self._author_of(stream), batch)
                    self._mark(stream, batch[-1].position)
                    self.sent += len(batch)
            except SetAside as why:
                if isinstance(why, NotOurs) and self._go_on_as_another(stream):
                    return False
                self._set_aside(stream, "", why)
        return True

    def _go_on_as_another(self, stream: Stream) -> bool:
        """The user's role has changed. What an earlier replica left unsent may be another copy's to send."""
        db = self.home.db
        with db.write(durable=True):
            if stream.replica != replica.current(db):
                return False
            for other in [other for other in ledger.heads(db) if other.replica == stream.replica]:
                if other in targets.outgoing(db, self.target):
                    sync.branch_off(db, other, sync.published(db, other))
        del self.offers
        return True

    def _batches(self, stream: Stream, start: int, end: int) -> Iterator[list[Event]]:
        db = self.home.db
        while start < end:
            batch: list[Event] = []
            size, previous = 0, sync.hash_at(db, stream, start)
            for event in sync.events_between(db, stream, start, min(end, start + BATCH)):
                if flaw(event) or event.previous != previous or size > LONGEST_PAYLOAD:
                    break
                batch.append(event)
                size, previous = size + len(event.payload or ""), event.hash
            if not batch:
                raise SetAside(
                    f"event {start + 1} is damaged in this store, or too large to send; run `afterword verify`"
                )
            yield batch
            start = batch[-1].position

    def _mark(self, stream: Stream, position: int) -> None:
        with self.home.db.write():
            sync.set_mark(self.home.db, self.target.number, stream, position)

    def _author_of(self, stream: Stream) -> str:
        origin = origins.of(self.home.db, stream)
        return origin.author if origin else self._own_name

    @functools.cached_property
    def _own_name(self) -> str:
        roots = (projects.by_key(self.home.db, project).root for project in self.target.projects)
        return printable(self.home.settings.sync.author or _git_name(next(filter(None, roots), None)) or _login(), 60)


def _git_name(root: Path | None) -> str:
    try:
        asked = subprocess.run(["git", "config", "user.name"], cwd=root, capture_output=True, timeout=5, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return asked.stdout.decode(errors="replace").strip()


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "a teammate"
