"""Several machines with a clone of one project each, and the targets that they sync through."""

import os
import runpy
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from people import User

from afterword import Afterword

REMOTE = "git@example.com:acme/shop.git"
PROJECT = "example.com/acme/shop"
_SCRIPT = runpy.run_path(str(Path(__file__).parent.parent / "scripts/postgres.py"))
# Read now, because each test runs in an environment built from scratch.
_PROGRAMS, _IN_CI = _SCRIPT["find_programs"](), os.environ.get("CI") == "true"
PASSWORD = _SCRIPT["PASSWORD"]


def lacking(what):
    (pytest.fail if _IN_CI else pytest.skip)(f"{what} is not installed; run `scripts/postgres.py install`")


class Machine:
    """The library of one user, with `project` filled in."""

    def __init__(self, root, name, clock, *, remote=REMOTE, models=False):
        self.user, self.clock = User(root / name), clock
        self.folder = self.user.project("clone", remote)
        self.user.folder = self.folder
        self.user.configure(f'sync.author = "{name}"\nmodels.reranker = "none"')
        if not models:
            self.user.configure('models.embedder = "none"')
        self.open()

    def open(self):
        self.memory = Afterword(self.user.store, clock=self.clock)

    def close(self):
        self.memory.close()

    def __getattr__(self, name):
        return getattr(self.memory, name)

    def keep(self, text, **options):
        return self.memory.remember(text, **{"project": self.folder} | options).id

    def offer(self, text, **options):
        return self.keep(text, share=True, **options)

    def sync(self, target=None, **options):
        return self.memory.sync(target, **{"project": self.folder} | options)

    def texts(self):
        return sorted(memory.text for memory in self.memory.memories(project=self.folder))

    def state(self):
        """What every replica must agree on."""
        found = self.memory.memories(project=self.folder, history=True)
        rivals = {frozenset(conflict.ids) for conflict in self.memory.conflicts(project=self.folder)}
        return {m.id: (m.text, m.status, m.tags, m.cues, m.claim, m.superseded_by) for m in found}, rivals

    def write_raw(self, subject, kind, content, *, project=PROJECT, visibility="shared"):
        """An event that no command writes, as another program or version might."""
        with self.memory._home.change() as change:
            change.append(subject, project, visibility, kind, content)


@pytest.fixture
def machine(tmp_path, clock):
    with ExitStack() as stack:

        def make(name, **options):
            made = Machine(tmp_path, name, clock, **options)
            stack.callback(made.user.leave)
            stack.callback(made.close)
            return made

        yield make


class SharedFolder:
    def __init__(self, path):
        path.mkdir()
        self.path = self.address = path

    def files(self):
        return sorted(self.path.rglob("*.jsonl"))

    def holds(self, text):
        return any(text.encode() in path.read_bytes() for path in self.path.rglob("*") if path.is_file())


class Database:
    def __init__(self, port):
        self._port, self.name = port, "postgres"
        name = f"team_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {name}")
        self.name = name
        self.address = self.url("postgres")

    def url(self, role, password=PASSWORD):
        return f"postgresql://{role}{f':{password}' if password else ''}@127.0.0.1:{self._port}/{self.name}"

    def sql(self, statement, *values, role="postgres"):
        import psycopg

        with psycopg.connect(self.url(role), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def role(self, group):
        name = f"role_{uuid.uuid4().hex[:8]}"
        self.sql(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE afterword_{group}")
        return name

    def holds(self, text):
        rows = "SELECT e::text FROM afterword.events e UNION ALL SELECT w::text FROM afterword.words w"
        return any(text in row for (row,) in self.sql(rows))


@pytest.fixture(scope="session")
def postgres_port():
    if _PROGRAMS is None:
        lacking("PostgreSQL")
    with _SCRIPT["throwaway_server"](_PROGRAMS) as port:
        yield port


@pytest.fixture
def database(postgres_port):
    return Database(postgres_port)


@pytest.fixture
def folder(tmp_path):
    return SharedFolder(tmp_path / "shared drive")


@pytest.fixture(params=["folder", "database"])
def target(request):
    return request.getfixturevalue(request.param)
