"""The library: sharing and sync."""

from __future__ import annotations

import os

from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.projects import Folder
from afterword.projects.remotes import normalise_remote
from afterword.records import Hit, Memory
from afterword.store import projects, sync
from afterword.sync import addresses, share, targets
from afterword.sync.results import Synced
from afterword.sync.targets import SyncTarget
from afterword.text.clean import clean

_MOST_TEAM_HITS = 100


class Sharing(Base):
    def share(self, id: str) -> Memory:
        """Let sync carry a memory to the team. Its earlier versions and the quote of its source stay private."""
        return share.share(self._home, id)

    def accept(self, id: str) -> Memory:
        """Trust a teammate's memory as your own, with its pin if it has one."""
        return share.accept(self._home, id)

    def sync(
        self,
        target: str | os.PathLike[str] | None = None,
        *,
        project: Folder = None,
        personal: bool = False,
        everywhere: bool = False,
        all_projects: bool = False,
        name: str | None = None,
        dry_run: bool = False,
    ) -> Synced:
        """Exchange events with a folder or a PostgreSQL URL, which is saved for the project, or with every saved target.

        A `personal` target also carries private memories. `everywhere` adds global memories to a team's target. `name`
        is what the project is called there, for one that has no git remote.
        """
        from afterword.sync import rounds

        home, run = self._home, rounds.dry_run if dry_run else rounds.run
        if target is None:
            if personal or everywhere or all_projects or name is not None:
                raise BadInput("Those options set a target up. Name the folder or the URL too.")
            if not sync.targets(home.db):
                raise BadInput("No target is saved. Run `afterword sync FOLDER` or `afterword sync postgresql://…`.")
            with targets.one_at_a_time(home):
                return run(home, sync.targets(home.db), {})
        address = addresses.parse(target)
        if name is not None and not (name := normalise_remote(name) or clean(name).strip()):
            raise BadInput("The name is empty. Give what the project is called at the target.")
        others = {*projects.roots(home.db), *projects.with_memories(home.db)} if all_projects else set()
        wanted: dict[str, str | None] = dict.fromkeys(sorted(others | ({""} if everywhere else set())))
        wanted[self._project(project, writing=not dry_run).key] = name
        with targets.one_at_a_time(home):
            result = run(home, [targets.set_up(home.db, address.text, wanted, personal=personal)], address.secrets)
        if address.secrets:
            result.notes.append("The password was not saved. Put it in ~/.pgpass, so that sync can run by itself.")
        return result

    def sync_targets(self) -> list[SyncTarget]:
        """Each saved target, with its last success and what is waiting."""
        return targets.with_progress(self._home)

    def stop_syncing(self, target: str | os.PathLike[str], *, project: Folder = None) -> None:
        """Take a project off a target. What was exchanged stays on both sides."""
        with targets.one_at_a_time(self._home):
            targets.remove(self._home.db, addresses.parse(target).text, self._project(project).key)

    @uses_models
    def recall_team(self, query: str, *, limit: int = 5) -> list[Hit]:
        """Search the shared memories of every project on the saved PostgreSQL targets, without copying them."""
        from afterword.sync.team_search import search

        if not isinstance(query, str) or not query.strip():
            raise BadInput("The query is empty. Say what you are looking for.")
        if not isinstance(limit, int) or not 1 <= limit <= _MOST_TEAM_HITS:
            raise BadInput(f"The limit must be a whole number from 1 to {_MOST_TEAM_HITS}, not {limit!r}.")
        return search(self._home, query, limit)
