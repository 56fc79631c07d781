"""The library: exporting and importing."""

from __future__ import annotations

import os
from pathlib import Path

from afterword import projects
from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.files import write_atomically
from afterword.ingest.files import Progress
from afterword.projects import Folder
from afterword.store import memories
from afterword.transfer.rows import Imported

EXPORT_FORMATS = ("jsonl", "markdown", "csv")
_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown", ".csv": "csv"}


class Transfer(Base):
    def export(self, path: str | os.PathLike[str], *, project: Folder = None, format: str | None = None) -> int:
        """Write memories, of every project unless one is named, and return how many.

        The format follows the file's ending. `jsonl` has their history too; `markdown` and `csv` the active ones.
        """
        from afterword.transfer import markdown, native, tables

        home, target = self._home, Path(path)
        format = format or _BY_SUFFIX.get(target.suffix.lower(), "jsonl")
        if format not in EXPORT_FORMATS:
            raise BadInput(f"There is no format {format!r}. Use one of: {', '.join(EXPORT_FORMATS)}.")
        if target.resolve() in (Path(f"{home.db.path.resolve()}{end}") for end in ("", "-wal", "-shm")):
            raise BadInput("That is the store itself. Export to another file.")
        key = self._project(project).key if project else None
        found = memories.listed(home.db, memories.Scope(project=key, history=format == "jsonl"))[::-1]
        if format == "jsonl":
            write_atomically(target, native.written(home, found, key))
        else:
            write_atomically(target, tables.written(found) if format == "csv" else markdown.written(found))
        return len(found)

    def import_from(
        self,
        path: str | os.PathLike[str],
        *,
        project: Folder = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Read an export, Markdown, CSV or another memory tool's file. Importing twice adds nothing."""
        from afterword.transfer.imports import import_path

        place = projects.find(self._home.db, project, register=not dry_run) if project else None
        return import_path(self._home, Path(path), place, dry_run=dry_run, progress=progress)
