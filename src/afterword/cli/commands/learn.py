"""Learning without being told to."""

from __future__ import annotations

import click

from afterword.cli.declare import LEARNING, Run, command
from afterword.render.learn import distilled_text, profile_text, seeds_text


@command("distil", LEARNING)
@click.argument("conversation", required=False)
@click.option("--backfill", is_flag=True, help="Let the LLM also read conversations from before it was turned on.")
def distil(run: Run, conversation: str | None, backfill: bool) -> None:
    """Turn conversations into memories now, and show what the LLM has cost.

    The LLM reads every project's finished conversations, unless --project or one CONVERSATION is named.
    """
    done = run.memory.distil(conversation, project=run.project, backfill=backfill)
    run.show(done, distilled_text(done))


@command("seed", LEARNING)
@click.option("--dry-run", is_flag=True, help="Show what would change, and save nothing.")
def seed(run: Run, dry_run: bool) -> None:
    """Give a project its first memories, from its own files."""
    seeds = run.memory.seed(project=run.project, dry_run=dry_run)
    run.show(seeds, seeds_text(seeds, dry_run=dry_run))


@command("profile", LEARNING)
@click.argument("name", default="user")
@click.option("--save", is_flag=True, help="Keep the derived beliefs as global memories.")
def profile(run: Run, name: str, save: bool) -> None:
    """Show your preferences and habits across projects, or those of NAME."""
    found = run.memory.profile(name, save=save)
    run.show(found, profile_text(found))
