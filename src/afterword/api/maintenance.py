"""The library: checking, backing up and configuring the store."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.health import doctor, status
from afterword.health.status import KnownProject, Status
from afterword.home import home_path
from afterword.ingest import filing
from afterword.ingest.filing import Misfiled
from afterword.projects import Folder
from afterword.records import Check
from afterword.settings import file as settings_file
from afterword.store import digests, graph, jobs, projection, projects, scrub, verification
from afterword.store.verification import Verified


class Maintenance(Base):
    def status(self, *, project: Folder = None) -> Status:
        """What is stored, what is waiting, and what the models and the worker are doing."""
        return status.status(self._home, self._project(project))

    def doctor(self) -> list[Check]:
        """Check the store and the models, and really run each host's hook and server."""
        return doctor.examine(self._home)

    @staticmethod
    def repair(home: str | os.PathLike[str] | None = None) -> str:
        """Recreate derived data, or salvage a damaged file and keep the original. It needs no open store."""
        from afterword.health.repair import repair

        return repair(home_path(home))

    def verify(self, *, expect: str | None = None, accept: bool = False) -> Verified:
        """Check the ledger, against an earlier `head` if one is given. `accept` first takes it as it stands."""
        if accept:
            if self._home.agent:
                raise BadInput("Only a person may accept a changed ledger. Run this from your own terminal.")
            verification.accept(self._home.db)
        return verification.verify(self._home.db, expect)

    def rebuild(self) -> None:
        """Recreate all derived data from the ledger and the archive."""
        from afterword.ingest.digests import refresh

        db = self._home.db
        with db.write(durable=True):
            projection.rebuild(db)
            graph.clear(db)
            digests.clear(db)
            jobs.request(db, "embed", self._home.now())
        refresh(self._home)
        scrub.leave_no_trace(db)

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Write a consistent copy of the store, even while it is in use."""
        if Path(path).resolve() == self._home.db.path.resolve():
            raise BadInput("That is the store itself. Back up to another file.")
        self._home.db.copy_to(Path(path))

    def config(self) -> dict[str, Any]:
        """Every setting, by its dotted key."""
        self._home.reload_settings()
        return {key: value for key, value, _ in settings_file.described(self._home.settings)}

    def set_config(self, key: str, value: object) -> None:
        """Change one setting. Text is read as the setting's type."""
        settings_file.change(self._home.config_path, key, value)
        self._home.reload_settings()

    def projects(self) -> list[KnownProject]:
        """Every project that has memories or conversations."""
        return status.known_projects(self._home)

    def mend_projects(self, *, dry_run: bool = False) -> list[Misfiled]:
        """File each conversation under the project that its work was done in, and say which ones that moves."""
        from afterword.ingest.digests import refresh

        found = filing.misfiled(self._home, mend=not dry_run)
        if found and not dry_run:
            refresh(self._home)
        return found

    def merge_projects(self, source: Folder, target: Folder) -> None:
        """Make one project part of another, with its memories and conversations."""
        moved, kept = self._project(source, writing=True), self._project(target, writing=True)
        if moved.key == kept.key:
            raise BadInput(f"Both are the project {kept.key} already.")
        with self._home.db.write(durable=True):
            projects.merge(self._home.db, moved.key, kept.key)
