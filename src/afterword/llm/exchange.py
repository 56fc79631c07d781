"""One exchange of JSON with an LLM's server, and what each refusal means."""

from __future__ import annotations

import email.utils
import http.client
import re
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

import msgspec

from afterword.llm.calls import Call, LlmBusy, LlmError, LlmUnavailable
from afterword.store.database import as_json

_LARGEST_BODY = 4 << 20
_BILLING = re.compile(
    r"credit balance|billing|insufficient.(?:quota|funds|credit)|usage limits?|spend(?:ing)? limit", re.I
)
_ADVICE = {
    401: "Check the key, and llm.key_variable.",
    402: "Check the account's credit.",
    403: "Check the key, and llm.key_variable.",
    404: "Check llm.url and llm.model.",
    429: "Its rate or usage limit is reached: try again later.",
}


class Rejected(LlmError):
    """The server did not accept this request as written."""

    said = ""  # its own words, which are never shown: servers echo the request in them, and errors are logged


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to an address that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def foreign() -> LlmError:
    return LlmUnavailable("The server's answer is not of this provider's kind. Check llm.provider and llm.url.")


def exchange(url: str, headers: dict[str, str], body: object, call: Call) -> Any:
    """A POST, or with no body a GET."""
    deadline, content = time.monotonic() + call.timeout, b""
    try:
        sent = None if body is None else as_json(body).encode()
        request = urllib.request.Request(url, sent, headers | {"Content-Type": "application/json"})
        local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if local else None))
        with opener.open(request, timeout=call.timeout) as response:
            while part := response.read1(1 << 16):
                content += part
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _LARGEST_BODY:
                    raise foreign()
        return msgspec.json.decode(content)
    except urllib.error.HTTPError as error:
        with error:
            raise _refusal(error) from error
    except TimeoutError as error:
        raise call.too_slow() from error
    except msgspec.DecodeError as error:
        raise foreign() from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", type(error).__name__)
        raise LlmUnreachable(f"Cannot reach the LLM's server ({cause}). Start it, or check llm.url.") from error


class LlmUnreachable(LlmBusy):
    """Nothing answered at all."""


def _refusal(error: urllib.error.HTTPError) -> LlmError:
    status, opening = error.code, f"The LLM's server answered with HTTP {error.code}."
    try:
        said = error.read(4000).decode(errors="replace")
    except (OSError, http.client.HTTPException):
        said = ""
    if status in (400, 429) and _BILLING.search(said):
        return LlmUnavailable(f"{opening} {_ADVICE[402]}")
    if status in (400, 413, 422):
        rejected = Rejected(f"{opening} Check llm.model, and that the model's context holds 8,000 tokens.")
        rejected.said = said
        return rejected
    wait = _seconds_in(error.headers.get("retry-after", ""))
    kind = LlmBusy if status >= 500 or (status == 429 and wait) else LlmUnavailable
    refusal = kind(f"{opening} {'Try again later.' if status >= 500 else _ADVICE.get(status, 'Check llm.url.')}")
    refusal.retry_after = wait
    return refusal


def _seconds_in(header: str) -> float:
    """It is a number of seconds, or a date."""
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", header.strip()):
        return float(header)
    date = email.utils.parsedate_tz(header)
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else 0.0
