"""Exporting and importing."""

from __future__ import annotations

import click

from afterword.cli.declaring import SHARING, Run, command
from afterword.text.sizes import count


@command("export", SHARING)
@click.argument("file")
def export(run: Run, file: str) -> None:
    """Write memories to a file: every project's, unless you give --project."""
    written = run.memory.export(file, project=run.project)
    run.show({"path": file, "memories": written}, f"Wrote {count(written, 'memory')} to {file}.")


@command("import", SHARING)
@click.argument("path")
def import_from(run: Run, path: str) -> None:
    """Read memories from an export."""
    done = run.memory.import_from(path, project=run.project)
    for problem in done.problems:
        run.warn(problem)
    run.show(done, f"Imported {count(done.imported, 'memory')}; {done.duplicates:,} already known.")
