"""Syncing with targets, for a person or for the worker."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from afterword import problems
from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.store import items, jobs, ledger, memories, replica, sync
from afterword.store.ledger import SHARED, Event
from afterword.store.sync import Target
from afterword.sync.addresses import is_server
from afterword.sync.exchange import SyncExchange
from afterword.sync.folder import SharedFolder
from afterword.sync.receive import Arrivals
from afterword.sync.results import Leaving, Synced
from afterword.sync.targets import one_at_a_time
from afterword.sync.transport import Transport


def sync_saved(home: Home) -> None:
    """For the worker. A failure is kept with its target, where `status` shows it, and holds up no other."""
    if home.settings.sync.automatic:
        with one_at_a_time(home), contextlib.suppress(AfterwordError):
            run(home, sync.targets(home.db), {})


def run(home: Home, chosen: Sequence[Target], secrets: Mapping[str, str]) -> Synced:
    """Every target is tried before the first failure is raised."""
    db, result, arrivals, failures = home.db, Synced(), Arrivals(), []
    for target in chosen:
        try:
            _sync_one(home, target, secrets, arrivals, result)
        except AfterwordError as error:
            failures.append(error)
    if arrivals.events:
        with db.write():
            jobs.request(db, "embed", home.now())
    if failures:
        raise failures[0] if len(failures) == 1 else AfterwordError(" ".join(map(str, failures)))
    result.received, result.new = arrivals.events, len(arrivals.new)
    result.merged = len(arrivals.changed - arrivals.new)
    result.unchanged = len(arrivals.subjects - arrivals.new - arrivals.changed)
    result.conflicted = len(memories.conflicts(db, list(arrivals.subjects))) if arrivals.subjects else 0
    return result


def _sync_one(home: Home, target: Target, secrets: Mapping[str, str], arrivals: Arrivals, result: Synced) -> None:
    db, is_new = home.db, not target.number
    try:
        if db.meta("ledger_mismatch"):
            raise ledger.mismatch()
        with _opened(home, target, secrets, dry_run=False) as transport:
            with db.write():
                # Before anything arrives, which would hide that the store has been rolled back.
                replica.current(db)
                target = replace(target, number=sync.save_target(db, target))
            exchange = SyncExchange(home, target, transport, arrivals)
            exchange.run()
            if is_new:
                result.notes += _first_notes(home, exchange)
    except AfterwordError as error:
        with db.write():
            sync.note_failure(db, target.number, problems.describe(error))
        raise
    with db.write():
        sync.note_success(db, target.number, home.now(), exchange.problems)
    result.sent += exchange.sent
    result.set_aside += exchange.problems
    result.notes += exchange.notes


def dry_run(home: Home, chosen: Sequence[Target], secrets: Mapping[str, str]) -> Synced:
    leaving = []
    for target in chosen:
        with _opened(home, target, secrets, dry_run=True) as transport:
            leaving += [_leaving(home, target, event) for event in SyncExchange(home, target, transport).would_leave()]
    return Synced(sent=len(leaving), leaving=leaving)


def _leaving(home: Home, target: Target, event: Event) -> Leaving:
    memory, item = memories.get(home.db, event.subject), items.get(home.db, event.subject)
    return Leaving(target.address, event.subject, event.type, memory.text if memory else item.family if item else "")


@contextlib.contextmanager
def _opened(home: Home, target: Target, secrets: Mapping[str, str], *, dry_run: bool) -> Iterator[Transport]:
    if is_server(target.address):
        from afterword.sync import server
        from afterword.sync.connect import connected

        with connected(target.address, secrets) as connection:
            yield server.Server(home, connection, target, migrate=not dry_run)
        return
    try:
        yield SharedFolder(home.db, target)
    except OSError as error:
        raise AfterwordError(f"Cannot use {target.address}: {error.strerror}. Check the folder.") from error


def _first_notes(home: Home, exchange: SyncExchange) -> Iterator[str]:
    """Why less may have moved than the user expects."""
    target = exchange.target
    if not any(offers for project, offers in exchange.offers.items() if project) and (
        others := exchange.transport.other_shelves()
    ):
        yield f"The target holds other projects: {', '.join(others)}. If this is one of them, sync with --as NAME."
    if "" not in target.projects and any(stream[1:] == (SHARED, "") for stream in ledger.heads(home.db)):
        yield "Global memories stay here. Add --global to exchange the shared ones with this target."
