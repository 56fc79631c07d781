"""Connecting agent programs."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from pathlib import Path

import click

from afterword.cli.declare import SETTING_UP, Run, command, dim, group
from afterword.errors import AfterwordError, BadInput
from afterword.home import agent_session, home_path
from afterword.hosts.registry import HOSTS
from afterword.settings import Settings
from afterword.settings import file as settings_file
from afterword.setup import install, learning
from afterword.setup.clients import CLIENTS
from afterword.setup.install import Installed
from afterword.text.sizes import count

_host = click.option(
    "--host", "hosts", multiple=True, type=click.Choice(list(HOSTS)), help="By default, all that are installed."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Show what would change.")


def _report(run: Run, done: Installed, closing: str) -> None:
    if done.dry_run:
        lines = [f"Would change {change.path}:\n{dim(change.diff)}" for change in done.changed]
    else:
        lines = [f"Changed {change.path}" for change in done.changed]
    if done.skills:
        lines.append(
            f"{'Would change' if done.dry_run else 'Changed'} {count(len(done.skills), 'file')} of skills and commands."
        )
    if done.dry_run:
        lines = lines + [f"Would delete {path}" for path in done.purged] or ["Nothing would change."]
    else:
        lines = [*(lines or ["No settings needed changing."]), closing]
    run.show(done, "\n".join(lines))
    for warning in done.warnings:
        run.warn(warning)


@command("setup", SETTING_UP)
@_host
@_dry_run
@click.option("--instructions", is_flag=True, help="Also keep a short block in this project's AGENTS.md or CLAUDE.md.")
@click.option("--coaching", is_flag=True, help="Also add the four skills that give general advice on working well.")
@click.option(
    "--learn-with",
    type=click.Choice(learning.CHOICES),
    help="`agent` has your agent program read each conversation, on your quota. `rules` sends nothing.",
)
@click.option(
    "--print",
    "client",
    type=click.Choice([*CLIENTS, "all"]),
    is_flag=False,
    flag_value="all",
    help="Change nothing, and print the settings for another MCP client.",
)
def setup(
    run: Run,
    hosts: tuple[str, ...],
    dry_run: bool,
    instructions: bool,
    coaching: bool,
    learn_with: str | None,
    client: str | None,
) -> None:
    """Connect your agent programs, fetch the models and import past conversations."""
    from afterword.mcp import opening
    from afterword.mcp.offer import Menu

    if client:
        _print_snippets(run, client)
        return
    # --yes does not answer this one, because it spends the user's quota.
    if learn_with is None and sys.stdin.isatty() and not (run.yes or dry_run or agent_session(os.environ)):
        learn_with = _ask_how_to_learn([host.name for host in install.chosen(hosts)] or ["claude"])
    if dry_run and not instructions:
        # Opening the library would create the store.
        done = install.set_up(home_path(), hosts, dry_run=True, coaching=coaching)
    else:
        instruct = (run.project or ".") if instructions else None
        done = run.memory.setup(hosts, dry_run=dry_run, instructions=instruct, learn_with=learn_with, coaching=coaching)
    if not dry_run:
        opening.keep_copy(Menu(home_path(), None, "everyday"))
    names = ", ".join(HOSTS[name].title for name in done.hosts) or "Your agent"
    closing = f"{' and '.join(names.rsplit(', ', 1))} will remember from the next conversation on."
    if done.transcripts:
        closing += f" Importing {count(done.transcripts, 'transcript')} in the background, newest first."
    _report(run, done, closing if dry_run else f"{closing}\n{learning.state_text(_settings(), done.hosts)}")


def _ask_how_to_learn(hosts: list[str]) -> str | None:
    settings = _settings()
    if learning.is_chosen(settings, hosts):
        return None
    click.echo(learning.terms(settings, hosts), err=True)
    if click.confirm("Learn with your agent?", default=True, err=True):
        return "agent"
    # A no for one more program does not take back the yes for the others.
    return None if settings.llm.provider == "agent" else "rules"


def _settings() -> Settings:
    return settings_file.load(home_path() / "config.toml")


def _print_snippets(run: Run, chosen: str) -> None:
    project = str(Path(run.project).absolute()) if run.project and Path(run.project).is_dir() else run.project
    snippets = {name: client.snippet(home_path(), project) for name, client in CLIENTS.items()}
    texts = {name: json.dumps(snippet, indent=2, ensure_ascii=False) for name, snippet in snippets.items()}
    if chosen in CLIENTS:
        run.show(snippets[chosen], texts[chosen])
    else:
        run.show(snippets, "\n\n".join(f"{c.title}, in {c.file}:\n{texts[name]}" for name, c in CLIENTS.items()))


@command("uninstall", SETTING_UP)
@_host
@_dry_run
@click.option("--purge", is_flag=True, help="Also delete every memory, conversation, backup and setting.")
def uninstall(run: Run, hosts: tuple[str, ...], dry_run: bool, purge: bool) -> None:
    """Put your agent programs' settings back. The data stays unless you purge it."""
    home = home_path()
    if purge and not dry_run and not hosts:
        run.confirm(f"Delete every memory, conversation and backup in {home}? This cannot be undone.")
    done = None
    if not (dry_run or purge) and (home / "memory.db").exists():
        # The library also stops watching for transcripts. A store that cannot be used must not keep anyone from leaving.
        with contextlib.suppress(AfterwordError):
            done = run.memory.uninstall(hosts)
    done = done or install.uninstall(home, hosts, dry_run=dry_run, purge=purge)
    kept = f"Your memories are still in {home}. `afterword uninstall --purge` deletes them."
    _report(run, done, f"Afterword's data in {home} is deleted." if purge else kept)


@command("export", group("skills", SETTING_UP, "Give the skills to any other agent."))
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def export_skills(run: Run, folder: Path) -> None:
    """Write the skills and slash commands as SKILL.md folders."""
    written, kept = install.export_skills(folder)
    for path in kept:
        run.warn(f"{path} has been edited, so it was left alone.")
    names = [path.parent.name for path in written]
    run.show({"path": folder, "skills": names, "kept": kept}, f"{count(len(names), 'skill')} in {folder}.")


@command("mcp", SETTING_UP)
@click.option(
    "--tools", type=click.Choice(["everyday", "all"]), default="everyday", help="`all` shows every capability."
)
@click.option("--http", is_flag=True, help="Serve Streamable HTTP on 127.0.0.1, with a bearer token.")
@click.option("--port", type=click.IntRange(0, 65535), help="For --http. By default 8765; 0 takes any free one.")
def mcp(run: Run, tools: str, http: bool, port: int | None) -> None:
    """Serve MCP on standard input and output. Agent programs start this themselves."""
    from afterword.mcp import opening
    from afterword.mcp.offer import Menu

    if port is not None and not http:
        raise BadInput("A port is only for HTTP. Add --http.")
    # A plugin's launcher sets this when `setup` has registered the server too.
    tools = "none" if os.environ.get("AFTERWORD_DUPLICATE") else tools
    offer = Menu(home_path(), run.project, tools)
    if not http:
        opening.serve_stdio(offer.opening, lambda: offer)
        return
    from afterword.mcp.http import serve_http

    def announce(url: str, token: str) -> None:
        run.show({"url": url, "token": token}, f"{url}\nAuthorization: Bearer {token}")

    serve_http(offer, 8765 if port is None else port, announce)
