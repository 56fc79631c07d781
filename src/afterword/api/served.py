"""The library inside the worker, where it acts for one caller after another."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from afterword.api import Afterword
from afterword.home import Home
from afterword.models.loader import Access
from afterword.store import requests


class Declined(BaseException):
    """The caller has to do this itself. It is no `Exception`, so that nothing on the way mistakes it for a failure."""


class Served(Afterword):
    """For one of the worker's threads, which share a cache."""

    def __init__(self, home: Path, cache: dict[object, Any]) -> None:
        super().__init__(home)
        self._home.cache = cache
        # It would be this very process.
        self._home.db.when_kept_waiting = lambda: None

    def as_home(self, models: Access) -> Home:
        """For hooks and jobs, which act for nobody."""
        self._home.models, self._home.agent = models, None
        return self._home

    @contextlib.contextmanager
    def acting_for(self, agent: str | None, request: int) -> Iterator[None]:
        """The request is recorded with whatever it changes, so that its caller can find out even if this process dies."""
        home = self._home
        home.reload_settings()
        home.models, home.agent = "disk", agent
        with home.db.adding_to_durable_writes(partial(self._claim, request)):
            yield

    def _claim(self, request: int) -> None:
        if requests.is_withdrawn(self._home.db, request):
            raise Declined
        requests.claim(self._home.db, request)

    def has_done(self, request: int) -> bool:
        return requests.is_claimed(self._home.db, request)
