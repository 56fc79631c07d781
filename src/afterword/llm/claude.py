"""The user's own Claude Code as a plain LLM: no tools, hooks, MCP servers, instruction files or transcript."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from afterword.llm import programs
from afterword.llm.calls import Call, Reply
from afterword.settings.llm import Llm
from afterword.store.database import as_json

_KEY = "ANTHROPIC_API_KEY"
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1", "MAX_THINKING_TOKENS": "2048"}


@dataclass(frozen=True)
class _Result:
    type: str = "result"
    result: str = ""
    is_error: bool = False
    structured_output: Any = None
    usage: dict[str, Any] = field(default_factory=dict)


def send(settings: Llm, call: Call) -> Reply:
    # In plan mode, which may be the user's default, Claude Code puts a dearer model in Haiku's place.
    arguments = ["-p", "--safe-mode", "--permission-mode", "default", "--model", call.model, "--tools", ""]
    arguments += ["--no-session-persistence", "--system-prompt", call.system]
    arguments += ["--output-format", "json", "--json-schema", as_json(call.schema)]
    with programs.started("claude", call, settings.command) as claude:
        # `claude -p` bills any key that it inherits, and the worker's may be some project's own.
        withheld = {} if settings.key_variable == _KEY else {_KEY: None}
        done = _result(ran := claude.run(arguments, claude.prompt, _VARIABLES | withheld))
        if withheld and done and done.is_error and "not logged in" in done.result.lower() and _key_is_its_login():
            done = _result(ran := claude.run(arguments, claude.prompt, _VARIABLES))
        if done is None or ran.code or done.is_error:
            raise claude.failure(ran, done.result if done else None)
    spent = sum(value for name, value in done.usage.items() if name.endswith("_tokens") and isinstance(value, int))
    text = done.result if done.structured_output is None else as_json(done.structured_output)
    return Reply(programs.restored(text), spent)


def _result(ran: programs.Ran) -> _Result | None:
    """With the `verbose` setting, the output is a list of every message."""
    try:
        decoded = msgspec.json.decode(ran.output, type=_Result | list[_Result])
    except msgspec.DecodeError:
        return None
    messages = decoded if isinstance(decoded, list) else [decoded]
    return next((message for message in reversed(messages) if message.type == "result"), None)


def _key_is_its_login() -> bool:
    """For a Claude Code with no account. It asks about each key that it finds, and records a no by the key's end."""
    key = os.environ.get(_KEY, "").strip()
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()).expanduser() / ".claude.json"
    try:
        recorded = msgspec.json.decode(state.read_bytes())
        answers = recorded.get("customApiKeyResponses", {})
        if key[-20:] in answers.get("rejected", ()):
            return False
        return bool(key) and (key[-20:] in answers.get("approved", ()) or not recorded.get("oauthAccount"))
    except (OSError, msgspec.DecodeError, AttributeError, TypeError):
        return bool(key)
