"""What every part of the library shares."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from afterword import background, projects, system
from afterword.errors import BadInput
from afterword.home import Home, home_path
from afterword.projects import Folder, Project
from afterword.session import spool
from afterword.store.database import needs_upgrade
from afterword.store.memories import Scope
from afterword.text.clean import clean
from afterword.times import parse_past, to_ms, utc_now

Method = TypeVar("Method", bound=Callable[..., object])
USES_MODELS: set[str] = set()


def uses_models(method: Method) -> Method:
    """Marks a method that the MCP server and the command line hand to the worker, which has the models loaded.

    Its arguments must survive JSON, with `project` the only path. Its return type must be one that msgspec can decode,
    and importable from the method's module at run time.
    """

    @functools.wraps(method)
    def routed(self: Base, /, *arguments: Any, **options: Any) -> object:
        return self._with_models(method, arguments, options)

    USES_MODELS.add(method.__name__)
    return cast("Method", routed)


def check_limit(limit: int | None, offset: int = 0) -> int:
    """As SQL takes it: -1 for no limit."""
    if (limit is not None and not (isinstance(limit, int) and 1 <= limit < 2**31)) or not 0 <= offset < 2**31:
        raise BadInput(f"The limit must be a whole number from 1, and the offset from 0, not {limit!r} and {offset!r}.")
    return -1 if limit is None else limit


def _upgrade(home: Path) -> None:
    """Others wait here for as long as it takes, where they would give up on the store's own lock."""
    background.stop_if_outdated(home)
    with system.file_lock(lock := home / "upgrade.lock"):
        Home(home).close()
    with contextlib.suppress(OSError):
        lock.unlink()


class Base:
    def __init__(self, home: str | os.PathLike[str] | None = None, *, clock: Callable[[], datetime] = utc_now) -> None:
        path = home_path(home)
        if needs_upgrade(path / "memory.db"):
            _upgrade(path)
        self._home = Home(path, clock=clock)
        self._home.db.when_kept_waiting = functools.partial(background.replace_if_frozen, path)
        spool.drain_if_free(self._home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store. Leaving a `with` block does this."""
        self._home.close()

    def _with_models(
        self, method: Callable[..., object], arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> object:
        return method(self, *arguments, **options)

    def _folder(self, project: Folder) -> str:
        """Where the caller is: the folder that was given, else the root of the project that was named."""
        folder = Path(project or ".").expanduser()
        return str(folder.absolute() if folder.is_dir() else self._project(project).root or "")

    def _scope(
        self,
        project: Folder,
        all_projects: bool,
        branch: str | None,
        file: str | None,
        host: str | None,
        since: str | datetime | None,
        until: str | datetime | None,
    ) -> Scope:
        place, now = self._project(project), self._home.now()
        start, end = parse_past(since, now, "--since"), parse_past(until, now, "--until", end_of_day=True)
        if start and end and start > end:
            raise BadInput("--since is later than --until. Swap them.")
        return Scope(
            project=None if all_projects else place.key,
            file=place.relative(clean(file)).strip("/") if file else None,
            branch=clean(branch) if branch else None,
            host=clean(host).lower() if host else None,
            since=to_ms(start) if start else None,
            until=to_ms(end) if end else None,
        )

    def _project(self, given: Folder, *, writing: bool = False) -> Project:
        return projects.find(self._home.db, given, register=writing)
