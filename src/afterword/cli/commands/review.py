"""Going through what was learned, with one key for each answer."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from afterword.cli.declare import LEARNING, Run, command, dim
from afterword.errors import BadInput
from afterword.records import Memory
from afterword.render.guards import proposal_text
from afterword.render.learn import lesson_text, review_text
from afterword.text.clean import clean
from afterword.text.sizes import count


class _Quit(Exception):
    """What was answered stands, and the rest is shown the next time."""


@command("review", LEARNING)
@click.option("--write-rules", is_flag=True, help="Without asking, add the lasting rules to CLAUDE.md or AGENTS.md.")
def review(run: Run, write_rules: bool) -> None:
    """Keep, edit or drop new lessons, and write lasting rules into CLAUDE.md or AGENTS.md.

    Lessons are in use whether or not you review them. Outside a terminal this only lists them.
    """
    found = run.memory.review(project=run.project)
    if write_rules:
        if found.rules:
            run.memory.write_rules(found.rules.memories, project=run.project)
        run.show(found, f"{found.rules.diff}\nWritten." if found.rules else "There is no lasting rule to write.")
    elif run.as_json or run.yes or not sys.stdin.isatty():
        proposals = [
            f"\n\nProposed guard: {proposal_text(one)}" for one in run.memory.proposed_guards(project=run.project)
        ]
        run.show(found, review_text(found) + "".join(proposals))
    else:
        try:
            shown = [step(run) for step in _STEPS]
        except _Quit:
            click.echo("The rest will be here the next time.")
        else:
            click.echo("That is all." if any(shown) else "Nothing is new.")


def _key(answers: list[str]) -> str:
    """The answer whose first letter is pressed."""
    by_key = {answer[0]: answer for answer in [*answers, "quit"]}
    click.echo(dim("  " + "  ".join(f"[{answer[0]}]{answer[1:]}" for answer in by_key.values())) + " ", nl=False)
    try:
        while (key := click.getchar().lower()) not in by_key:
            if not key:
                raise EOFError
    except EOFError:
        key = "q"
    click.echo(by_key[key])
    if key == "q":
        raise _Quit
    return by_key[key]


def _lessons(run: Run) -> bool:
    lessons = run.memory.review(project=run.project).lessons
    for number, lesson in enumerate(lessons, 1):
        click.echo(f"\n{number}/{len(lessons)} {lesson_text(lesson)}")
        try:
            _answer(run, lesson)
        except BadInput as error:
            # The worker may have replaced it meanwhile, or the edit holds a secret.
            run.warn(f"  {error}")
    return bool(lessons)


def _answer(run: Run, lesson: Memory) -> None:
    answer = _key(["keep", "edit", "drop", "skip"])
    if answer == "drop":
        run.memory.forget(lesson.id)
    elif answer == "edit":
        run.memory.keep(run.memory.edit(lesson.id, _edited(lesson.text), project=run.project).id)
    elif answer == "keep":
        run.memory.keep(lesson.id)


def _edited(text: str) -> str:
    """On the line itself where there is readline. Left empty, it stays as it was."""
    try:
        import readline
    except ImportError:
        return input("  New text: ").strip() or text
    readline.set_startup_hook(lambda: readline.insert_text(" ".join(clean(text).split())))
    try:
        return input("  New text: ").strip() or text
    finally:
        readline.set_startup_hook()


def _rules(run: Run) -> bool:
    offer = run.memory.review(project=run.project).rules
    if offer is None:
        return False
    name = Path(offer.path).name
    click.echo(f"\n{count(len(offer.memories), 'lasting rule')} could go into {name}, for everyone who works here:\n")
    for line in clean(offer.diff).splitlines()[2:]:
        click.echo(click.style(line, fg="green") if line.startswith("+") else dim(line))
    click.echo(f"\nWrite this to {offer.path}? Agents that load the file are then no longer given these by Afterword.")
    answer = _key(["yes", "no", "later"])
    if answer != "later":
        run.memory.write_rules(offer.memories, project=run.project, declined=answer == "no")
    return True


def _guards(run: Run) -> bool:
    proposed = run.memory.proposed_guards(project=run.project)
    for guard in proposed:
        click.echo(f"\nA guard would make this binding:\n{clean(proposal_text(guard))}")
        answer = _key(["yes", "no", "later"])
        if answer == "yes":
            run.memory.enable_guard(guard.id, project=run.project)
        elif answer == "no":
            run.memory.remove_guard(guard.id, project=run.project)
    return bool(proposed)


# Each asks about one kind of thing, and says whether there was any.
_STEPS: list[Callable[[Run], bool]] = [_lessons, _guards, _rules]
