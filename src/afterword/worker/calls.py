"""Library calls that run in the worker, where the models and the index are loaded already."""

from __future__ import annotations

import functools
import json
import os
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from afterword import background
from afterword.api import Afterword
from afterword.api.base import USES_MODELS
from afterword.errors import AfterwordError, BadInput

_PATIENCE = 600.0


def perform(library: Afterword, body: bytes) -> bytes:
    """The worker's side."""
    name, arguments, options, library._home.agent = msgspec.json.decode(body)
    if name not in USES_MODELS:
        raise AfterwordError(f"The worker does not run {name!r}.")
    try:
        return msgspec.json.encode({"result": getattr(library, name)(*arguments, **options)})
    except AfterwordError as error:
        return msgspec.json.encode({"error": str(error), "bad_input": isinstance(error, BadInput)})


def prefer_worker(library: Afterword) -> Afterword:
    """Make the methods that use models try the worker first. With no worker they run here, as before."""
    for name in USES_MODELS:
        setattr(library, name, functools.partial(_call, library, name))
    return library


def _call(library: Afterword, name: str, /, *arguments: Any, **options: Any) -> Any:
    method, home = getattr(Afterword, name), library._home
    sent = dict(options)
    if "project" in method.__code__.co_varnames:
        # The worker has another current folder.
        project = Path(options.get("project") or ".").expanduser()
        sent["project"] = str(project.absolute()) if project.is_dir() else os.fspath(options["project"])
    try:
        # What JSON cannot carry exactly, such as NaN or a lone surrogate, is dealt with here.
        request = json.dumps([name, arguments, sent, home.agent], allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        request = b""
    reply = background.ask(home.path, "call", msgspec.Raw(request), _PATIENCE) if request else None
    if reply is None:
        return method(library, *arguments, **options)
    if "error" in reply:
        raise (BadInput if reply["bad_input"] else AfterwordError)(reply["error"])
    return msgspec.convert(reply["result"], get_type_hints(method)["return"])
