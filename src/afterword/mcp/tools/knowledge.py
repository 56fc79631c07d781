"""Reading what is known: the graph, topics, the story and gaps."""

from __future__ import annotations

from typing import Annotated

from afterword.errors import BadInput
from afterword.knowledge import diagrams
from afterword.mcp.declare import Caller, tool
from afterword.render import knowledge
from afterword.render.memories import saved_text


@tool(read_only=True)
def graph(
    caller: Caller,
    thing: Annotated[str | None, "A file, symbol, package, error, service or person. Omit for an overview."] = None,
    to: Annotated[str | None, "A second thing, for the path between the two."] = None,
    depth: int = 1,
    format: Annotated[str, "text, mermaid or dot."] = "text",
) -> str:
    """Show what a thing is linked to in past conversations and memories, with the source of each link."""
    forms = {"text": knowledge.graph_text, "mermaid": diagrams.mermaid, "dot": diagrams.dot}
    if format not in forms:
        raise BadInput(f"There is no format {format!r}. Use one of: {', '.join(forms)}.")
    return forms[format](caller.memory.graph(thing, to, project=caller.project, depth=depth))


@tool(read_only=True)
def causes(caller: Caller, thing: Annotated[str | None, "A file or an error."] = None) -> str:
    """Show what tends to break after a file changes, or what tends to come before an error, with counts."""
    return knowledge.causes_text(caller.memory.causes(thing, project=caller.project))


@tool(read_only=True)
def topics(caller: Caller, topic: Annotated[str | None, "A number, name or subject to open."] = None) -> str:
    """List what the project's memories and conversations are about, or those of one topic."""
    return knowledge.topics_text(caller.memory.topics(topic, project=caller.project), opened=topic is not None)


@tool(read_only=True)
def story(
    caller: Caller,
    about: Annotated[str | None, "Keep only what holds all these words."] = None,
    since: Annotated[str | None, "A date, or an age such as 7d."] = None,
    until: str | None = None,
    by: Annotated[str, "day or topic."] = "day",
    limit: Annotated[int, "The most days or topics."] = 5,
) -> str:
    """Tell what happened in the project over a period, with the id of each source."""
    told = caller.memory.story(about, project=caller.project, since=since, until=until, by=by, limit=limit)
    return knowledge.story_text(told)


@tool()
def note(caller: Caller, name: str, conversation: Annotated[str | None, "Default: the current one."] = None) -> str:
    """Keep the current conversation as a named note: its purpose, steps, errors and conclusion. To word a note
    yourself, use remember with the kind note and a key."""
    return saved_text(caller.memory.note(name, project=caller.project, conversation=conversation))


@tool(read_only=True)
def gaps(caller: Caller, question: Annotated[str | None, "Say how well memory covers this."] = None) -> str:
    """Show what memory lacks: much-changed files with no memory, conflicts, stale areas and unanswered questions."""
    if question:
        return knowledge.coverage_text(caller.memory.coverage(question, project=caller.project))
    return knowledge.gaps_text(caller.memory.gaps(project=caller.project))
