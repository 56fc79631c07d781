"""The wiki."""

from __future__ import annotations

import click

from afterword.cli.declare import KNOWLEDGE, Run, command, group
from afterword.render.wiki import answer_text, compiled_text, linted_text
from afterword.text.clean import clean

wiki = group("wiki", KNOWLEDGE, "Compile, ask and check the project's Markdown wiki.")
_no_llm = click.option("--no-llm", is_flag=True, help="Make no LLM call, even if one is configured.")


def _show(run: Run, result: object, text: str, problems: list[str]) -> None:
    for problem in problems:
        run.warn(problem)
    run.show(result, clean(text))


@command("compile", wiki)
@_no_llm
def compile_wiki(run: Run, no_llm: bool) -> None:
    """Write the pages that are missing or out of date.

    Your edits are kept. From then on the worker keeps the wiki current.
    """
    compiled = run.memory.compile_wiki(project=run.project, llm=not no_llm)
    _show(run, compiled, compiled_text(compiled), compiled.problems)


@command("ask", wiki)
@click.argument("question", nargs=-1, required=True)
@click.option("--file", "--file-back", "file", is_flag=True, help="Keep the answer as a page.")
@_no_llm
def ask(run: Run, question: tuple[str, ...], file: bool, no_llm: bool) -> None:
    """Answer a question from the wiki, with citations."""
    text = run.read("-") if question == ("-",) else " ".join(question)
    answer = run.memory.ask_wiki(text, project=run.project, file=file, llm=not no_llm)
    _show(run, answer, answer_text(answer), answer.problems)


@command("lint", wiki)
@click.option("--fix", is_flag=True, help="Add the missing backlinks.")
@_no_llm
def lint(run: Run, fix: bool, no_llm: bool) -> None:
    """Find broken links, orphans, stale pages and contradictions.

    Exits 1 if there are errors.
    """
    linted = run.memory.lint_wiki(project=run.project, fix=fix, llm=not no_llm)
    _show(run, linted, linted_text(linted), linted.problems)
    if linted.errors:
        raise SystemExit(1)


@command("path", wiki)
@click.option("--move", metavar="DIR", help="Move the wiki to this new or empty folder, such as docs/wiki.")
def path(run: Run, move: str | None) -> None:
    """Print the wiki's folder, or move it."""
    if move is not None:
        run.memory.move_wiki(move, project=run.project)
        run.warn("The pages quote this project's private memories and conversations. Read them before you commit them.")
    folder = run.memory.wiki_path(project=run.project)
    run.show({"path": folder}, str(folder))
