"""Reading what is known: the graph, topics, the story and gaps."""

from __future__ import annotations

from typing import Any

import click

from afterword.cli.declare import KNOWLEDGE, Run, command
from afterword.errors import BadInput
from afterword.knowledge import diagrams
from afterword.render import knowledge
from afterword.render.memories import saved_text


@command("graph", KNOWLEDGE)
@click.argument("thing", required=False)
@click.argument("to", required=False)
@click.option("--causes", is_flag=True, help="Show what tends to follow and precede it.")
@click.option("--depth", type=int, default=1, show_default=True, help="How many steps from it, up to 3.")
@click.option("--limit", type=int, default=25, show_default=True, help="The most things to show.")
@click.option("--format", "form", type=click.Choice(["text", "mermaid", "dot", "json"]), default="text")
def graph(run: Run, thing: str | None, to: str | None, causes: bool, depth: int, limit: int, form: str) -> None:
    """See how files, symbols, errors and services connect.

    With THING it shows the neighbours, and with TO as well the path between the two.
    """
    if causes and to is not None:
        raise BadInput("--causes follows one thing. Leave out the second name.")
    if causes:
        found = run.memory.causes(thing, project=run.project, limit=limit)
    else:
        found = run.memory.graph(thing, to, project=run.project, depth=depth, limit=limit)
    as_text = knowledge.causes_text if causes else knowledge.graph_text
    run.as_json |= form == "json"
    run.show(found, lambda: {"mermaid": diagrams.mermaid, "dot": diagrams.dot}.get(form, as_text)(found))


@command("topics", KNOWLEDGE)
@click.argument("topic", nargs=-1)
def topics(run: Run, topic: tuple[str, ...]) -> None:
    """List what the project is about, or open one topic.

    TOPIC is its number or name, some words about it, or the id of one of its memories.
    """
    found = run.memory.topics(" ".join(topic) if topic else None, project=run.project)
    run.show(found, lambda: knowledge.topics_text(found, opened=bool(topic)))


@command("story", KNOWLEDGE)
@click.argument("words", nargs=-1)
@click.option("--since", help="A date, or an age such as 7d.")
@click.option("--until", help="A date, or an age such as 7d.")
@click.option("--by", type=click.Choice(["day", "topic"]), default="day", show_default=True)
@click.option("--limit", type=int, default=10, show_default=True, help="The most days or topics to show.")
def story(run: Run, words: tuple[str, ...], **options: Any) -> None:
    """Tell what happened in the project, with sources.

    With WORDS it lists, by date, the turns and memories that hold all of them.
    """
    found = run.memory.story(" ".join(words) if words else None, project=run.project, **options)
    run.show(found, lambda: knowledge.story_text(found))


@command("note", KNOWLEDGE)
@click.argument("name")
@click.option("--conversation", metavar="ID", help="Default: the current one, else the project's latest.")
def note(run: Run, name: str, conversation: str | None) -> None:
    """Write a named note from the current conversation.

    It holds the purpose, steps, errors and conclusion, and never fades. Writing under NAME again replaces it.
    """
    saved = run.memory.note(name, project=run.project, conversation=conversation)
    run.show(saved, saved_text(saved))


@command("gaps", KNOWLEDGE)
@click.argument("question", nargs=-1)
@click.option("--limit", type=int, default=20, show_default=True)
def gaps(run: Run, question: tuple[str, ...], limit: int) -> None:
    """Show what memory lacks, or how well it covers one QUESTION."""
    if question:
        covered = run.memory.coverage(" ".join(question), project=run.project)
        run.show(covered, knowledge.coverage_text(covered))
    else:
        found = run.memory.gaps(project=run.project, limit=limit)
        run.show(found, knowledge.gaps_text(found))
