"""Settling conflicts, the log and undo."""

from __future__ import annotations

import click

from afterword.cli.declare import CORRECTING, Run, command, dim
from afterword.records import LogEntry, Memory, short
from afterword.render.details import conflicts_text
from afterword.text.sizes import count
from afterword.times import minute


@command("conflicts", CORRECTING)
@click.option("--all-projects", is_flag=True, help="List every project's.")
def conflicts(run: Run, all_projects: bool) -> None:
    """List memories that disagree."""
    found = run.memory.conflicts(project=run.project, all_projects=all_projects)
    run.show(found, conflicts_text(found))


@command("resolve", CORRECTING)
@click.argument("id")
@click.option("--keep-both", is_flag=True, help="They do not really disagree: end the conflict and keep all.")
@click.option("--by", type=click.Choice(["latest", "longest"]), help="That side wins, whichever ID is.")
@click.option("--writer", help="The side by this author or source wins.")
def resolve(run: Run, id: str, keep_both: bool, by: str | None, writer: str | None) -> None:
    """Settle a conflict: ID supersedes its rivals."""
    rivals = run.memory.resolve(id, keep_both=keep_both, by=by, writer=writer)
    named, verb = run.memory.show(id), "Kept" if keep_both else "Superseded"
    winner = named.superseded_by[-1] if isinstance(named, Memory) and named.superseded_by else named.id
    run.show({"id": winner, verb.lower(): rivals}, f"{verb} {', '.join(map(short, rivals))}.")


@command("log", CORRECTING)
@click.argument("id", required=False)
@click.option("--limit", type=int, help="By default 50, or all with --json.")
def log(run: Run, id: str | None, limit: int | None) -> None:
    """Show what changed and why, newest first.

    It covers every project unless you give --project, or the ID of one memory.
    """
    entries = run.memory.log(project=run.project, memory=id, limit=50 if limit is None and not run.as_json else limit)
    run.show(entries, lambda: "\n".join(map(_entry_text, entries)) or "Nothing has changed yet.")


def _entry_text(entry: LogEntry) -> str:
    notes = [entry.reason, entry.run and f"run {short(entry.run)}", "undone" if entry.undone else None]
    line = f"{short(entry.id)}  {minute(entry.time)}  {entry.type.rpartition('.')[2]:<10}  [{short(entry.subject)}]"
    return f"{line} {entry.summary}" + (dim(f"  ({'; '.join(filter(None, notes))})") if any(notes) else "")


@command("undo", CORRECTING)
@click.argument("event")
def undo(run: Run, event: str) -> None:
    """Reverse an event from the log, or a whole automatic run."""
    undone = run.memory.undo(event)
    run.show({"undone": undone}, f"Undid {count(len(undone), 'event')}.")
