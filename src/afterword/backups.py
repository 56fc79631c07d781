"""The home's own rotating backups. The home may be a folder that holds other things, so only our own names are touched."""

from __future__ import annotations

import contextlib
import re
import shutil
from pathlib import Path

from afterword.home import Home
from afterword.system import file_lock
from afterword.times import day

# Held by an erasure too, so that a copy begun before it cannot land after it.
LOCK = "backups.lock"
_BACKUP = re.compile(r"daily-\d{4}-\d\d-\d\d\.db|before-format-\d+\.db")
_SET_ASIDE = re.compile(r"\d{8}T\d{12}Z")


def existing(home: Path) -> list[Path]:
    """Newest first."""
    found = (path for path in (home / "backups").glob("*.db") if _BACKUP.fullmatch(path.name))
    return sorted(found, key=lambda path: -path.stat().st_mtime_ns)


def make_daily(home: Home) -> None:
    keep, folder = home.settings.archive.backups, home.path / "backups"
    target = folder / f"daily-{day(home.now())}.db"
    with file_lock(home.path / LOCK):
        if keep and not target.exists():
            folder.mkdir(0o700, exist_ok=True)
            home.db.copy_to(target)
        for old in [path for path in existing(home.path) if path.name.startswith("daily-")][keep:]:
            old.unlink()


def holding_old_text(home: Path) -> list[Path]:
    """Backups, what a kill left of one being written, and the damaged files that a repair set aside."""
    partial = (home / "backups").glob(".afterword-*.tmp*")
    damaged = (path for path in (home / "damaged").glob("*/") if _SET_ASIDE.fullmatch(path.name))
    return sorted([*existing(home), *partial, *damaged])


def delete_all(home: Path) -> bool:
    """Whether there was a backup."""
    had_backups = bool(existing(home))
    for path in holding_old_text(home):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        (home / "damaged").rmdir()
    return had_backups
