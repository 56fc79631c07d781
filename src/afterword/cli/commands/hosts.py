"""Connecting agent programs."""

from __future__ import annotations

import os

import click

from afterword.cli.declaring import SETTING_UP, Run, command, dim
from afterword.home import home_path
from afterword.hosts.installing import Installed
from afterword.hosts.registry import HOSTS
from afterword.text.sizes import count

_host = click.option(
    "--host", "hosts", multiple=True, type=click.Choice(list(HOSTS)), help="By default, all that are installed."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Show what would change.")


def _changes(done: Installed) -> list[str]:
    if done.dry_run:
        return [f"Would change {change.path}:\n{dim(change.diff)}" for change in done.changed] or [
            "Nothing would change."
        ]
    return [f"Changed {change.path}" for change in done.changed] or ["No settings needed changing."]


@command("setup", SETTING_UP)
@_host
@_dry_run
def setup(run: Run, hosts: tuple[str, ...], dry_run: bool) -> None:
    """Connect your agent programs, fetch the models and import past conversations."""
    done = run.memory.setup(hosts, dry_run=dry_run)
    for warning in done.warnings:
        run.warn(warning)
    names = " and ".join(HOSTS[name].title for name in done.hosts)
    importing = (
        f" Importing {count(done.transcripts, 'transcript')} in the background, newest first."
        if done.transcripts
        else ""
    )
    closing = [] if dry_run else [f"{names} will remember from the next conversation on.{importing}"]
    run.show(done, "\n".join([*_changes(done), *closing]))


@command("uninstall", SETTING_UP)
@_host
@_dry_run
def uninstall(run: Run, hosts: tuple[str, ...], dry_run: bool) -> None:
    """Put your agent programs' settings back. The data stays."""
    done = run.memory.uninstall(hosts, dry_run=dry_run)
    run.show(done, "\n".join([*_changes(done), f"Your memories are still in {home_path()}."]))


@command("mcp", SETTING_UP)
@click.option(
    "--tools", type=click.Choice(["everyday", "all"]), default="everyday", help="`all` shows every capability."
)
def mcp(run: Run, tools: str) -> None:
    """Serve MCP on standard input and output. Agent programs start this themselves."""
    from afterword.mcp import server

    project = run.project or os.environ.get("CLAUDE_PROJECT_DIR")
    server.serve_stdio(server.build(home_path(), project, everything=tools == "all"))
