"""Exporting and importing."""

from __future__ import annotations

import click

from afterword.api.transfer import EXPORT_FORMATS
from afterword.cli.declare import SHARING, Run, command
from afterword.records import short
from afterword.text.sizes import count


@command("export", SHARING)
@click.argument("file")
@click.option(
    "--format", type=click.Choice(EXPORT_FORMATS), help="By default, as the file ends: .md, .csv, else jsonl."
)
def export(run: Run, file: str, format: str | None) -> None:
    """Write memories to a file: every project's, unless you give --project."""
    written = run.memory.export(file, project=run.project, format=format)
    run.show({"path": file, "memories": written}, f"Wrote {count(written, 'memory')} to {file}.")


@command("import", SHARING)
@click.argument("path")
@click.option("--dry-run", is_flag=True, help="Count what would be imported.")
def import_from(run: Run, path: str, dry_run: bool) -> None:
    """Read memories from an export, Markdown, CSV or another memory tool."""
    with run.progress() as progress:
        done = run.memory.import_from(path, project=run.project, dry_run=dry_run, progress=progress)
    for problem in done.problems:
        run.warn(problem)
    left_out = f"; {len(done.problems):,} left out" if done.problems else ""
    lines = [
        f"{'Would import' if dry_run else 'Imported'} {count(done.imported, 'memory')} ({done.format}); "
        f"{done.duplicates:,} already known{left_out}.",
        *(f"{number:>6,} in {name}" for name, number in done.projects.items()),
        *([f"`afterword undo {short(done.run)}` takes them out again."] if done.run else []),
    ]
    run.show(done, "\n".join(lines))
