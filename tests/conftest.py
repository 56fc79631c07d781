import os
import sqlite3
from unittest import mock

import pytest
from hypothesis import settings
from people import Clock, User

from afterword import Afterword

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_report_header():
    return f"sqlite: {sqlite3.sqlite_version}"


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """Every test runs as a throwaway user, in this process too, so nothing can reach the real home."""
    person = User(tmp_path)
    monkeypatch.chdir(person.folder)
    with mock.patch.dict(os.environ, person.env | {"PYTEST_CURRENT_TEST": ""}, clear=True):
        yield person
        person.leave()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def memory(user, clock):
    with Afterword(user.store, clock=clock) as opened:
        yield opened


@pytest.fixture
def plain(user, clock):
    """The library with no models, for tests that do not need them."""
    user.do_without_models()
    with Afterword(user.store, clock=clock) as opened:
        yield opened


@pytest.fixture
def connected(user):
    """The library on the real clock and with no models, with Claude Code's hooks installed and the worker running."""
    user.do_without_models()
    with Afterword(user.store) as opened:
        opened.setup(["claude"])
        user.ask("worker", "wait")
        yield opened
