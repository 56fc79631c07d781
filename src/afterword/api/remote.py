"""The library as the faces open it: methods that use models run in the worker, which has them loaded, or else here."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from afterword import background, wire
from afterword.api import Afterword
from afterword.errors import AfterwordError, BadInput, StoreReadOnly, WorkerLost
from afterword.records import Memory
from afterword.search.heat import heat
from afterword.store import requests


class Remote(Afterword):
    def _with_models(
        self, method: Callable[..., object], arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> object:
        sent = dict(options)
        if "project" in inspect.signature(method).parameters:
            # The worker has another current folder, in which a project's name might be that of a folder.
            given = options.get("project")
            place = self._project(given)
            sent["project"] = self._folder(given) if Path(given or ".").expanduser().is_dir() else place.key
        try:
            # What JSON cannot carry exactly, such as NaN or a lone surrogate, is dealt with here.
            call = [method.__name__, arguments, sent, self._home.agent]
            body = json.dumps(call, allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError):
            return method(self, *arguments, **options)
        request = wire.new_request()
        try:
            answer = background.ask(self._home.path, "call", body, request)
        except WorkerLost:
            self._take_back(request)
            answer = None
        if answer is None:
            return method(self, *arguments, **options)
        reply = msgspec.json.decode(answer)
        if "error" in reply:
            raise (BadInput if reply["bad_input"] else AfterwordError)(reply["error"])
        return msgspec.convert(reply["result"], get_type_hints(method)["return"])

    def _take_back(self, request: int) -> None:
        """Returns only if the worker has not carried it out, and now never will."""
        try:
            is_ours = requests.withdraw(self._home.db, request)
        except StoreReadOnly:
            return  # then this process cannot do it a second time either
        if not is_ours:
            raise AfterwordError(
                "The change was saved, but the worker stopped before it could report. `afterword log` shows the change."
            )


class ForAgent(Remote):
    """For the MCP server, which loads no model, and whose caller is an agent even if its host does not say which."""

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._home.models = "none"
        self._home.agent = self._home.agent or "agent-session:mcp:unknown"

    def heat(self, memories: list[Memory]) -> list[float]:
        return heat(self._home, memories)


def take_over(home: Path, request: int, *, is_silent: bool) -> None:
    """After the worker was lost with a command. Returns only if it is safe to run that command again."""
    if is_silent:
        background.check_on(home)
    with Remote(home) as library:
        library._take_back(request)
