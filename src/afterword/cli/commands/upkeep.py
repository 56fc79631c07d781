"""Editing, rating and confirming memories, and consolidating them."""

from __future__ import annotations

import click

from afterword.cli.declare import CORRECTING, LEARNING, Run, command
from afterword.memory.edit import RATINGS
from afterword.records import short
from afterword.render.details import consolidated_text
from afterword.render.memories import saved_text


@command("edit", CORRECTING)
@click.argument("id")
@click.argument("text", required=False)
@click.option("--kind", help="Another kind.")
@click.option("--cue", "cues", multiple=True, help="Replaces its cues. Repeatable.")
@click.option("--tag", "tags", multiple=True, help="Replaces its tags. Repeatable.")
def edit(run: Run, id: str, text: str | None, kind: str | None, cues: tuple[str, ...], tags: tuple[str, ...]) -> None:
    """Make a new version of a memory.

    TEXT is the whole new text, or `-` to read standard input. The old version stays in `list --history`.
    """
    text = run.read("-") if text == "-" else text
    saved = run.memory.edit(id, text, project=run.project, kind=kind, cues=cues or None, tags=tags or None)
    run.show(saved, saved_text(saved))


@command("revise", CORRECTING)
@click.argument("id")
@click.argument("evidence")
def revise(run: Run, id: str, evidence: str) -> None:
    """Update a memory with one new statement.

    EVIDENCE replaces the sentences that it contradicts. If there are none, it is saved like any other note.
    """
    saved = run.memory.revise(id, evidence, project=run.project)
    run.show(saved, saved_text(saved))


@command("pin", CORRECTING)
@click.argument("id")
def pin(run: Run, id: str) -> None:
    """Put a memory in every briefing."""
    memory = run.memory.pin(id)
    run.show(memory, f"Pinned {short(memory.id)}.")


@command("unpin", CORRECTING)
@click.argument("id")
def unpin(run: Run, id: str) -> None:
    """Take the pin off a memory."""
    memory = run.memory.unpin(id)
    run.show(memory, f"Unpinned {short(memory.id)}.")


@command("rate", CORRECTING)
@click.argument("id")
@click.argument("rating", type=click.Choice(RATINGS, case_sensitive=False))
def rate(run: Run, id: str, rating: str) -> None:
    """Move a memory up or down in rank."""
    memory = run.memory.rate(id, rating)
    run.show({"id": memory.id, "rating": rating}, f"Rated {short(memory.id)} {rating}.")


@command("confirm", CORRECTING)
@click.argument("id")
def confirm(run: Run, id: str) -> None:
    """Say that a stale or retired memory still holds."""
    memory = run.memory.confirm(id, project=run.project)
    run.show(memory, f"Confirmed {short(memory.id)}.")


@command("consolidate", LEARNING)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@click.option("--deep", is_flag=True, help="Also look for connections between unlinked memories.")
@click.option("--all-projects", is_flag=True, help="Consolidate every project.")
def consolidate(run: Run, **options: bool) -> None:
    """Fold repeats, link related memories and promote what recurs."""
    done = run.memory.consolidate(project=run.project, **options)
    run.show(done, lambda: consolidated_text(done))


@command("promote", LEARNING)
@click.argument("id")
def promote(run: Run, id: str) -> None:
    """Accept a proposal from `consolidate` as a lasting belief."""
    saved = run.memory.promote(id)
    run.show(saved, saved_text(saved))
