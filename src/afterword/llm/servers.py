"""The Anthropic API, and servers that speak OpenAI's chat protocol."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from afterword.llm import replies
from afterword.llm.calls import LONGEST_REPLY, Call, LlmError, LlmSlow, LlmUnavailable, Reply
from afterword.llm.exchange import LlmUnreachable, Rejected, exchange, foreign
from afterword.settings.llm import Llm
from afterword.text.sizes import tokens

_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)
_CONTEXT_STEP = 8192  # Ollama loads its model again for each new size of context
Options = dict[str, Any]

# What this process has found out: the options that each model refuses, and which servers are Ollama.
_refused: dict[tuple[str, str], set[str]] = {}
_is_ollama: dict[str, bool] = {}


def anthropic(settings: Llm, call: Call) -> Reply:
    messages = [{"role": "user", "content": call.prompt}]
    plain = {"model": call.model, "max_tokens": LONGEST_REPLY, "system": call.system, "messages": messages}
    schema = replies.strict(call.schema)
    options = {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
    headers = {"x-api-key": _key(settings.key_variable or "ANTHROPIC_API_KEY"), "anthropic-version": "2023-06-01"}
    base = (settings.url or "https://api.anthropic.com").rstrip("/").removesuffix("/v1")
    answer = _post(f"{base}/v1/messages", headers, plain, options, call)
    try:
        text = "".join(block.get("text", "") for block in answer["content"])
        return Reply(text, _tokens(answer.get("usage"), ("input_tokens", "output_tokens")))
    except _MALFORMED as error:
        raise foreign() from error


def openai(settings: Llm, call: Call) -> Reply:
    if not settings.url:
        raise LlmUnavailable("The server has no address. Run `afterword config set llm.url http://127.0.0.1:8080/v1`.")
    messages = [{"role": "system", "content": call.system}, {"role": "user", "content": call.prompt}]
    headers = {"Authorization": f"Bearer {_key(settings.key_variable)}"} if settings.key_variable else {}
    base = settings.url.rstrip("/").removesuffix("/chat/completions")
    try:
        if not headers and _answers_as_ollama(root := base.removesuffix("/v1"), call):
            return _ollama(root, messages, call)
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": call.schema}}
        options = {"response_format": shape, "max_tokens": LONGEST_REPLY, "temperature": 0}
        url = f"{base}{'' if urlsplit(base).path else '/v1'}/chat/completions"
        answer = _post(url, headers, {"model": call.model or "default", "messages": messages}, options, call)
        text = str(answer["choices"][0]["message"]["content"] or "")
        return Reply(text, _tokens(answer.get("usage"), ("prompt_tokens", "completion_tokens")))
    except _MALFORMED as error:
        raise foreign() from error


def _answers_as_ollama(root: str, call: Call) -> bool:
    if root not in _is_ollama:
        try:
            _is_ollama[root] = list(exchange(f"{root}/api/version", {}, None, call)) == ["version"] and bool(
                "models" in exchange(f"{root}/api/tags", {}, None, call)
            )
        except (LlmUnreachable, LlmSlow):
            raise
        except (LlmError, TypeError):
            _is_ollama[root] = False
    return _is_ollama[root]


def _ollama(root: str, messages: list[dict[str, str]], call: Call) -> Reply:
    """In its own protocol, because in OpenAI's the context cannot be set, and a longer prompt is silently cut."""
    installed = () if call.model else exchange(f"{root}/api/tags", {}, None, call)["models"]
    # A cloud model is not where the user said that their text may go.
    local = (found["name"] for found in installed if not re.search("embed|cloud", found["name"]))
    if not (model := call.model or next(local, "")):
        raise LlmUnavailable("Ollama has no model. Fetch one with `ollama pull`, or name one in llm.model.")
    context = ((tokens(call.system + call.prompt) + LONGEST_REPLY // 2) // _CONTEXT_STEP + 1) * _CONTEXT_STEP
    options = {"num_ctx": context, "num_predict": LONGEST_REPLY, "temperature": 0}
    body = {"model": model, "messages": messages, "stream": False, "format": call.schema, "options": options}
    answer = exchange(f"{root}/api/chat", {}, body, call)
    return Reply(str(answer["message"]["content"]), _tokens(answer, ("prompt_eval_count", "eval_count")))


def _post(url: str, headers: dict[str, str], plain: Options, options: Options, call: Call) -> Any:
    """Each of the options is refused by some server or model. One that was is left out from then on."""
    refused = set(_refused.get((url, call.model), ()))
    while True:
        offered = {name: value for name, value in options.items() if name not in refused}
        if "max_tokens" in refused and "max_completion_tokens" not in refused:
            offered["max_completion_tokens"] = LONGEST_REPLY
        try:
            answer = exchange(url, headers, plain | offered, call)
        except Rejected as error:
            if not offered:
                raise
            refused |= {name for name in offered if name in error.said} or {*offered, "max_completion_tokens"}
        else:
            _refused[url, call.model] = refused
            return answer


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise LlmUnavailable(f"The variable {variable} holds no key. Set it, or name another in llm.key_variable.")
    return key


def _tokens(usage: Any, names: Sequence[str]) -> int:
    return max(0, min(sum(int((usage or {}).get(name) or 0) for name in names), 10**9))
