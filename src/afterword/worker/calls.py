"""Library calls that run in the worker, where the models and the index are loaded already. `api.remote` sends them."""

from __future__ import annotations

import msgspec

from afterword.api.base import USES_MODELS
from afterword.api.served import Declined, Served
from afterword.errors import AfterwordError, BadInput


def perform(library: Served, request: int, body: bytes) -> bytes:
    name, arguments, options, agent = msgspec.json.decode(body)
    if name not in USES_MODELS:
        raise Declined
    try:
        with library.acting_for(agent, request):
            return msgspec.json.encode({"result": getattr(library, name)(*arguments, **options)})
    except AfterwordError as error:
        return msgspec.json.encode({"error": str(error), "bad_input": isinstance(error, BadInput)})
