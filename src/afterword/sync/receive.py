"""Taking in what a target has and this store lacks. Each batch is verified, then applied in one transaction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from afterword.home import Home
from afterword.store import ledger, memories, origins, projection, replica, sync
from afterword.store.ledger import PRIVATE, SHARED, Event, Head
from afterword.store.origins import Origin
from afterword.store.sync import Target
from afterword.sync import erasures
from afterword.sync.targets import project_of
from afterword.sync.transport import BATCH, SetAside, StreamOffer, Transport, flaw
from afterword.times import to_ms

# Our clock never falls behind one that we have seen, so a clock without a bound could leave us no next tick.
_FURTHEST_AHEAD = 100 * 365 * 86_400_000
_FORK = "it forks: the target and this store have different events at one position"


@dataclass
class Arrivals:
    events: int = 0
    subjects: set[str] = field(default_factory=set)
    new: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Receiver:
    home: Home
    target: Target
    transport: Transport
    arrivals: Arrivals

    def receive(self, offer: StreamOffer, project: str) -> None:
        """Raises `SetAside` at the first event that cannot be taken, and keeps those before it."""
        db, stream = self.home.db, offer.stream
        if stream.visibility not in ((PRIVATE, SHARED) if self.target.personal else (SHARED,)):
            raise SetAside("this target does not carry streams of its kind")
        head = ledger.head(db, stream)
        if head.position and project_of(db, stream) != project:
            raise SetAside("it belongs to another project")
        if self._forks(offer, head):
            head = self._step_aside(offer)
        if self.target.personal:
            self._vouch(offer, min(head.position, offer.position))
        while head.position < offer.position:
            events, problem = self._verified(offer, head)
            if events:
                self._add(offer, project, head, events)
                head = Head(events[-1].position, events[-1].hash, events[-1].id)
            if problem or not events:
                raise SetAside(problem or f"it is cut off after {head.position} of {offer.position} events")

    def _forks(self, offer: StreamOffer, head: Head) -> bool:
        if offer.position <= head.position:
            return sync.hash_at(self.home.db, offer.stream, offer.position) != offer.hash
        following = self.transport.read(offer, head.position)[:1] if head.position else []
        return any(e.position == head.position + 1 and e.previous != head.hash and not flaw(e) for e in following)

    def _step_aside(self, offer: StreamOffer) -> Head:
        """A copy of this store, such as a restored disk image, has written under our name. What we wrote since the two
        parted goes on as a new replica, unless it has left already."""
        db, stream = self.home.db, offer.stream
        if stream.replica not in replica.own(db):
            raise SetAside(_FORK)
        keep = sync.published(db, stream)
        for event in self._from(offer, keep):
            if event.hash != sync.hash_at(db, stream, keep + 1):
                break
            keep += 1
        with db.write(durable=True):
            if keep < ledger.head(db, stream).position or stream.replica == replica.current(db):
                sync.branch_off(db, stream, keep)
        head = ledger.head(db, stream)
        if self._forks(offer, head):
            raise SetAside(_FORK)
        return head

    def _from(self, offer: StreamOffer, after: int) -> Iterator[Event]:
        while after < offer.position and (events := self.transport.read(offer, after)):
            yield from events
            after = events[-1].position

    def _verified(self, offer: StreamOffer, head: Head) -> tuple[list[Event], str | None]:
        db = self.home.db
        events = self.transport.read(offer, head.position)
        blank = {event.subject for event in events if event.payload is None}
        unexplained = blank and blank - self.transport.erased(blank) - ledger.erased_subjects(db)
        seen = sync.known_events(db, [event.id for event in events])
        latest = (to_ms(self.home.now()) + _FURTHEST_AHEAD) << 12
        previous = head.hash
        for at, event in enumerate(events):
            problem = flaw(event)
            if (event.stream, event.position, event.previous) != (offer.stream, head.position + at + 1, previous):
                problem = problem or "it is missing, or does not follow from the event before it"
            elif event.payload is None and event.subject in unexplained:
                problem = problem or "its content is gone, and no erasure has arrived for it"
            elif event.id in seen or event.clock > latest:
                problem = problem or ("its id is in use" if event.id in seen else "its clock is impossible")
            if problem:
                return events[:at], f"event {head.position + at + 1} cannot be trusted: {problem}"
            seen.add(event.id)
            previous = event.hash
        return events, None

    def _add(self, offer: StreamOffer, project: str, head: Head, events: list[Event]) -> None:
        db, stream, personal = self.home.db, offer.stream, self.target.personal
        with db.write(durable=True):
            if ledger.head(db, stream) != head:
                raise SetAside("it was written to during this sync; sync again")
            if stream.replica == replica.current(db):
                replica.start_anew(db)
            # Anyone who can write to a team's target can claim any name, ours included.
            origin = origins.of(db, stream) or Origin(project, offer.author, head.position)
            origins.keep(db, stream, origin._replace(vouched=events[-1].position) if personal else origin)
            for event in events:
                ledger.insert(db, event)
            self._apply(events)
            sync.await_erasures(db, {event.subject for event in events if event.payload is None})
            sync.set_mark(db, self.target.number, stream, events[-1].position)
        self.arrivals.events += len(events)

    def _vouch(self, offer: StreamOffer, through: int) -> None:
        """Events that came first through a team's target turn out to be from another of the user's machines."""
        db = self.home.db
        while (origin := origins.of(db, offer.stream)) and origin.vouched < through:
            reached = min(through, origin.vouched + BATCH)
            with db.write(durable=True):
                origins.keep(db, offer.stream, origin._replace(vouched=reached))
                self._apply(sync.events_between(db, offer.stream, origin.vouched, reached))

    def _apply(self, events: list[Event]) -> None:
        db, arrivals = self.home.db, self.arrivals
        subjects = list(dict.fromkeys(event.subject for event in events))
        before = memories.get_many(db, subjects)
        for subject in subjects:
            projection.refresh(db, subject)
        erasures.notice(db, events, before, own=self.target.personal)
        after = memories.get_many(db, subjects)
        arrivals.subjects.update(after)
        arrivals.new.update(key for key, memory in after.items() if key not in before and memory.text)
        arrivals.changed.update(key for key, memory in before.items() if after.get(key) != memory)
