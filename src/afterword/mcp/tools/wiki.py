"""The wiki. Moving it is not a tool: only a person should put private pages into a repository."""

from __future__ import annotations

from typing import Annotated

from afterword.mcp.declare import Caller, tool
from afterword.render.wiki import answer_text, compiled_text, linted_text

_LONGEST_PAGE, _MOST_FINDINGS = 20_000, 40


@tool()
def wiki_compile(caller: Caller) -> str:
    """Write or update the project's Markdown wiki from its memories and conversations. Hand edits are kept."""
    compiled = caller.memory.compile_wiki(project=caller.project)
    return "\n".join([compiled_text(compiled), *compiled.problems])


@tool()
def wiki_ask(caller: Caller, question: str, file: Annotated[bool, "Keep the answer as a page."] = False) -> str:
    """Answer a question from the project's wiki, with citations. It says so when the wiki does not know."""
    answer = caller.memory.ask_wiki(question, project=caller.project, file=file)
    return "\n".join([answer_text(answer), *answer.problems])


@tool()
def wiki_lint(caller: Caller, fix: Annotated[bool, "Add the missing backlinks."] = False) -> str:
    """Check the project's wiki for broken links, orphans, stale or thin articles and contradictions."""
    linted = caller.memory.lint_wiki(project=caller.project, fix=fix)
    return "\n".join([linted_text(linted, _MOST_FINDINGS), *linted.problems])


@tool(read_only=True)
def wiki_read(caller: Caller, page: Annotated[str, "As a link names it, such as concepts/billing."] = "index") -> str:
    """Read a page of the project's wiki, with the path of its file. Start with the index."""
    found = caller.memory.wiki_page(page, project=caller.project)
    rest = "\n… The rest is in the file." if len(found.text) > _LONGEST_PAGE else ""
    return f"{caller.memory.wiki_path(project=caller.project) / found.slug}.md\n\n{found.text[:_LONGEST_PAGE]}{rest}"
