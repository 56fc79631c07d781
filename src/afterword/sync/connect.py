"""Reaching a PostgreSQL target, and bringing its schema up to date. Its errors leave here as ours, without passwords."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from afterword.errors import AfterwordError, BadInput
from afterword.sync.addresses import UNREADABLE
from afterword.sync.transport import printable

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError as missing:
    raise AfterwordError(
        "Sync through PostgreSQL needs psycopg. Install Afterword again with its extra, as in `uv tool install '.[postgres]'`."
    ) from missing

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]
Refusal = psycopg.Error
_SCHEMA = Path(__file__).with_name("schema")
_STEPS = sorted(_SCHEMA.glob("[0-9]*.sql"))
# So that a server that stops answering cannot hold the worker for long. The URL may say otherwise.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "tcp_user_timeout": "60000",
    "application_name": "afterword",
}


@contextlib.contextmanager
def connected(address: str, secrets: Mapping[str, str]) -> Iterator[Connection]:
    """Each statement is a transaction of its own."""
    try:
        given = conninfo_to_dict(address)
    except (psycopg.Error, UnicodeError):
        raise BadInput(UNREADABLE) from None
    if given.keys() & {"password", "sslpassword"}:
        # It was spelled so oddly that it is still in the address, which is about to be saved.
        raise BadInput(UNREADABLE)
    options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8", **secrets}
    try:
        # Statements are not prepared, so that a pooler in transaction mode works.
        with psycopg.connect(autocommit=True, prepare_threshold=None, **options) as connection:
            yield connection
    except (psycopg.Error, UnicodeError) as error:
        raise AfterwordError(_explained(address, error, secrets)) from None


def _explained(address: str, error: Exception, secrets: Mapping[str, str]) -> str:
    # Later lines may quote a row.
    cause = str(error).partition("\n")[0]
    for secret in filter(None, secrets.values()):
        cause = cause.replace(secret, "…")
    advice = "Check the URL and the server; nothing is lost meanwhile."
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        advice = "The database's owner must sync once, and then grant this role afterword_member or afterword_reader."
    elif "password" in cause:
        advice = "Afterword never saves a password: put it in ~/.pgpass or PGPASSWORD."
    return f"Cannot sync with {address}: {printable(cause, 300).rstrip('.')}. {advice}"


def value(connection: Connection, sql: str, *values: object) -> Any:
    row = connection.execute(sql, values or None).fetchone()
    return row[0] if row else None


def has_table(connection: Connection, name: str) -> bool:
    return bool(value(connection, "SELECT to_regclass(%s) IS NOT NULL", f"afterword.{name}"))


def version(connection: Connection) -> int:
    found = (
        int(value(connection, "SELECT count(*) FROM afterword.versions")) if has_table(connection, "versions") else 0
    )
    if found > len(_STEPS):
        raise AfterwordError(f"A newer Afterword has set the server up (schema {found}). Upgrade Afterword.")
    return found


def migrate(connection: Connection) -> None:
    if version(connection) == len(_STEPS) and not _could_add_vectors(connection):
        return
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('afterword.migrating'))")
        if not value(connection, "SELECT count(*) FROM pg_namespace WHERE nspname = 'afterword'"):
            connection.execute("CREATE SCHEMA afterword")
        connection.execute("CREATE TABLE IF NOT EXISTS afterword.versions (number integer PRIMARY KEY)")
        done = version(connection)
        for number, step in enumerate(_STEPS[done:], done + 1):
            connection.execute(step.read_bytes())
            connection.execute("INSERT INTO afterword.versions VALUES (%s)", [number])
        for name in ("vectors.sql", "roles.sql"):
            connection.execute((_SCHEMA / name).read_bytes())


def _could_add_vectors(connection: Connection) -> bool:
    """Whether pgvector has been installed since the schema was made."""
    sql = "SELECT to_regtype('halfvec') IS NOT NULL AND has_schema_privilege('afterword', 'CREATE')"
    return not has_table(connection, "vectors") and bool(value(connection, sql))
