"""The connection, its transactions and its migrations."""

from __future__ import annotations

import contextlib
import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from afterword.errors import AfterwordError, StoreBusy, StoreReadOnly
from afterword.files import replacing
from afterword.store import sqlite

_MIGRATIONS = sorted(folder for folder in Path(__file__).with_name("migrations").iterdir() if folder.name.isdigit())
FORMAT = len(_MIGRATIONS)
Row = tuple[Any, ...]
_LONG_WAIT = 1.0


def hash64(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "big", signed=True)


def as_json(value: object) -> str:
    """Also how a list reaches SQL: `IN (SELECT value FROM json_each(?))` has no limit on its length."""
    return msgspec.json.encode(value).decode()


def needs_upgrade(path: Path) -> bool:
    """Whether opening the store would first upgrade it, which takes minutes for a large one. Changes nothing."""
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=0.3)) as store:
            found = store.execute("PRAGMA user_version").fetchone()[0]
            unfinished = "SELECT 1 FROM meta WHERE name = 'terms changed'"
            return 0 < found < FORMAT or (found == FORMAT and bool(store.execute(unfinished).fetchall()))
    except sqlite3.Error:
        return False  # opening it says what is wrong


class Database:
    """One connection, for one thread at a time. SQLite's errors leave here as ours."""

    def __init__(self, path: Path, *, patience: float = 30.0) -> None:
        self.path = path
        self._patience = patience
        # Called once in each long wait for the write lock, to deal with a holder that will never let go.
        self.when_kept_waiting: Callable[[], object] = lambda: None
        self._with_durable_write: Callable[[], object] = lambda: None
        sqlite.check_version()
        try:
            self._open("")
        except StoreReadOnly:
            # A reader has to create the log's index, unless it is promised that nobody writes. With no log, nobody does.
            log = path.with_name(f"{path.name}-wal")
            if not path.exists() or (log.exists() and log.stat().st_size):
                raise
            self._open("?immutable=1")

    def _open(self, options: str) -> None:
        path = self.path
        try:
            if not path.exists():
                path.touch(0o600)
            self._connection = sqlite3.connect(
                path.absolute().as_uri() + options if options else path,
                uri=bool(options),
                timeout=self._patience,
                isolation_level=None,
                check_same_thread=False,
            )
        except (OSError, sqlite3.Error) as error:
            raise AfterwordError(f"Cannot open {path}: {error}. Check that its folder is writable.") from error
        try:
            self._prepare(is_immutable=bool(options))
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
        """One transaction, or a part of the open one that can fail by itself.

        `durable` waits for the disk, to outlast a power cut.
        """
        is_nested = self._connection.in_transaction
        if is_nested:
            self.run("SAVEPOINT nested")
        else:
            self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._begin(self._patience if patience is None else patience)
        try:
            if durable:
                self._with_durable_write()
            yield
            self.run("RELEASE nested" if is_nested else "COMMIT")
        except BaseException:
            # After some errors SQLite has rolled all back by itself.
            with contextlib.suppress(sqlite3.Error):
                for statement in ("ROLLBACK TO nested", "RELEASE nested") if is_nested else ("ROLLBACK",):
                    self._connection.execute(statement)
            raise

    @contextlib.contextmanager
    def adding_to_durable_writes(self, addition: Callable[[], object]) -> Iterator[None]:
        """Whatever `addition` writes is committed with each durable write, or not at all."""
        before, self._with_durable_write = self._with_durable_write, addition
        try:
            yield
        finally:
            self._with_durable_write = before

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
        began, has_waited_long = time.monotonic(), False
        self.run("PRAGMA busy_timeout = 2")
        try:
            while True:
                try:
                    self.run("BEGIN IMMEDIATE")
                    return
                except StoreBusy:
                    if (waited := time.monotonic() - began) >= patience:
                        raise
                    if waited > _LONG_WAIT and not has_waited_long:
                        has_waited_long = True
                        self.when_kept_waiting()
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    def _prepare(self, *, is_immutable: bool) -> None:
        # On macOS a plain fsync stops at the drive's cache. Elsewhere this does nothing.
        self.run("PRAGMA fullfsync = ON")
        self.run("PRAGMA secure_delete = ON")
        self.run(f"PRAGMA journal_size_limit = {16 << 20}")
        if self._format() == FORMAT and (is_immutable or self.value("PRAGMA journal_mode") == "wal"):
            return
        if is_immutable:
            raise StoreReadOnly(
                f"{self.path} has to be upgraded, but is read-only. Run `afterword status` where it is writable."
            )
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
        return sqlite.explain(error, self.path)
