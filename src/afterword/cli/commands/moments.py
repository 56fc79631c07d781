"""Checkpoints, commitments, warnings, `why` and the off switches."""

from __future__ import annotations

from typing import Any

import click

from afterword.cli.declare import EVERYDAY, MOMENTS, SETTING_UP, Run, command
from afterword.records import short
from afterword.render.session import restored_text
from afterword.session.commitments import commitments_text
from afterword.session.failures import trouble_text
from afterword.session.why import why_text


@command("checkpoint", MOMENTS)
@click.option("--task", required=True, help="What is being worked on.")
@click.option("--next", multiple=True, help="A next step. Repeatable, as are the next four.")
@click.option("--decision", "decisions", multiple=True)
@click.option("--file", "files", multiple=True)
@click.option("--error", "errors", multiple=True)
@click.option("--question", "questions", multiple=True)
@click.option("--notes", default="")
@click.option("--conversation", help="Write it for one conversation and not for the project.")
def checkpoint(run: Run, task: str, **options: Any) -> None:
    """Write down where the work stands, to be restored after a compaction."""
    written = run.memory.checkpoint(task, project=run.project, **options)
    run.show(written, f"Checkpoint {short(written.id)} saved.")


@command("restore", MOMENTS)
@click.option("--conversation", help="That conversation's, by its whole id.")
def restore(run: Run, conversation: str | None) -> None:
    """Print the checkpoint and the pinned memories."""
    found = run.memory.restore(project=run.project, conversation=conversation)
    run.show(found, restored_text(found.checkpoints, found.pinned))


@command("commitments", MOMENTS)
@click.option("--within", metavar="SPAN", help="Only those due within this time, such as 168h.")
@click.option("--all-projects", is_flag=True, help="List every project's.")
def commitments(run: Run, **options: Any) -> None:
    """List open commitments, overdue ones first."""
    found = run.memory.commitments(project=run.project, **options)
    run.show(found, commitments_text(found))


@command("fulfil", MOMENTS)
@click.argument("id")
def fulfil(run: Run, id: str) -> None:
    """Mark a commitment as kept."""
    kept = run.memory.fulfil(id)
    run.show({"id": kept, "status": "fulfilled"}, f"Fulfilled {short(kept)}.")


@command("warn", MOMENTS)
@click.option("--limit", type=int, default=5, show_default=True)
def warn(run: Run, limit: int) -> None:
    """List what keeps failing, and the errors that keep coming back."""
    found = run.memory.warnings(project=run.project, limit=limit)
    run.show(found, "\n".join(map(trouble_text, found)) or "Nothing keeps failing.")


@command("tried", MOMENTS)
@click.argument("approach")
@click.argument("result", type=click.Choice(["worked", "failed"]))
@click.option("--error", default="", help="What went wrong.")
def tried(run: Run, approach: str, result: str, error: str) -> None:
    """Count a success or failure of an approach."""
    run.memory.tried(approach, worked=result == "worked", error=error, project=run.project)
    run.show({"approach": approach, "result": result}, "Counted.")


@command("why", EVERYDAY)
@click.option("--conversation", metavar="ID", help="Only this conversation's.")
@click.option("--all-projects", is_flag=True, help="List every project's.")
@click.option("--limit", type=int, default=40, show_default=True)
def why(run: Run, **options: Any) -> None:
    """Show what was injected, why, at how many tokens, and what nearly was."""
    found = run.memory.why(project=run.project, **options)
    run.show(found, why_text(found))


@command("withhold", MOMENTS)
@click.argument("id")
@click.option("--undo", is_flag=True, help="Let it be handed over again.")
def withhold(run: Run, id: str, undo: bool) -> None:
    """Stop a memory or a conversation from arriving by itself."""
    run.memory.withhold(id, undo=undo)
    told = "It may be handed over again." if undo else "It will not be handed over. Searches still find it."
    run.show({"id": id, "withheld": not undo}, told)


def _declare_switch(state: str) -> None:
    @click.argument("what", required=False, type=click.Choice(["capture", "inject"]))
    @click.option("--path", metavar="PATTERN", help="Only for folders under this one, or that match this glob.")
    def switch(run: Run, what: str | None, path: str | None) -> None:
        names = [what] if what else ["capture", "inject"]
        for name in names:
            run.memory.switch(name, on=state == "on", project=run.project, path=path)
        where = " and ".join(filter(None, [run.project, path])) or "everywhere"
        run.show(dict.fromkeys(names, state == "on"), f"Turned {' and '.join(names)} {state}: {where}.")

    switch.__doc__ = f"Turn capture, injection or both {state}: everywhere, or for --project or --path."
    command(state, SETTING_UP)(switch)


_declare_switch("off")
_declare_switch("on")
