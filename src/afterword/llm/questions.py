"""Asking the configured provider, within the daily cap and a bounded number of attempts."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from afterword.home import Home
from afterword.llm import replies
from afterword.llm.calls import Call, LlmBusy, LlmError, LlmUnavailable, Reply, Task
from afterword.settings.llm import Llm
from afterword.store import spend
from afterword.store.database import as_json
from afterword.store.spend import Spent
from afterword.text.sizes import tokens
from afterword.times import day

T = TypeVar("T")
_DEFAULT_MODELS = {"claude": "haiku", "anthropic": "claude-haiku-4-5"}


@dataclass(frozen=True, slots=True)
class Usage:
    provider: str
    today: Spent
    in_all: Spent
    daily_tokens: int


def available(home: Home) -> bool:
    """Whether the user has turned an LLM on. It may still fail."""
    return home.settings.llm.provider != "none"


def engine(home: Home, task: Task) -> str:
    """A name such as `openai/qwen`."""
    return f"{home.settings.llm.provider}/{_model(home.settings.llm, task)}" if available(home) else "none"


def usage(home: Home) -> Usage:
    settings = home.settings.llm
    today = spend.since(home.db, day(home.now()))
    return Usage(settings.provider, today, spend.since(home.db), settings.daily_tokens)


def ask(
    home: Home,
    task: Task,
    system: str,
    prompt: str,
    schema: type[T],
    *,
    timeout: float | None = None,
    attempts: int | None = None,
) -> T:
    """The reply as a `schema`, which is a dataclass. Secrets and private parts are never sent. Raises `LlmError`."""
    if not available(home):
        raise LlmUnavailable("No LLM is turned on. Choose one with `afterword config set llm.provider claude`.")
    settings, storable, shape = home.settings.llm, home.storable(), replies.json_schema(schema)
    first = call = Call(
        model=_model(settings, task),
        system=f"{storable(system)}\n\nReply with one JSON object that fits this schema:\n{as_json(shape)}",
        prompt=storable(prompt),
        schema=shape,
        timeout=timeout or settings.timeout_seconds,
    )
    for attempt in range(1, attempts or settings.attempts):
        try:
            return _try(home, task, call, schema)
        except LlmBusy:
            time.sleep(0.5 * 2 ** (attempt - 1))
        except LlmUnavailable:
            raise
        except LlmError as error:
            call = replace(first, prompt=f"{first.prompt}\n\nYour last attempt failed. {error}")
    return _try(home, task, call, schema)


def _model(settings: Llm, task: Task) -> str:
    return getattr(settings, f"{task}_model") or settings.model or _DEFAULT_MODELS.get(settings.provider, "default")


def _provider(name: str) -> Callable[[Llm, Call], Reply]:
    # urllib and ssl are slow to import, and most commands never call an LLM.
    from afterword.llm import claude, servers

    return {"claude": claude.send, "anthropic": servers.anthropic, "openai": servers.openai}[name]


def _try(home: Home, task: Task, call: Call, schema: type[T]) -> T:
    db, settings, today = home.db, home.settings.llm, day(home.now())
    # Charged in advance, so that parallel calls and calls that never return count against the cap too.
    charged = cost = tokens(call.system + call.prompt)
    with db.write():
        if spend.since(db, today).tokens + charged > settings.daily_tokens:
            raise LlmUnavailable(
                f"This call would pass the daily cap of {settings.daily_tokens:,} tokens. "
                "Wait until tomorrow (UTC), or raise llm.daily_tokens."
            )
        spend.add(db, today, task, Spent(calls=1, tokens=charged))
    failed = True
    try:
        reply = _provider(settings.provider)(settings, call)
        cost = reply.tokens or charged + tokens(reply.text)
        answer = replies.read(reply.text, schema)
        failed = False
        return answer
    except LlmUnavailable:
        cost = 0
        raise
    finally:
        with db.write():
            spend.add(db, today, task, Spent(failures=failed, tokens=cost - charged))
