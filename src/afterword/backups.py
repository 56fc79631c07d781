"""The home's own rotating backups."""

from __future__ import annotations

import shutil
from pathlib import Path

from afterword.home import Home
from afterword.times import day


def existing(home: Path) -> list[Path]:
    """Newest first."""
    return sorted((home / "backups").glob("*.db"), key=lambda path: -path.stat().st_mtime_ns)


def make_daily(home: Home) -> None:
    keep, folder = home.settings.archive.backups, home.path / "backups"
    target = folder / f"daily-{day(home.now())}.db"
    if keep and not target.exists():
        folder.mkdir(0o700, exist_ok=True)
        home.db.copy_to(target)
    for old in [path for path in existing(home.path) if path.name.startswith("daily-")][keep:]:
        old.unlink()


def start_afresh(home: Home) -> None:
    """After an erasure. Older copies hold the text, and so does any damaged file that a repair set aside."""
    had_backups = existing(home.path)
    for folder in ("backups", "damaged"):
        shutil.rmtree(home.path / folder, ignore_errors=True)
    if had_backups:
        make_daily(home)
