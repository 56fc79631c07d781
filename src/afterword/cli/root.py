"""`afterword` itself: finding a command by the name that was typed, and the two help screens."""

from __future__ import annotations

import importlib
import pkgutil
import re

import click

from afterword import __version__
from afterword.cli import commands, terminal

# All that `--help` shows. With these words it fits 80 columns and 24 rows.
_FIRST_SCREEN = {
    "Everyday": {
        "remember": "Save a memory.",
        "recall": "Search memories and past conversations. Also: search.",
        "list": "List memories, newest first.",
        "show": "Open a memory, a turn or a conversation by its id.",
        "conversations": "List past conversations, latest first.",
        "resume": "Print the command that continues a conversation.",
        "blame": "Find the conversation behind a commit, a file or a line.",
        "forget": "Hide a memory, or erase it for good.",
        "status": "Show what is stored and what is going on.",
        "why": "Show what your agent was told, and why.",
        "ui": "See and correct it all on a local web page.",
    },
    "Setting up": {
        "setup": "Connect your agent programs and import past conversations.",
        "doctor": "Check that everything works, and name the fix if not.",
    },
}
_OTHER_NAMES = {"search": "recall"}
_BRITISH = {
    "distill": "distil",
    "fulfill": "fulfil",
    "neighbors": "neighbours",
    "color": "colour",
    "judgment": "judgement",
}


def in_our_spelling(word: str) -> str:
    """For the names of commands and flags."""
    return re.sub("[a-z]+", lambda part: _BRITISH.get(part[0], part[0]), word)


class Root(click.Group):
    sections: dict[str, list[str]]  # the commands in each
    _is_complete = False

    def complete(self) -> Root:
        if not self._is_complete:
            for module in pkgutil.iter_modules(commands.__path__):
                importlib.import_module(f"{commands.__name__}.{module.name}")
            self._is_complete = True
        return self

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _help if cmd_name == "help" else super().get_command(ctx, _OTHER_NAMES.get(cmd_name, cmd_name))

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        _write_sections(formatter, _FIRST_SCREEN)
        formatter.write_paragraph()
        formatter.write_text("`afterword help COMMAND` explains one. `afterword --help-all` lists them all.")

    def whole_help(self, ctx: click.Context) -> str:
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)
        described = {
            section: {name: self.commands[name].get_short_help_str(100) for name in names}
            for section, names in self.sections.items()
        }
        _write_sections(formatter, described)
        return formatter.getvalue().rstrip("\n")


def _write_sections(formatter: click.HelpFormatter, sections: dict[str, dict[str, str]]) -> None:
    for section, described in sections.items():
        with formatter.section(section):
            formatter.write_dl([(f"{name:<13}", about) for name, about in described.items()])


def _show_all(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        terminal.page(root.whole_help(ctx))
        ctx.exit()


root = Root(
    "afterword",
    help="Long-term memory for coding agents. Start with `afterword setup`.",
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 120,
        "token_normalize_func": in_our_spelling,
    },
)
click.version_option(__version__, message="afterword %(version)s")(root)
click.option(
    "--help-all", is_flag=True, is_eager=True, expose_value=False, callback=_show_all, help="List every command."
)(root)


@click.command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]...")
@click.pass_context
def _help(ctx: click.Context, names: tuple[str, ...]) -> None:
    """Explain a command."""
    found = ctx.find_root()
    for name in names:
        if not isinstance(found.command, click.Group):
            break
        _, command, _ = found.command.resolve_command(found, [name])
        assert command
        found = click.Context(command, found, command.name)
    terminal.page(found.get_help())
