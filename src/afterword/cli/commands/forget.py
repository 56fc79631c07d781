"""Forgetting, erasing, pruning and redacting again."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import click

from afterword.cli.declare import EVERYDAY, STORE, Run, command
from afterword.erase.erasure import Removed
from afterword.errors import BadInput
from afterword.records import short
from afterword.text.sizes import count, one_line

_PREVIEWED = 15
_dry_run = click.option("--dry-run", is_flag=True, help="Only show what would go.")


def _amount(removed: Removed) -> str:
    return count(len(removed.memories), "memory") + (
        f" and text in {count(removed.turns, 'turn')}" if removed.turns else ""
    )


def _preview(run: Run, removed: Removed) -> str:
    lines = [f"  [{short(id)}] {one_line(run.memory.show(id).text, 90)}" for id in removed.memories[:_PREVIEWED]]
    return "\n".join([*lines, *(["  …"] if len(removed.memories) > _PREVIEWED else [])])


@command("forget", EVERYDAY)
@click.argument("id", required=False)
@click.option("--erase", is_flag=True, help="Destroy the text everywhere, in conversations too. This cannot be undone.")
@click.option("--conversation", metavar="ID", help="What came from this conversation.")
@click.option("--topic", metavar="WORDS", help="What holds all these words.")
@click.option("--since", help="What dates from then on: a date, or an age such as 7d.")
@click.option("--until", help="What dates from up to then.")
@click.option("--all", "everything", is_flag=True, help="Everything in the project.")
@click.option("--all-projects", is_flag=True, help="Apply the conditions to every project and to global memories.")
@_dry_run
def forget(
    run: Run, id: str | None, erase: bool, everything: bool, all_projects: bool, dry_run: bool, **conditions: Any
) -> None:
    """Hide memories, or with --erase destroy memories and turns for good.

    Name one by its ID, or many by conversation, topic, dates or project.
    """
    many = everything or any(value is not None for value in conditions.values())
    if many == (id is not None):
        raise BadInput("Give either an id, or --conversation, --topic, --since, --until or --all.")
    if id is None:
        remove = partial(
            run.memory.forget_all, project=run.project, all_projects=all_projects, erase=erase, **conditions
        )
    else:
        remove = partial(run.memory.forget, id, erase=erase)
    reach = remove(dry_run=True)
    if dry_run or not (reach.memories or reach.turns):
        run.show(
            reach,
            lambda: f"This would {'erase' if erase else 'forget'} {_amount(reach)}.\n{_preview(run, reach)}".strip(),
        )
        return
    # A script that names one id and says --erase has been explicit enough.
    if many or (erase and sys.stdin.isatty()):
        if not run.yes:
            run.warn(_preview(run, reach))
        run.confirm(f"Erase {_amount(reach)} and every copy, for good?" if erase else f"Forget {_amount(reach)}?")
    removed = remove()
    for warning in removed.warnings:
        run.warn(warning)
    run.show(
        removed, f"Erased {_amount(removed)}." if erase else f"Forgot {_amount(removed)}. `afterword undo` reverses it."
    )


@command("prune", STORE)
@click.option("--before", required=True, help="A date, or an age such as 90d.")
@_dry_run
def prune(run: Run, before: str, dry_run: bool) -> None:
    """Remove old conversations from the archive and return the space. Memories stay."""
    pruned = run.memory.prune(before, project=run.project, dry_run=True)
    amount = f"{count(pruned.conversations, 'conversation')} with {count(pruned.turns, 'turn')}"
    if dry_run or not pruned.conversations:
        run.show(pruned, f"This would remove {amount}.")
        return
    run.confirm(f"Remove {amount} for good?")
    pruned = run.memory.prune(before, project=run.project)
    run.show(pruned, f"Removed {amount}, and freed {pruned.freed / 1e6:.1f} MB.")


@command("rescan", STORE)
@_dry_run
def rescan(run: Run, dry_run: bool) -> None:
    """Redact all that is stored again, after adding a pattern to privacy.redact."""
    found = run.memory.rescan(dry_run=True)
    if dry_run:
        run.show(found, f"This would redact {_amount(found)}.")
        return
    run.confirm(f"Redact {_amount(found)}, and any tool calls that match, for good?")
    found = run.memory.rescan()
    run.show(found, f"Redacted {_amount(found)}.")
