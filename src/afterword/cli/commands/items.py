"""Workflows, triggers, reminders and rules."""

from __future__ import annotations

from typing import Any

import click

from afterword.cli.declare import MOMENTS, Run, command, group
from afterword.errors import BadInput
from afterword.render.session import UserItem, item_text, items_text

workflow = group("workflow", MOMENTS, "Phrases that hand the agent your steps.")
trigger = group("trigger", MOMENTS, "Words that load a memory when you mention them.")
reminder = group("reminder", MOMENTS, "Notes for a file, a folder, a word or a time.")
rule = group("rule", MOMENTS, "Your own filters and boosts on recall.")
_global = click.option("--global", "everywhere", is_flag=True, help="It applies in every project.")


def _done(run: Run, verb: str, item: UserItem) -> None:
    run.show(item, f"{verb} {item_text(item)}")


@command("add", workflow)
@click.argument("phrase")
@click.argument("steps", required=False)
@_global
def workflow_add(run: Run, phrase: str, steps: str | None, everywhere: bool) -> None:
    """Add or replace a workflow.

    Give PHRASE and STEPS, or one argument `phrase -> steps`. STEPS may be `-` to read standard input.
    """
    if steps is None:
        if "->" not in phrase:
            raise BadInput("The steps are missing. Give a phrase and its steps, or `phrase -> steps`.")
        phrase, steps = phrase.split("->", 1)
    steps = run.read("-") if steps == "-" else steps
    _done(run, "Saved", run.memory.add_workflow(phrase, steps, project=run.project, everywhere=everywhere))


@command("add", trigger)
@click.argument("word")
@click.option("--memory", metavar="ID", help="What to load. By default, the best memory for the word.")
@click.option("--after", type=int, default=1, metavar="N", help="Fire at the Nth mention within ten minutes.")
@_global
def trigger_add(run: Run, word: str, **options: Any) -> None:
    """Add a topic trigger."""
    _done(run, "Saved", run.memory.add_trigger(word, project=run.project, **options))


@command("clear", trigger)
def trigger_clear(run: Run) -> None:
    """Start the counts of mentions again."""
    run.memory.clear_mentions(project=run.project)
    run.show({"cleared": True}, "Cleared.")


@command("add", reminder)
@click.argument("text")
@click.option("--path", "--file", "--folder", "path", help="A file, a folder or a glob, from the project's root.")
@click.option("--word", "words", multiple=True, help="A word in a prompt. Repeatable.")
@click.option("--at", metavar="TIME", help="HH:MM daily, weekday:N weekly (0 is Monday), or once: +2h, YYYY-MM-DD.")
@_global
def reminder_add(run: Run, text: str, **options: Any) -> None:
    """Add a reminder. It retires after five showings."""
    _done(run, "Saved", run.memory.add_reminder(text, project=run.project, **options))


@command("add", rule)
@click.argument("condition", nargs=-1, required=True)
@click.option("--boost", type=float, help="Add this to the score of what meets the condition.")
@click.option("--penalty", type=float, help="Take this from the score of what meets the condition.")
@click.option("--path", "--file", "path", help="Apply it only in this folder, or where a matching file is concerned.")
@click.option("--priority", type=int, default=0, help="Higher is listed and applied first.")
@_global
def rule_add(run: Run, condition: tuple[str, ...], **options: Any) -> None:
    """Add a rule, such as "tag != draft". With no boost or penalty it is a filter."""
    _done(run, "Saved", run.memory.add_rule(" ".join(condition), project=run.project, **options))


def _declare_common(commands: click.Group, *, switchable: bool) -> None:
    name = commands.name

    def show_all(run: Run) -> None:
        found = getattr(run.memory, f"{name}s")(project=run.project)
        run.show(found, items_text(found))

    @click.argument("which")
    def remove(run: Run, which: str) -> None:
        _done(run, "Removed", getattr(run.memory, f"remove_{name}")(which, project=run.project))

    @click.argument("which")
    @click.argument("state", type=click.Choice(["on", "off"]))
    def turn(run: Run, which: str, state: str) -> None:
        _done(run, "Now", getattr(run.memory, f"enable_{name}")(which, state == "on", project=run.project))

    show_all.__doc__ = f"List the project's and the global {name}s."
    remove.__doc__ = f"Remove a {name}, by its id or its wording."
    turn.__doc__ = f"Switch a {name} on or off."
    command("list", commands)(show_all)
    command("remove", commands)(remove)
    if switchable:
        command("turn", commands)(turn)


for _commands in (workflow, trigger, reminder, rule):
    _declare_common(_commands, switchable=_commands in (trigger, rule))
