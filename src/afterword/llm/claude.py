"""The user's own Claude Code as a plain LLM: no tools, hooks, MCP servers, instruction files or transcript."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from afterword import system
from afterword.llm.calls import Call, LlmError, LlmUnavailable, Reply
from afterword.settings.llm import Llm
from afterword.store.database import as_json

_REFUSAL = re.compile(
    r"log ?in|logged in|api key|authenticat|credit|billing|quota|\blimit\b|overloaded|connect", re.IGNORECASE
)


@dataclass(frozen=True)
class _Result:
    result: str = ""
    is_error: bool = False
    structured_output: Any = None
    usage: dict[str, Any] = field(default_factory=dict)


def send(settings: Llm, call: Call) -> Reply:
    command = [str(Path(settings.command).expanduser()), "-p", "--safe-mode", "--model", call.model, "--tools", ""]
    command += ["--no-session-persistence", "--system-prompt", call.system]
    command += ["--output-format", "json", "--json-schema", as_json(call.schema)]
    code, output, errors = _run(command, call)
    try:
        done = msgspec.json.decode(output, type=_Result)
    except msgspec.DecodeError:
        done = _Result(result=output + errors, is_error=True)
    if code or done.is_error:
        if _REFUSAL.search(done.result):
            raise LlmUnavailable("Claude Code is logged out, offline or at its usage limit. Run `claude` to see which.")
        raise LlmError(
            f"`claude -p` gave no answer (exit code {code}). Check that Claude Code works and is up to date."
        )
    spent = sum(value for name, value in done.usage.items() if name.endswith("_tokens") and isinstance(value, int))
    return Reply(done.result if done.structured_output is None else as_json(done.structured_output), spent)


def _run(command: list[str], call: Call) -> tuple[int, str, str]:
    # Claude Code refuses to start inside what it takes for one of its own sessions.
    environment = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
    with tempfile.TemporaryDirectory(prefix="afterword-") as neutral:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=neutral,
                env=environment | {"AFTERWORD_INSIDE": "1"},
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise LlmUnavailable(
                f"Cannot run {command[0]}: {error.strerror}. Put its full path in llm.command."
            ) from error
        with child:
            try:
                output, errors = child.communicate(call.prompt, call.timeout)
            except subprocess.TimeoutExpired as error:
                raise call.too_slow() from error
            finally:
                if child.returncode is None:
                    system.kill(child.pid, group=True)
    return child.returncode, output, errors
