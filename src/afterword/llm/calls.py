"""What every provider is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from afterword.errors import AfterwordError

Task = Literal["distil", "wiki", "ask", "judge"]
LONGEST_REPLY = 4096  # in tokens
# The agent programs that can serve as an LLM, by their names as hosts, each with its title and who gets the text.
PROGRAMS = {"claude": ("Claude Code", "Anthropic"), "codex": ("Codex", "OpenAI"), "gemini": ("Gemini CLI", "Google")}


class LlmError(AfterwordError):
    """A call gave no usable answer."""


class LlmUnavailable(LlmError):
    """No call can succeed for now, whatever it asks: the server is down, the login is refused, or the cap is reached."""

    retry_after = 0.0  # the seconds that the server asked us to wait


class LlmBusy(LlmUnavailable):
    """The server may answer if asked again shortly."""


class LlmCapped(LlmUnavailable):
    """The user's own daily cap is reached, which is no fault."""


class LlmSlow(LlmError):
    """No answer came in time."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    model: str  # empty for the provider's own choice
    system: str
    prompt: str
    schema: dict[str, Any]
    timeout: float
    search_path: str = ""  # where the agent programs were at setup, for a worker that was started with a bare PATH

    def too_slow(self) -> LlmError:
        return LlmSlow(
            f"The LLM did not answer within {self.timeout:g} s. Raise llm.timeout_seconds, or use a faster model."
        )


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    tokens: int  # 0 if the provider does not say
