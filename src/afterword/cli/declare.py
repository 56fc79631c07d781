"""Declaring a command, and what each one is given to work with."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec

from afterword.api import Afterword
from afterword.api.remote import Remote
from afterword.cli import terminal
from afterword.cli.root import in_our_spelling, root
from afterword.errors import BadInput
from afterword.ingest.files import Progress
from afterword.text.clean import clean, decode, read_text

# In the order that `--help-all` shows them.
SECTIONS = EVERYDAY, SETTING_UP, CORRECTING, MOMENTS, LEARNING, KNOWLEDGE, JUDGEMENT, SHARING, STORE = (
    "Everyday", "Setting up", "Correcting", "At the right moment", "Learning", "Knowledge", "Judgement",
    "Sharing and moving", "The store",
)  # fmt: skip
root.sections = {section: [] for section in SECTIONS}


@dataclass(frozen=True, slots=True)
class Requester:
    """Given to a command that the worker runs for another process."""

    memory: Afterword
    page: Callable[[str], None]


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query or a memory may start with a dash, as in `recall --no-verify`. It is text if no value follows it."""
        takes_text = any(
            parameter.name in ("query", "text") and isinstance(parameter, click.Argument) for parameter in self.params
        )
        known = {flag for parameter in self.get_params(ctx) for flag in (*parameter.opts, *parameter.secondary_opts)}
        first, rest = (args[0], args[1:]) if args else ("", [])
        is_text = first.startswith("-") and in_our_spelling(first.partition("=")[0]) not in known and "--" not in args
        if takes_text and is_text and (not rest or rest[0].startswith("--")):
            args = [*rest, "--", first]
        return super().parse_args(ctx, args)


class Run:
    """One run of a command: its first argument."""

    def __init__(self, *, as_json: bool, yes: bool, project: str | None) -> None:
        self.as_json, self.yes, self.project = as_json, yes, project
        self._context = click.get_current_context()
        self._caller = self._context.find_object(Requester)

    @functools.cached_property
    def memory(self) -> Afterword:
        return self._caller.memory if self._caller else self._context.with_resource(Remote())

    def show(self, value: object, text: str | Callable[[], str]) -> None:
        """Print the value with `--json`, else the text."""
        if self.as_json:
            click.echo(msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=2).decode())
        elif shown := text if isinstance(text, str) else text():
            is_coloured = sys.stdout.isatty() and self._context.color is not False
            (self._caller.page if self._caller else terminal.page)(shown if is_coloured else click.unstyle(shown))

    def warn(self, text: str) -> None:
        click.echo(clean(text), err=True)

    def confirm(self, question: str) -> None:
        """Returns only on a yes."""
        if self.yes:
            return
        if not sys.stdin.isatty():
            raise BadInput(f"{question} Nothing was changed: add --yes to confirm.")
        if self._caller:
            raise click.Abort  # the worker then leaves the command to the process that has the terminal
        click.confirm(question, abort=True, err=True)

    def read(self, path: str) -> str:
        """A file's text, or standard input's for `-`."""
        return decode(sys.stdin.buffer.read(64 << 20), "Standard input") if path == "-" else read_text(Path(path))

    @contextlib.contextmanager
    def progress(self) -> Iterator[Progress | None]:
        if not sys.stderr.isatty():
            yield None
            return
        from rich.console import Console
        from rich.progress import Progress as Bars

        with Bars(console=Console(stderr=True), transient=True) as bars:
            tasks = functools.cache(bars.add_task)
            yield lambda doing, done, total: bars.update(tasks(doing), completed=done, total=total)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def group(name: str, section: str, about: str) -> click.Group:
    """A command that has subcommands. Pass it to `command` in place of a section."""
    made = click.Group(name, help=about)
    root.add_command(made)
    root.sections[section].append(name)
    return made


def command(name: str, under: str | click.Group) -> Callable[[Callable[..., None]], click.Command]:
    """Put it above click's own decorators. It adds `--project`, `--json` and `--yes`, which arrive in `Run`."""

    def declare(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def invoke(*, as_json: bool, yes: bool, project: str | None, **options: Any) -> None:
            function(Run(as_json=as_json, yes=yes, project=project), **options)

        made = click.command(name, cls=_Command)(invoke)
        made.params += [
            click.Option(["--project"], metavar="DIR", help="The project's folder or name."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
            click.Option(["--yes", "-y"], is_flag=True, help="Answer yes to any question."),
        ]
        if isinstance(under, str):
            root.sections[under].append(name)
        (root if isinstance(under, str) else under).add_command(made)
        return made

    return declare
