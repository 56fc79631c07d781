"""The user's own Codex as a plain LLM: no tools, hooks, MCP servers, skills or saved session.

It runs in the user's own Codex home. In a copy, a refreshed token would end the login in the original.
"""

from __future__ import annotations

import contextlib
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from afterword.llm import programs, replies
from afterword.llm.calls import Call, LlmUnavailable, Reply
from afterword.llm.programs import Program, Ran
from afterword.settings.llm import Llm
from afterword.store.database import as_json

_FEATURES_OFF = """hooks apps plugins remote_plugin shell_tool unified_exec view_image multi_agent multi_agent_v2 goals
image_generation browser_use computer_use sleep_tool tool_suggest memories shell_snapshot daemon_auto_start code_mode
unbounded_connection_retries""".split()
_OVERRIDES = {f"features.{feature}": "false" for feature in _FEATURES_OFF} | {
    "approval_policy": '"never"',
    "developer_instructions": '""',
    "include_environment_context": "false",
    "include_permissions_instructions": "false",
    "model_reasoning_effort": '"low"',
    "notify": "[]",
    "project_doc_max_bytes": "0",
    "skills.include_instructions": "false",
    "tools.experimental_request_user_input.enabled": "false",
    "tools.update_plan.enabled": "false",
    "web_search": '"disabled"',
}
# The tools that remain come with the model's entry in the catalogue.
_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
}
_SMALL_MODEL = re.compile(r"-(?:luna|mini)$")
_UNKNOWN_FIELD = re.compile(r"unknown configuration field `([\w.]+)`")


def send(settings: Llm, call: Call) -> Reply:
    config = _config()
    with programs.started("codex", call) as codex:
        overrides = _OVERRIDES | {"model_instructions_file": as_json(codex.file("instructions.md", call.system))}
        if servers := config.get("mcp_servers"):
            overrides["mcp_servers"] = (
                "{" + ", ".join(f"{as_json(name)} = {{enabled = false}}" for name in servers) + "}"
            )
        if models := _catalogue(codex):
            listed = as_json({"models": [model | _WITHOUT_TOOLS for model in models]})
            overrides["model_catalog_json"] = as_json(codex.file("models.json", listed))
        arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--json", "--sandbox", "read-only"]
        # Another provider may not have OpenAI's models, so there the user's own choice stands.
        if model := call.model or (config.get("model_provider", "openai") == "openai" and _small(models)):
            arguments += ["--model", model]
        if schema := replies.strict(call.schema):
            arguments += ["--output-schema", codex.file("schema.json", as_json(schema))]
        return _reply(codex, _run(codex, arguments, overrides))


def _config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser() / "config.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise LlmUnavailable(f"Cannot read {path}, so Codex's servers cannot be switched off. Correct it.") from error


def _catalogue(codex: Program) -> list[dict[str, Any]]:
    """Empty for a Codex that is too old to give it."""
    try:
        listed = msgspec.json.decode(codex.run(["debug", "models"]).output)
        return msgspec.convert(listed["models"], list[dict[str, Any]])
    except (msgspec.MsgspecError, KeyError, TypeError):
        return []


def _small(models: list[dict[str, Any]]) -> str:
    names = (str(model.get("slug")) for model in models if model.get("visibility") == "list")
    return next(filter(_SMALL_MODEL.search, names), "")


def _run(codex: Program, arguments: list[str], overrides: dict[str, str]) -> Ran:
    # `codex exec` prefers this key to the login.
    logged_in = "CODEX_API_KEY" in os.environ and not codex.run(["login", "status"], "", {"CODEX_API_KEY": None}).code
    while True:
        flags = [part for name, value in overrides.items() for part in ("-c", f"{name}={value}")]
        ran = codex.run([*arguments, *flags, "-"], codex.prompt, {"CODEX_API_KEY": None} if logged_in else {})
        # Codex refuses to start over a switch that its version lacks, and what it lacks needs no switching off.
        unknown = _UNKNOWN_FIELD.search(ran.errors) if ran.code else None
        if not unknown or unknown[1] not in overrides:
            return ran
        del overrides[unknown[1]]


def _reply(codex: Program, ran: Ran) -> Reply:
    text, problem, spent = None, None, 0
    for line in ran.output.split("\n"):
        with contextlib.suppress(msgspec.DecodeError, KeyError, TypeError):
            event = msgspec.json.decode(line)
            if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
                text = str(event["item"]["text"])
            elif event["type"] == "turn.completed":
                spent += event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
            elif event["type"] == "turn.failed":
                problem = str(event["error"]["message"])
    if ran.code or text is None:
        raise codex.failure(ran, problem if ran.code else "")
    return Reply(programs.restored(text), spent)
