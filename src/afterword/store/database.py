"""The connection, its transactions and its migrations."""

from __future__ import annotations

import contextlib
import hashlib
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from afterword.errors import AfterwordError, StoreBusy, StoreDamaged
from afterword.files import replacing

_MIGRATIONS = sorted(folder for folder in Path(__file__).with_name("migrations").iterdir() if folder.name.isdigit())
FORMAT = len(_MIGRATIONS)
Row = tuple[Any, ...]


def hash64(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "big", signed=True)


def as_json(value: object) -> str:
    """Also how a list reaches SQL: `IN (SELECT value FROM json_each(?))` has no limit on its length."""
    return msgspec.json.encode(value).decode()


class Database:
    """One connection, for one thread at a time. SQLite's errors leave here as ours."""

    def __init__(self, path: Path, *, patience: float = 30.0) -> None:
        self.path = path
        self._patience = patience
        try:
            if not path.exists():
                path.touch(0o600)
            self._connection = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise AfterwordError(f"Cannot open {path}: {error}. Check that its folder is writable.") from error
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @property
    def is_writing(self) -> bool:
        return self._connection.in_transaction

    def rows(self, sql: str, *values: object) -> list[Row]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def stream(self, sql: str, *values: object) -> Iterator[Row]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    @contextlib.contextmanager
    def write(self, *, durable: bool = False, patience: float | None = None) -> Iterator[None]:
        """One transaction, or part of the one that is open. `durable` waits for the disk, to outlast a power cut."""
        if self._connection.in_transaction:
            yield
            return
        self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._begin(self._patience if patience is None else patience)
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with contextlib.suppress(sqlite3.Error):
                self._connection.rollback()
            raise

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that all see the same state."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    def meta(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM meta WHERE name = ?", name)
        return default if text is None else msgspec.json.decode(text)

    def set_meta(self, name: str, value: object) -> None:
        if value is None:
            self.run("DELETE FROM meta WHERE name = ?", name)
        else:
            self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, as_json(value))

    def plain_tables(self) -> dict[str, list[tuple[str, str]]]:
        """Each ordinary table's columns and their types."""
        listed = self.rows("PRAGMA main.table_list")
        names = [name for _, name, kind, *_ in listed if kind == "table" and not name.startswith("sqlite_")]
        return {name: self.rows("SELECT name, type FROM pragma_table_info(?)", name) for name in names}

    def copy_to(self, target: Path) -> None:
        with replacing(target) as scratch, contextlib.closing(sqlite3.connect(scratch)) as copy:
            try:
                self._connection.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.Error as error:
                raise self._explain(error) from error

    def _begin(self, patience: float) -> None:
        # SQLite's own waiting backs off to 100 ms, which lets a steady writer starve the others.
        deadline = time.monotonic() + patience
        self.run("PRAGMA busy_timeout = 2")
        try:
            while True:
                try:
                    self.run("BEGIN IMMEDIATE")
                    return
                except StoreBusy:
                    if time.monotonic() >= deadline:
                        raise
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    def _prepare(self) -> None:
        self.run("PRAGMA secure_delete = ON")
        self.run(f"PRAGMA journal_size_limit = {16 << 20}")
        if self._format() == FORMAT and self.value("PRAGMA journal_mode") == "wal":
            return
        from afterword.system import file_lock

        with file_lock(self.path.with_name("migration.lock")):
            self.rows("PRAGMA journal_mode = WAL")
            if 0 < self._format() < FORMAT:
                backups = self.path.with_name("backups")
                backups.mkdir(0o700, exist_ok=True)
                self.copy_to(backups / f"before-format-{self._format() + 1}.db")
            for number in range(self._format() + 1, FORMAT + 1):
                self._migrate(number)

    def _format(self) -> int:
        found = int(self.value("PRAGMA user_version"))
        if found > FORMAT:
            raise AfterwordError(
                f"{self.path} was written by a newer Afterword (format {found}; this one reads {FORMAT}). Upgrade Afterword."
            )
        return found

    def _migrate(self, number: int) -> None:
        if number == 1 and self.value("SELECT count(*) FROM sqlite_schema"):
            raise AfterwordError(
                f"{self.path} is another program's database. Move it, or set AFTERWORD_HOME elsewhere."
            )
        script = "\n".join(path.read_text(encoding="utf-8") for path in sorted(_MIGRATIONS[number - 1].glob("*.sql")))
        try:
            self._connection.executescript(f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {number};\nCOMMIT;")
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.Error) -> AfterwordError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return StoreBusy(f"{self.path} is locked by another process, so nothing was saved. Try again.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return AfterwordError(f"Cannot write to {self.path} ({error}). Free some disk space and try again.")
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return AfterwordError(f"{self.path} or its folder is read-only ({error}). Make both writable.")
        if isinstance(error, sqlite3.ProgrammingError):
            return AfterwordError(f"The store cannot be used: {error}")
        return StoreDamaged(f"{self.path} seems damaged ({error}). Run `afterword doctor --repair`.")
