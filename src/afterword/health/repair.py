"""`doctor --repair`: recreate derived data, and if the file itself is damaged, salvage it and keep the original."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from pathlib import Path

from afterword import background, backups
from afterword.errors import StoreDamaged
from afterword.store import graph, projection, salvage, verification
from afterword.store.database import Database
from afterword.text.sizes import count
from afterword.times import utc_now


def repair(home: Path) -> str:
    """Says what was done."""
    background.stop(home)
    store = home / "memory.db"
    if not store.exists():
        return "There is no store to repair."
    home.chmod(0o700)
    with contextlib.suppress(StoreDamaged), contextlib.closing(Database(store)) as db:
        if not verification.file_damage(db) and not db.meta("ledger_mismatch"):
            with db.write(durable=True):
                projection.rebuild(db)
                graph.clear(db)
            return "The file is sound. Its derived data was made again."
    return _salvage(home, store)


def _salvage(home: Path, store: Path) -> str:
    kept = home / "damaged" / f"{utc_now():%Y%m%dT%H%M%S%fZ}"
    kept.parent.mkdir(0o700, exist_ok=True)
    kept.mkdir(0o700)
    parts = [part for part in (store, home / "memory.db-wal") if part.exists()]
    for part in parts:
        shutil.copy2(part, kept)
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        copy, fresh = Path(scratch, store.name), Path(scratch, "new", store.name)
        fresh.parent.mkdir()
        for part in parts:
            shutil.copy2(part, scratch)
        Database(fresh).close()
        salvage.mend_header(copy, fresh)
        with contextlib.closing(Database(fresh)) as db:
            salvage.copy_readable(copy, db)
            salvaged = salvage.count_events(db)
            for backup in backups.existing(home)[:1]:
                salvage.copy_readable(backup, db)
            with db.write(durable=True):
                salvage.settle(db)
                projection.rebuild(db)
                graph.clear(db)
            restored = salvage.count_events(db) - salvaged
        for leftover in home.glob("memory.db-*"):
            leftover.unlink()
        fresh.replace(store)
    return f"Salvaged {count(salvaged, 'event')} and restored {restored:,} from a backup. The damaged file is kept in {kept}."
