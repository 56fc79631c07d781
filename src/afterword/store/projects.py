"""Known projects and their other names."""

from __future__ import annotations

from afterword.store.database import Database


def known_as(db: Database, alias: str) -> str | None:
    found: str | None = db.value("SELECT project FROM project_aliases WHERE alias = ?", alias)
    return found


def canonical(db: Database, key: str) -> str:
    return known_as(db, key) or key


def aliases(db: Database, project: str) -> list[str]:
    """Every key that the project's events may carry."""
    return [project, *db.column("SELECT alias FROM project_aliases WHERE project = ?1 AND alias != ?1", project)]


def place(db: Database, project: str) -> tuple[str, str | None] | None:
    """The folder where it was last written to, and that folder's birthmark."""
    return next(iter(db.rows("SELECT root, mark FROM projects WHERE project = ?", project)), None)


def with_mark(db: Database, mark: str) -> str | None:
    found: str | None = db.value("SELECT project FROM projects WHERE mark = ?", mark)
    return found


def roots(db: Database) -> dict[str, str]:
    return dict(db.rows("SELECT project, root FROM projects"))


def register(db: Database, project: str, root: str, mark: str | None, names: list[str]) -> None:
    db.run("INSERT OR REPLACE INTO projects VALUES (?, ?, ?)", project, root, mark)
    db.run_many("INSERT OR REPLACE INTO project_aliases VALUES (?, ?)", [(name, project) for name in {project, *names}])


def merge(db: Database, source: str, target: str) -> None:
    """Events keep the key that they were written with, which becomes an alias."""
    db.run("INSERT OR REPLACE INTO project_aliases VALUES (?, ?)", source, target)
    for table, columns in db.plain_tables().items():
        if table not in ("events", "heads") and "project" in dict(columns):
            record = ", record = json_set(record, '$.project', ?1)" if table in ("memories", "items") else ""
            db.run(f"UPDATE OR IGNORE {table} SET project = ?1{record} WHERE project = ?2", target, source)
            db.run(f"DELETE FROM {table} WHERE project = ?", source)
    db.set_meta("index_generation", db.meta("index_generation", 0) + 1)


def with_memories(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT project FROM memories WHERE project != ''")
