"""`status` and `doctor`."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path

import click

from afterword.api import Afterword
from afterword.cli.declare import EVERYDAY, SETTING_UP, Run, command
from afterword.errors import AfterwordError, BadInput
from afterword.health import switches
from afterword.health.status import Status
from afterword.projects import Project
from afterword.records import Check
from afterword.render.learn import usage_text
from afterword.render.sync import targets_text
from afterword.settings import file as settings_file
from afterword.text.sizes import count
from afterword.times import minute

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@command("status", EVERYDAY)
def status(run: Run) -> None:
    """Show what is stored and what is going on."""
    found = run.memory.status(project=run.project)
    run.show(found, "\n".join(f"{name:<11}{text}" for name, text in _status_lines(found, _folder(run)).items() if text))


def _folder(run: Run) -> Path:
    """--project may also be a name."""
    given = Path(run.project or ".").expanduser()
    return (given if given.is_dir() else Path(run.memory.status(project=run.project).project.root or ".")).absolute()


def _status_lines(found: Status, folder: Path) -> dict[str, str]:
    project, embedder, injected = found.project, found.embedder, found.injected
    search = found.search
    if embedder.state == "missing":
        search += f": the model is not downloaded. {embedder.problem or 'Run `afterword setup` while online.'}"
    elif found.unembedded:
        search += f"; {found.unembedded:,} of {count(found.passages, 'passage')} still to embed"
        search += (
            f", about {count(-(-found.embedding_seconds // 60), 'minute')} left" if found.embedding_seconds else ""
        )
    waiting = ", ".join(f"{number} {kind}" for kind, number in found.jobs.items())
    # The worker may be running this command, so the variables of the caller's shell are left to `doctor`.
    settings = settings_file.load(Path(found.home) / "config.toml")
    place = Project(project.key, Path(project.root) if project.root else None)
    off = [
        f"{check.name.lower()}: {check.detail} {check.fix}"
        for check in switches.checks(settings, place, str(folder), {})
    ]
    return {
        "Project": f"{project.name}: {count(project.memories, 'memory')}, {count(project.conversations, 'conversation')}",
        "In all": f"{count(found.memories.get('active', 0), 'memory')}, {count(found.conversations, 'conversation')}, "
        f"{count(found.turns, 'turn')}",
        "Conflicts": f"{count(found.conflicts, 'memory')} in dispute; see `afterword conflicts`"
        if found.conflicts
        else "",
        "Search": search,
        "Worker": ("running" if found.worker else "not running; it starts when needed")
        + (waiting and f"; jobs: {waiting}"),
        "Captured": minute(found.last_capture) if found.last_capture else "nothing yet",
        "Injected": f"{count(injected.items, 'item')} and {count(injected.tokens, 'token')} into "
        f"{count(injected.conversations, 'conversation')} in 7 days; see `afterword why`",
        "Sync": targets_text(found.sync).replace("\n", "\n" + " " * 11),
        "Learning": _learning_text(found),
        "Lessons": f"{found.unreviewed:,} new; see `afterword review`" if found.unreviewed else "",
        "Tidied": minute(found.consolidated.time) if found.consolidated else "",
        "Off": ("\n" + " " * 11).join(off),
        "Disk": ", ".join(f"{name} {size / 1e6:.1f} MB" for name, size in found.disk.items()) + f" in {found.home}",
    }


def _learning_text(found: Status) -> str:
    if found.llm is None:
        return "by rules alone; `afterword setup --learn-with agent` learns far more"
    lines = [usage_text(found.llm), f"Backlog: {count(found.backlog, 'conversation')}."]
    lines += [f"Paused until {minute(pause.until)}: {pause.problem}" for pause in found.paused]
    return ("\n" + " " * 11).join(lines)


@command("doctor", SETTING_UP)
@click.option("--repair", is_flag=True, help="First recreate derived data, or salvage a damaged store.")
def doctor(run: Run, repair: bool) -> None:
    """Try the store, the models, the hooks and the server, and name the fix for each fault."""
    checks = [Check("Repair", "ok", Afterword.repair())] if repair else []
    try:
        memory, folder = run.memory, _folder(run)
        with contextlib.chdir(folder) if folder.is_dir() else contextlib.nullcontext():
            checks += memory.doctor()
    except BadInput:
        raise
    except AfterwordError as error:  # damaged, too new, or on too old a SQLite
        checks.append(Check("Store", "fault", str(error)))
    healthy = all(check.state != "fault" for check in checks)
    run.show({"ok": healthy, "checks": checks}, "\n".join(map(_check_text, checks)))
    sys.exit(0 if healthy else 1)


def _check_text(check: Check) -> str:
    line = f"{click.style(f'{check.state:<8}', fg=_COLOURS[check.state])}{check.name}: {check.detail}"
    return f"{line}\n        {check.fix}" if check.fix else line
