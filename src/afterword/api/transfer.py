"""The library: exporting and importing."""

from __future__ import annotations

import os
from pathlib import Path

from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.projects import Folder
from afterword.transfer import native
from afterword.transfer.native import Imported


class Transfer(Base):
    def export(self, path: str | os.PathLike[str], *, project: Folder = None) -> int:
        """Write memories with their history, of every project unless one is named. Returns how many."""
        if Path(path).resolve() == self._home.db.path.resolve():
            raise BadInput("That is the store itself. Export to another file.")
        return native.export(self._home, Path(path), self._project(project).key if project else None)

    def import_from(self, path: str | os.PathLike[str], *, project: Folder = None) -> Imported:
        """Read an export. Importing twice adds nothing."""
        return native.import_file(self._home, Path(path), self._project(project, writing=True).key if project else None)
