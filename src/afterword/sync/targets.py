"""Saved targets: setting one up, what may go to it, and how it stands."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime

from afterword.errors import BadInput
from afterword.home import Home
from afterword.store import ledger, origins, projects, replica, sync
from afterword.store.database import Database
from afterword.store.ledger import PRIVATE, SHARED, Stream
from afterword.store.sync import Target
from afterword.sync.addresses import is_server
from afterword.system import file_lock


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncTarget:
    address: str
    personal: bool
    projects: list[str]  # "" stands for global memories
    last_success: datetime | None
    waiting: int  # events that it has yet to be sent
    error: str | None  # why the last attempt failed
    set_aside: list[str]


def one_at_a_time(home: Home) -> AbstractContextManager[object]:
    """Hold it from reading the saved targets until the last of them is synced or changed."""
    return file_lock(home.path / "sync.lock")


def with_progress(home: Home) -> list[SyncTarget]:
    """From the store alone: no target is contacted."""
    db, found = home.db, []
    for target in sync.targets(db):
        marks = sync.marks(db, target.number)
        waiting = sum(max(0, end - marks.get(stream, 0)) for stream, (_, end) in outgoing(db, target).items())
        found.append(
            SyncTarget(
                address=target.address,
                personal=target.personal,
                projects=list(target.projects),
                last_success=target.last_success,
                waiting=waiting,
                error=target.error,
                set_aside=target.set_aside,
            )
        )
    return found


def set_up(db: Database, address: str, wanted: dict[str, str | None], *, personal: bool) -> Target:
    """The target at an address, with these projects added. It is saved by its first sync that reaches it."""
    saved = [target for target in sync.targets(db) if target.address == address]
    # A server can be both kinds at once. A folder stays the kind that it was set up as.
    fitting = [target for target in saved if target.personal == personal or not is_server(address)]
    if personal and fitting and not fitting[0].personal:
        raise BadInput(f"{address} is a team sync folder. Private memories need a folder of their own.")
    target = fitting[0] if fitting else Target(address, personal, {})
    wanted = wanted | ({"": None} if target.personal else {})
    named = {project: name or target.projects.get(project) for project, name in wanted.items()}
    return replace(target, projects=target.projects | named)


def remove(db: Database, address: str, project: str) -> None:
    """Stop syncing a project with a target, and forget the target if that was its last."""
    found = [target for target in sync.targets(db) if target.address == address and project in target.projects]
    if not found:
        raise BadInput(f"This project does not sync with {address}. `afterword sync --list` shows the targets.")
    with db.write():
        for target in found:
            left = {other: name for other, name in target.projects.items() if other != project}
            if any(left):
                sync.save_target(db, replace(target, projects=left))
            else:
                sync.remove_target(db, target.number)


def shelves(db: Database, target: Target, project: str) -> list[str]:
    """The project's names at the target: the one that we write under, then the others that it has had."""
    return list(dict.fromkeys([target.projects[project] or project, *projects.aliases(db, project)]))


def project_of(db: Database, stream: Stream) -> str:
    origin = origins.of(db, stream)
    return origin.project if origin else projects.canonical(db, stream.project)


def outgoing(db: Database, target: Target) -> dict[Stream, tuple[str, int]]:
    """The streams that may go to a target, each with its project and the last position that may go."""
    found, own = {}, replica.own(db)
    for stream, head in ledger.heads(db).items():
        if stream.visibility not in ((PRIVATE, SHARED) if target.personal else (SHARED,)):
            continue
        origin, end = origins.of(db, stream), head.position
        if origin and target.personal:
            # The other machines take all that is there as the user's own.
            end = origin.vouched
        elif is_server(target.address) and not target.personal and stream.replica not in own:
            # A server lets only the role that began a stream add to it, so passing one on would lock its writer out.
            continue
        if end and (project := project_of(db, stream)) in target.projects:
            found[stream] = (project, end)
    return found
