"""What every provider is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from afterword.errors import AfterwordError

Task = Literal["distil", "wiki", "ask", "judge"]
LONGEST_REPLY = 4096  # in tokens


class LlmError(AfterwordError):
    """A call gave no usable answer."""


class LlmUnavailable(LlmError):
    """No call can succeed for now, whatever it asks: the server is down, the login is refused, or the cap is reached."""


class LlmBusy(LlmUnavailable):
    """The server may answer if asked again shortly."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    model: str
    system: str
    prompt: str
    schema: dict[str, Any]
    timeout: float

    def too_slow(self) -> LlmError:
        return LlmError(
            f"The LLM did not answer within {self.timeout:g} s. Raise llm.timeout_seconds, or use a faster model."
        )


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    tokens: int  # 0 if the provider does not say
