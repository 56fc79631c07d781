"""`setup` and `uninstall`. Neither needs the store, so a damaged one never keeps anyone from leaving."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from afterword import background, backups, skills
from afterword.errors import BadInput
from afterword.hosts.host import Host
from afterword.hosts.registry import HOSTS
from afterword.ingest.files import transcript_files
from afterword.setup import instructions, profiles, skill_files
from afterword.setup.changes import Changes, FileChange

# All that we keep in a home. It matters when the user has chosen a folder that holds other things too.
_OUR_FILES = (
    "memory.db*", "config.toml", "wiki", "spool", "errors.log", "last-write", "download-failed.txt",
    "worker.sock", "worker.lock", "successor.lock", "migration.lock", "wiki.lock", "distilling.lock", "llm.lock",
    "sync.lock", "upgrade.lock", "backups.lock", "mcp-token", "mcp-opening.json",
    instructions.RECORD, profiles.RECORD,
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Installed:
    hosts: list[str]
    changed: list[FileChange]
    dry_run: bool
    skills: list[str] = field(default_factory=list)  # the files of skills and slash commands, written or removed
    transcripts: int = 0  # found for importing
    purged: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def chosen(names: Sequence[str]) -> list[Host]:
    """With no host named, those that are installed."""
    return _named(names) or [host for host in HOSTS.values() if host.is_installed()]


def set_up(
    home: Path,
    names: Sequence[str],
    *,
    dry_run: bool,
    instruct: Path | None = None,
    coaching: bool = False,
    finish: Callable[[list[Host]], None] = lambda _: None,
) -> Installed:
    """`instruct` is a project whose instruction files get our block. If `finish` fails, no file is changed."""
    hosts = chosen(names) or ([] if instruct else [HOSTS["claude"]])
    files = instructions.files_in(instruct) if instruct else []
    changes = Changes("setup", home, hosts, files, coaching=coaching)
    if not dry_run:
        with changes.made():
            instructions.record(home, [*instructions.recorded(home), *files])
            profiles.record(home, hosts)
            finish(hosts)
    found = sum(len(transcript_files(folder)) for host in hosts for folder in host.transcript_folders())
    warnings = [f"{check.name}: {check.detail} {check.fix}" for host in hosts for check in host.obstacles(None)]
    return Installed(
        [host.name for host in hosts], changes.of_settings(), dry_run, changes.of_skills(), found, warnings=warnings
    )


def uninstall(
    home: Path,
    names: Sequence[str],
    *,
    dry_run: bool,
    purge: bool = False,
    finish: Callable[[list[Host]], None] = lambda _: None,
) -> Installed:
    if purge and names:
        raise BadInput("Every host shares the data, so it cannot be purged for one. Leave out --host or --purge.")
    names_left = [host.name for host in _named(names)] or list(HOSTS)
    hosts = [profile for name in names_left for profile in profiles.known(home, HOSTS[name])]
    changes = Changes("uninstall", home, hosts, [] if names else instructions.recorded(home))
    if not dry_run:
        with changes.made():
            if home.is_dir():
                background.stop(home)
                finish(hosts)
                profiles.forget(home, names_left)
                if not names:
                    instructions.record(home, [])
    warnings = []
    for host in hosts:
        with contextlib.suppress(BadInput):
            warnings += [f"{host.title} still has the plugin. Remove it there."] if host.has_plugin() else []
    purged = _purge(home, dry_run=dry_run) if purge else []
    return Installed(names_left, changes.of_settings(), dry_run, changes.of_skills(), purged=purged, warnings=warnings)


def export_skills(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that hold our skills now, and those that were left alone because someone else wrote them."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give a folder.")
    files = skills.as_folders(skills.every())
    edits, theirs = skill_files.edits(folder, files, remove=False)
    for edit in edits:
        skill_files.apply(edit)
    return [folder / name for name in files if folder / name not in theirs], theirs


def _named(names: Sequence[str]) -> list[Host]:
    for name in names:
        if name not in HOSTS:
            raise BadInput(f"There is no host {name!r}. Use one of: {', '.join(HOSTS)}.")
    return [HOSTS[name] for name in dict.fromkeys(names)]


def _purge(home: Path, *, dry_run: bool) -> list[str]:
    if home.name != ".afterword" and not (home / "memory.db").exists():
        return []
    if home.name == ".afterword":
        doomed = sorted(home.glob("*"))
    else:
        doomed = sorted({*backups.holding_old_text(home), *(path for name in _OUR_FILES for path in home.glob(name))})
    for path in () if dry_run else doomed:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for folder in () if dry_run else (home / "backups", home / "damaged", home):
        with contextlib.suppress(OSError):
            folder.rmdir()
    return [str(path) for path in doomed]
