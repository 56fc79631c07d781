"""Sharing memories, and syncing them."""

from __future__ import annotations

from typing import Any

import click

from afterword.cli.declare import SHARING, Run, command
from afterword.errors import BadInput
from afterword.records import short
from afterword.render.sync import synced_text, targets_text


@command("sync", SHARING)
@click.argument("target", required=False)
@click.option("--personal", is_flag=True, help="The target is yours alone, so it also carries private memories.")
@click.option("--global", "everywhere", is_flag=True, help="Also exchange shared memories that belong to no project.")
@click.option("--all-projects", is_flag=True, help="Set the target up for every known project.")
@click.option("--as", "name", metavar="NAME", help="The project's name at the target, if it has no git remote.")
@click.option("--dry-run", is_flag=True, help="List what would leave, and change nothing.")
@click.option("--list", "listing", is_flag=True, help="Show the saved targets.")
@click.option("--remove", is_flag=True, help="Stop syncing this project with TARGET.")
def sync(run: Run, target: str | None, listing: bool, remove: bool, **options: Any) -> None:
    """Exchange memories through a folder or PostgreSQL.

    TARGET is a folder that exists or a postgresql:// URL. It is saved for this project, and the worker keeps it in
    sync from then on. With no TARGET, every saved one is synced now.
    """
    if (listing or remove) and (any(options.values()) or listing == bool(target) or listing == remove):
        raise BadInput("Give --list alone, or --remove with only the target.")
    if remove and target:
        run.memory.stop_syncing(target, project=run.project)
    if listing or remove:
        saved = run.memory.sync_targets()
        run.show(saved, targets_text(saved) or "No target is saved.")
        return
    synced = run.memory.sync(target, project=run.project, **options)
    for line in (*synced.set_aside, *synced.notes):
        run.warn(line)
    run.show(synced, synced_text(synced, dry_run=options["dry_run"]))


@command("share", SHARING)
@click.argument("id")
def share(run: Run, id: str) -> None:
    """Let sync carry a memory to the team."""
    memory = run.memory.share(id)
    next_step = "" if run.memory.sync_targets() else " Run `afterword sync FOLDER` to say where it goes."
    run.show(memory, f"Shared {short(memory.id)}.{next_step}")


@command("accept", SHARING)
@click.argument("id")
def accept(run: Run, id: str) -> None:
    """Trust a teammate's memory as your own."""
    memory = run.memory.accept(id)
    run.show(memory, f"Accepted {short(memory.id)}{', which is pinned' if memory.pinned else ''}.")
