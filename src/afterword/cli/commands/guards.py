"""Guards."""

from __future__ import annotations

import contextlib
from typing import Any

import click

from afterword.cli.declare import MOMENTS, Run, command, group
from afterword.errors import BadInput
from afterword.hosts.registry import HOSTS
from afterword.render.guards import added_text, guard_text, guards_text

guard = group("guard", MOMENTS, "Commands and edits that the agent is refused.")


@command("add", guard)
@click.argument("commands", metavar="[COMMAND]...", nargs=-1)
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Refuse edits here, from the project's root. Repeatable."
)
@click.option("--say", default="", metavar="TEXT", help="Your reason, which the agent is told.")
@click.option("--after", metavar="COMMAND", help="Refuse only until this has succeeded since the last edit.")
@click.option("--ask", is_flag=True, help="Have the host ask you, in place of refusing.")
@click.option("--global", "everywhere", is_flag=True, help="It applies in every project.")
def add(run: Run, commands: tuple[str, ...], **options: Any) -> None:
    """Refuse a command, or edits to a path.

    Put each COMMAND in quotes. Name each of its forms: "git push --force" "git push -f" "git push --force-with-lease".
    """
    _refuse_unquoted(commands)
    added = run.memory.add_guard(commands, project=run.project, **options)
    run.show(added, added_text(added))
    if added.state == "on" and not _is_connected():
        run.warn("No agent program is connected yet, so nothing is refused. Run `afterword setup`.")


def _refuse_unquoted(commands: tuple[str, ...]) -> None:
    """`guard add git push` would otherwise guard all of `git`, and a program called `push`."""
    if len(commands) > 1 and all(len(one.split()) == 1 for one in commands):
        raise BadInput(
            f'If this is one command, put it in quotes: `afterword guard add "{" ".join(commands)}"`. '
            "If they are several programs, add a guard for each."
        )


def _is_connected() -> bool:
    for host in HOSTS.values():
        with contextlib.suppress(BadInput):
            if host.registered()[0] or host.has_plugin():
                return True
    return False


@command("list", guard)
def show_all(run: Run) -> None:
    """List the project's and the global guards, and the proposals for new ones."""
    guards, proposals = run.memory.guards(project=run.project), run.memory.proposed_guards(project=run.project)
    run.show([*guards, *proposals], guards_text(guards, proposals))


@command("accept", guard)
@click.argument("which")
def accept(run: Run, which: str) -> None:
    """Turn a proposed guard on."""
    accepted = run.memory.enable_guard(which, project=run.project)
    run.show(accepted, added_text(accepted))


@command("turn", guard)
@click.argument("which")
@click.argument("state", type=click.Choice(["on", "off"]))
def turn(run: Run, which: str, state: str) -> None:
    """Switch a guard on or off."""
    turned = run.memory.enable_guard(which, state == "on", project=run.project)
    run.show(turned, f"Now {state}: {guard_text(turned)}")


@command("remove", guard)
@click.argument("which")
def remove(run: Run, which: str) -> None:
    """Remove a guard or decline a proposal, by its id, command or path."""
    removed = run.memory.remove_guard(which, project=run.project)
    run.show(removed, f"Removed {guard_text(removed)}")
