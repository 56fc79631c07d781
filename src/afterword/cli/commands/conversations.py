"""Finding earlier conversations, and going back to them."""

from __future__ import annotations

from typing import Any

import click

from afterword.cli.commands.everyday import typed_path
from afterword.cli.declare import EVERYDAY, Run, command
from afterword.render.conversations import blamed_text, conversations_text, import_text


@command("conversations", EVERYDAY)
@click.option("--branch", help="Only those on this git branch.")
@click.option("--file", metavar="PATH", help="Only those that touched this file or folder.")
@click.option("--since", help="A date, yesterday, or an age such as 7d.")
@click.option("--until", help="A date, yesterday, or an age such as 7d.")
@click.option("--host", help="Only those in this program, such as claude.")
@click.option("--all-projects", is_flag=True, help="List every project's.")
@click.option("--limit", type=int, help="By default 30, and all with --json.")
def conversations(run: Run, file: str | None, limit: int | None, **options: Any) -> None:
    """List past conversations, latest first."""
    most = 30 if limit is None and not run.as_json else limit
    found = run.memory.conversations(project=run.project, file=file and typed_path(run, file), limit=most, **options)
    more = "\nThere may be more: raise --limit." if len(found) == most and limit is None else ""
    unread = "" if found else import_text(run.memory.status(project=run.project))
    run.show(found, f"{conversations_text(found, with_project=options['all_projects'])}{more} {unread}".strip())


@command("resume", EVERYDAY)
@click.argument("conversation")
def resume(run: Run, conversation: str) -> None:
    """Print the command that continues a conversation in its own program."""
    found = run.memory.resume(conversation)
    run.show(found, found.command or "")


@command("blame", EVERYDAY)
@click.argument("place", metavar="COMMIT|FILE[:LINE]")
def blame(run: Run, place: str) -> None:
    """Find the conversation behind a commit, a file or a line."""
    found = run.memory.blame(place, project=run.project)
    run.show(found, blamed_text(found))
