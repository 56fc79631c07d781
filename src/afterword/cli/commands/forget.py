"""Forgetting, erasing, pruning and redacting again."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from afterword.cli.declare import EVERYDAY, STORE, Run, command
from afterword.erase.plan import Removed
from afterword.errors import BadInput
from afterword.records import short
from afterword.render.erasure import amount_text, look_alikes_text, plan_text, transcripts_text
from afterword.text.sizes import count, one_line

_PREVIEWED = 15
_dry_run = click.option("--dry-run", is_flag=True, help="Only show what would go.")


def _memories_text(run: Run, removed: Removed) -> str:
    lines = [f"  [{short(id)}] {one_line(run.memory.show(id).text, 90)}" for id in removed.memories[:_PREVIEWED]]
    return "\n".join([*lines, *(["  …"] if len(removed.memories) > _PREVIEWED else [])])


def _carry_out(run: Run, remove: Callable[..., Removed], verb: str, done: str, *, dry_run: bool, asks: bool) -> None:
    """What is confirmed is what is carried out, even if the store changes while the user reads."""
    expect = None
    if dry_run or (asks and not run.yes):
        plan = remove(dry_run=True)
        if dry_run:
            run.show(plan, f"This would {verb} {amount_text(plan)}.\n{plan_text(plan, whole=True)}".strip())
            return
        if plan.erased or plan.changed or plan.cleared:
            run.warn(plan_text(plan, whole=False))
            run.confirm(f"{verb.capitalize()} {amount_text(plan)}, for good?")
        expect = plan.plan
    removed = remove(expect=expect)
    for warning in removed.warnings:
        run.warn(warning)
    lines = [f"{done} {amount_text(removed)}.", transcripts_text(removed), look_alikes_text(removed)]
    run.show(removed, "\n".join(filter(None, lines)))


@command("forget", EVERYDAY)
@click.argument("id", required=False)
@click.option("--erase", is_flag=True, help="Destroy the text everywhere, in conversations too. This cannot be undone.")
@click.option("--conversation", metavar="ID", help="What came from this conversation.")
@click.option("--topic", metavar="WORDS", help="What holds all these words.")
@click.option("--since", help="What dates from then on: a date, or an age such as 7d.")
@click.option("--until", help="What dates from up to then.")
@click.option("--all", "everything", is_flag=True, help="Everything in the project.")
@click.option("--all-projects", is_flag=True, help="Apply the conditions to every project and to global memories.")
@click.option("--also", multiple=True, metavar="ID", help="Erase this look-alike too. Repeatable.")
@_dry_run
def forget(
    run: Run,
    id: str | None,
    erase: bool,
    everything: bool,
    all_projects: bool,
    dry_run: bool,
    also: tuple[str, ...],
    **conditions: Any,
) -> None:
    """Hide memories, or with --erase destroy memories and turns for good.

    Name one by its ID, or many by conversation, topic, dates or project.
    """
    many = everything or any(value is not None for value in conditions.values())
    if many == (id is not None):
        raise BadInput("Give either an id, or --conversation, --topic, --since, --until or --all.")
    if id is None:
        remove = partial(
            run.memory.forget_all, project=run.project, all_projects=all_projects, erase=erase, also=also, **conditions
        )
    else:
        remove = partial(run.memory.forget, id, erase=erase, also=also)
    if erase:
        # A script that names one id and says --erase has been explicit enough.
        _carry_out(run, remove, "erase", "Erased", dry_run=dry_run, asks=many or sys.stdin.isatty())
        return
    found = remove(dry_run=True)
    amount = count(len(found.memories), "memory")
    if dry_run or not found.memories:
        run.show(found, lambda: f"This would forget {amount}.\n{_memories_text(run, found)}".strip())
        return
    if many:
        if not run.yes:
            run.warn(_memories_text(run, found))
        run.confirm(f"Forget {amount}?")
    removed = remove()
    run.show(removed, f"Forgot {count(len(removed.memories), 'memory')}. `afterword undo` reverses it.")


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
    """Redact all that is stored again, after an upgrade or after adding a pattern to privacy.redact."""
    _carry_out(run, run.memory.rescan, "redact", "Redacted", dry_run=dry_run, asks=True)
