"""Settings, projects, the worker and the ledger's health."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter

import click

from afterword import background
from afterword.cli.declare import SETTING_UP, STORE, Run, command, dim, group
from afterword.errors import AfterwordError
from afterword.home import home_path
from afterword.projects import name_of
from afterword.settings import file as settings_file
from afterword.text.sizes import count

config = group("config", SETTING_UP, "Read and change settings.")
worker = group("worker", STORE, "Wait for the background worker, or stop it.")


@command("list", config)
def config_list(run: Run) -> None:
    """Show every setting with its meaning."""
    described = list(settings_file.described(settings_file.load(home_path() / "config.toml")))
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}  {dim('# ' + meaning)}" for key, value, meaning in described
    )
    run.show({key: value for key, value, _ in described}, "\n".join(lines))


@command("get", config)
@click.argument("key")
def config_get(run: Run, key: str) -> None:
    """Print one setting."""
    value = settings_file.value_of(settings_file.load(home_path() / "config.toml"), key)
    run.show(value, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@command("set", config)
@click.argument("key")
@click.argument("value")
def config_set(run: Run, key: str, value: str) -> None:
    """Change one setting. Write a list as TOML: '["a", "b"]'."""
    # Not through the library, which will not open while a setting is wrong: this is how to put it right.
    path = home_path() / "config.toml"
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    settings_file.change(path, key, value)
    now = settings_file.value_of(settings_file.load(path), key)
    run.show({key: now}, f"{key} = {json.dumps(now, ensure_ascii=False)}")


@command("projects", STORE)
@click.option("--merge", nargs=2, metavar="FROM INTO", help="Make one project part of another.")
@click.option("--mend", is_flag=True, help="Move conversations that are filed under the wrong project.")
def projects(run: Run, merge: tuple[str, str] | None, mend: bool) -> None:
    """List the known projects, merge two, or mend their conversations."""
    misfiled = run.memory.mend_projects(dry_run=True)
    if mend:
        moves = Counter((name_of(one.project), name_of(one.belongs_to), one.reason) for one in misfiled)
        for (source, target, reason), number in moves.items():
            run.warn(f"{count(number, 'conversation')} from {source} to {target}: {reason}.")
        if misfiled:
            run.confirm("Move them?")
        moved = run.memory.mend_projects() if misfiled else []
        run.show(moved, f"Moved {count(len(moved), 'conversation')}." if moved else "Nothing is misfiled.")
        return
    if misfiled and not merge:
        run.warn(f"{count(len(misfiled), 'conversation')} may be misfiled. `afterword projects --mend` shows which.")
    if merge:
        run.confirm(f"Merge {merge[0]} into {merge[1]}? This cannot be undone.")
        run.memory.merge_projects(*merge)
    known = run.memory.projects()
    lines = (
        f"{p.name}: {count(p.memories, 'memory')}, {count(p.conversations, 'conversation')}  {dim(p.key)}"
        for p in known
    )
    run.show(known, "\n".join(lines) or "No projects yet.")


@command("verify", STORE)
@click.option("--expect", metavar="HEAD", help="A head that was printed earlier and kept elsewhere.")
@click.option("--accept", is_flag=True, help="Take a changed ledger as it stands, and allow writing again.")
def verify(run: Run, expect: str | None, accept: bool) -> None:
    """Check that history has not been changed."""
    if accept:
        run.confirm("Accept the ledger as it stands, with any changes that were made to it?")
    found = run.memory.verify(expect=expect, accept=accept)
    lines = [
        f"Event {fault.event}: {fault.problem}." if fault.event else f"Fault: {fault.problem}."
        for fault in found.faults
    ]
    lines += [f"Accepted earlier, event {fault.event}: {fault.problem}." for fault in found.accepted]
    run.show(
        found,
        "\n".join([*lines, f"{count(found.events, 'event')} verified. Head: {found.head}"] if found.ok else lines),
    )
    sys.exit(0 if found.ok else 1)


@command("rebuild", STORE)
def rebuild(run: Run) -> None:
    """Recreate the current memories and the indexes from the ledger and the archive."""
    run.memory.rebuild()
    run.show({"rebuilt": True}, "Rebuilt.")


@command("backup", STORE)
@click.argument("file")
def backup(run: Run, file: str) -> None:
    """Copy the whole store to a file."""
    run.memory.backup(file)
    run.show({"path": file}, f"Wrote {file}. To restore it, run `afterword worker stop` and copy it over memory.db.")


@command("wait", worker)
def worker_wait(run: Run) -> None:
    """Start the worker, and return when its models are loaded and no job is due."""
    run.memory.status()
    while (state := background.ensure(home_path(), patience=60)) and not state["settled"]:
        time.sleep(0.05)
    if state is None:
        raise AfterwordError("The worker did not start. Run `afterword doctor`.")
    run.show({"process": state["process"]}, "The worker is ready.")


@command("stop", worker)
def worker_stop(run: Run) -> None:
    """Stop the worker. It starts again when needed."""
    stopped = background.stop(home_path())
    run.show({"stopped": stopped}, "Stopped." if stopped else "No worker was running.")
