"""Declaring a command, and what each one is given to work with."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from afterword import __version__
from afterword.api import Afterword
from afterword.errors import BadInput
from afterword.ingest.files import Progress
from afterword.text.clean import clean, decode, read_text
from afterword.worker.calls import prefer_worker

# In the order that `--help` shows them.
SECTIONS = EVERYDAY, SETTING_UP, CORRECTING, MOMENTS, LEARNING, KNOWLEDGE, JUDGEMENT, SHARING, STORE = (
    "Everyday", "Setting up", "Correcting", "At the right moment", "Learning", "Knowledge", "Judgement",
    "Sharing and moving", "The store",
)  # fmt: skip


class _Root(click.Group):
    sections: dict[str, list[str]] = {section: [] for section in SECTIONS}  # noqa: RUF012 - there is one root

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in self.sections.items():
            if names:
                with formatter.section(section):
                    formatter.write_dl([(f"{name:<12}", self.commands[name].get_short_help_str(100)) for name in names])


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query or a memory may start with a dash, as in `recall --no-verify`. It is text if no value follows it."""
        takes_text = any(
            parameter.name in ("query", "text") and isinstance(parameter, click.Argument) for parameter in self.params
        )
        known = {flag for parameter in self.get_params(ctx) for flag in (*parameter.opts, *parameter.secondary_opts)}
        first, rest = (args[0], args[1:]) if args else ("", [])
        is_text = first.startswith("-") and first.partition("=")[0] not in known and "--" not in args
        if takes_text and is_text and (not rest or rest[0].startswith("--")):
            args = [*rest, "--", first]
        return super().parse_args(ctx, args)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, message="afterword %(version)s")
def root() -> None:
    """Long-term memory for coding agents. Start with `afterword setup`."""


class Run:
    """One run of a command: its first argument."""

    def __init__(self, *, as_json: bool, yes: bool, project: str | None) -> None:
        self.as_json, self.yes, self.project = as_json, yes, project

    @functools.cached_property
    def memory(self) -> Afterword:
        return click.get_current_context().with_resource(prefer_worker(Afterword()))

    def show(self, value: object, text: str | Callable[[], str]) -> None:
        """Print the value with `--json`, else the text."""
        if self.as_json:
            click.echo(msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=2).decode())
        elif shown := text if isinstance(text, str) else text():
            click.echo(shown)

    def warn(self, text: str) -> None:
        click.echo(clean(text), err=True)

    def confirm(self, question: str) -> None:
        """Returns only on a yes."""
        if self.yes:
            return
        if not sys.stdin.isatty():
            raise BadInput(f"{question} Nothing was changed: add --yes to confirm.")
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
    _Root.sections[section].append(name)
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
            _Root.sections[under].append(name)
        (root if isinstance(under, str) else under).add_command(made)
        return made

    return declare
