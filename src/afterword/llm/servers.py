"""The Anthropic API, and servers that speak OpenAI's chat protocol."""

from __future__ import annotations

import http.client
import os
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

import msgspec

from afterword.llm.calls import LONGEST_REPLY, Call, LlmBusy, LlmError, LlmUnavailable, Reply
from afterword.settings.llm import Llm
from afterword.store.database import as_json

_LARGEST_BODY = 4 << 20
_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)
_ADVICE = {
    401: "Check the key, and llm.key_variable.",
    402: "Check the account's credit.",
    403: "Check the key, and llm.key_variable.",
    404: "Check llm.url and llm.model.",
    429: "Its rate or usage limit is reached: try again later.",
}


class _Rejected(LlmError):
    """The server did not accept this request as written."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to an address that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def anthropic(settings: Llm, call: Call) -> Reply:
    body = {
        "model": call.model,
        "max_tokens": LONGEST_REPLY,
        "system": call.system,
        "messages": [{"role": "user", "content": call.prompt}],
        "tools": [{"name": "reply", "description": "Give your reply.", "input_schema": call.schema}],
        "tool_choice": {"type": "tool", "name": "reply"},
    }
    headers = {"x-api-key": _key(settings.key_variable or "ANTHROPIC_API_KEY"), "anthropic-version": "2023-06-01"}
    base = (settings.url or "https://api.anthropic.com").rstrip("/").removesuffix("/v1")
    answer = _post(f"{base}/v1/messages", headers, body, call)
    try:
        given = [as_json(block["input"]) for block in answer["content"] if block["type"] == "tool_use"]
        text = given[0] if given else "".join(block.get("text", "") for block in answer["content"])
        return Reply(text, _tokens(answer, "input_tokens", "output_tokens"))
    except _MALFORMED as error:
        raise _foreign() from error


def openai(settings: Llm, call: Call) -> Reply:
    if not settings.url:
        raise LlmUnavailable("The server has no address. Run `afterword config set llm.url http://127.0.0.1:8080/v1`.")
    messages = [{"role": "system", "content": call.system}, {"role": "user", "content": call.prompt}]
    plain = {"model": call.model, "messages": messages}
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": call.schema}}
    headers = {"Authorization": f"Bearer {_key(settings.key_variable)}"} if settings.key_variable else {}
    base = settings.url.rstrip("/").removesuffix("/chat/completions")
    url = f"{base}{'' if urlsplit(base).path else '/v1'}/chat/completions"
    try:
        answer = _post(
            url, headers, plain | {"response_format": shape, "max_tokens": LONGEST_REPLY, "temperature": 0}, call
        )
    except _Rejected:
        # Each of those three options is refused by some server or model.
        answer = _post(url, headers, plain, call)
    try:
        text = str(answer["choices"][0]["message"]["content"] or "")
        return Reply(text, _tokens(answer, "prompt_tokens", "completion_tokens"))
    except _MALFORMED as error:
        raise _foreign() from error


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise LlmUnavailable(f"The variable {variable} holds no key. Set it, or name another in llm.key_variable.")
    return key


def _tokens(answer: Any, *names: str) -> int:
    return max(0, min(sum(int((answer.get("usage") or {}).get(name) or 0) for name in names), 10**9))


def _foreign() -> LlmError:
    return LlmUnavailable("The server's answer is not of this provider's kind. Check llm.provider and llm.url.")


def _post(url: str, headers: dict[str, str], body: object, call: Call) -> Any:
    deadline, content = time.monotonic() + call.timeout, b""
    try:
        request = urllib.request.Request(url, as_json(body).encode(), headers | {"Content-Type": "application/json"})
        local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if local else None))
        with opener.open(request, timeout=call.timeout) as response:
            while part := response.read1(1 << 16):
                content += part
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _LARGEST_BODY:
                    raise _foreign()
        return msgspec.json.decode(content)
    except urllib.error.HTTPError as error:
        error.close()
        raise _refusal(error.code) from error
    except TimeoutError as error:
        raise call.too_slow() from error
    except msgspec.DecodeError as error:
        raise _foreign() from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", type(error).__name__)
        raise LlmBusy(f"Cannot reach the LLM's server ({cause}). Start it, or check llm.url.") from error


def _refusal(status: int) -> LlmError:
    # The body is left out because servers echo the request in it, and errors are logged.
    said = f"The LLM's server answered with HTTP {status}."
    if status in (400, 413, 422):
        return _Rejected(f"{said} Check llm.model, and that the model's context holds 8,000 tokens.")
    if status >= 500:
        return LlmBusy(f"{said} Try again later.")
    return LlmUnavailable(f"{said} {_ADVICE.get(status, 'Check llm.url.')}")
