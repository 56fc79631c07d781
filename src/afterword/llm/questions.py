"""Asking the configured provider, within the daily cap and a bounded number of attempts."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from afterword.home import Home
from afterword.llm import replies
from afterword.llm.calls import PROGRAMS, Call, LlmBusy, LlmCapped, LlmError, LlmSlow, LlmUnavailable, Reply, Task
from afterword.settings.llm import Llm
from afterword.store import spend
from afterword.store.database import as_json
from afterword.store.spend import Spent
from afterword.text.sizes import tokens
from afterword.times import day

T = TypeVar("T")
_DEFAULT_MODELS = {"claude": "haiku", "gemini": "flash", "anthropic": "claude-haiku-4-5"}
_SEARCH_PATH = "agent_programs_path"
_LONGEST_WAIT = 20  # seconds; a server that asks for more is left for a later run


@dataclass(frozen=True, slots=True)
class Usage:
    provider: str
    today: Spent
    in_all: Spent
    daily_tokens: int


def available(home: Home) -> bool:
    """Whether the user has turned an LLM on for every task. It may still fail."""
    return provider_for(home) is not None


def provider_for(home: Home, host: str | None = None) -> str | None:
    """Who may be sent a text. With `agent`, that is only the program that it came from."""
    provider = home.settings.llm.provider
    if provider == "agent":
        return host if host in PROGRAMS and host in (home.settings.llm.programs or PROGRAMS) else None
    return None if provider == "none" else provider


def note_programs(home: Home) -> None:
    """Remember where this terminal finds the agent programs, and the Node.js that some of them start with."""
    folders = dict.fromkeys(
        str(Path(found).absolute().parent) for found in map(shutil.which, (*PROGRAMS, "node")) if found
    )
    if folders:
        with home.db.write():
            home.db.set_meta(_SEARCH_PATH, os.pathsep.join(folders))


def engine(home: Home, task: Task, host: str | None = None) -> str:
    """A name such as `openai/qwen`."""
    provider = provider_for(home, host)
    return f"{provider}/{_model(home.settings.llm, provider, task) or 'default'}" if provider else "none"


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
    host: str | None = None,
) -> T:
    """The reply as a `schema`, which is a dataclass. Secrets and private parts are never sent. Raises `LlmError`.

    `host` is the agent program that the text came from.
    """
    if not (provider := provider_for(home, host)):
        raise LlmUnavailable(
            "No LLM is turned on for this. Choose one with `afterword config set llm.provider claude`."
        )
    settings, storable, shape = home.settings.llm, home.storable(), replies.json_schema(schema)
    first = call = Call(
        model=_model(settings, provider, task),
        system=f"{storable(system)}\n\nReply with one JSON object that fits this schema:\n{as_json(shape)}",
        prompt=storable(prompt),
        schema=shape,
        timeout=timeout or settings.timeout_seconds,
        search_path=home.db.meta(_SEARCH_PATH, ""),
    )
    for attempt in range(1, attempts or settings.attempts):
        try:
            return _try(home, provider, task, call, schema)
        except LlmBusy as error:
            if error.retry_after > _LONGEST_WAIT:
                raise
            time.sleep(error.retry_after or 0.5 * 2 ** (attempt - 1))
        except (LlmUnavailable, LlmSlow):
            raise
        except LlmError as error:
            call = replace(first, prompt=f"{first.prompt}\n\nYour last attempt failed. {error}")
    return _try(home, provider, task, call, schema)


def _model(settings: Llm, provider: str, task: Task) -> str:
    named: str = getattr(settings, f"{task}_model") or settings.model
    if settings.provider == "agent":
        # No one name suits all three programs.
        named = getattr(settings, f"{provider}_model")
    return named or _DEFAULT_MODELS.get(provider, "")


def _provider(name: str) -> Callable[[Llm, Call], Reply]:
    # urllib and ssl are slow to import, and most commands never call an LLM.
    from afterword.llm import claude, codex, gemini, servers

    programs = {"claude": claude.send, "codex": codex.send, "gemini": gemini.send}
    return {**programs, "anthropic": servers.anthropic, "openai": servers.openai}[name]


def _try(home: Home, provider: str, task: Task, call: Call, schema: type[T]) -> T:
    db, settings, today = home.db, home.settings.llm, day(home.now())
    # Charged in advance, so that parallel calls and calls that never return count against the cap too.
    charged = cost = tokens(call.system + call.prompt)
    with db.write():
        if spend.since(db, today).tokens + charged > settings.daily_tokens:
            raise LlmCapped(
                f"This call would pass the daily cap of {settings.daily_tokens:,} tokens. "
                "Wait until tomorrow (UTC), or raise llm.daily_tokens."
            )
        spend.add(db, today, task, Spent(calls=1, tokens=charged))
    failed = True
    try:
        reply = _provider(provider)(settings, call)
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
