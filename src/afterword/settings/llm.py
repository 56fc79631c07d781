"""The settings of the optional LLM."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.settings.declare import setting

_PROVIDERS = ("none", "agent", "claude", "codex", "gemini", "anthropic", "openai")


@dataclass(frozen=True)
class Llm:
    provider: str = setting(
        "none",
        "`none`; `agent` (only for learning, each conversation by the program that it came from); one program for every "
        "task (`claude`, `codex` or `gemini`); `anthropic`; or `openai` (any such server, or Ollama).",
    )
    programs: tuple[str, ...] = setting(
        (), "With `agent`, the programs that may read their conversations. By default all."
    )
    url: str = setting("", "The server's address, such as http://127.0.0.1:8080/v1. Optional for `anthropic`.")
    key_variable: str = setting("", "The environment variable that holds the key. ANTHROPIC_API_KEY for `anthropic`.")
    command: str = setting("claude", "The command that starts Claude Code.")
    model: str = setting("", "The model for every task. By default a small one, or whatever a server has loaded.")
    claude_model: str = setting("", "With `agent`, the model for Claude Code's conversations. By default Haiku.")
    codex_model: str = setting("", "With `agent`, the model for Codex's conversations. By default its small one.")
    gemini_model: str = setting("", "With `agent`, the model for Gemini CLI's conversations. By default Flash.")
    distil_model: str = setting("", "The model that distils conversations, if it differs.")
    wiki_model: str = setting("", "The model that writes wiki articles, if it differs.")
    ask_model: str = setting("", "The model that answers questions from the wiki, if it differs.")
    judge_model: str = setting("", "The model that answers typed questions, if it differs.")
    daily_tokens: Annotated[int, Meta(ge=0)] = setting(300_000, "No call starts that would take a UTC day over this.")
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = setting(120.0, "The longest that one call may take.")
    attempts: Annotated[int, Meta(ge=1, le=10)] = setting(2, "How often to try a call that fails or is answered badly.")

    def __post_init__(self) -> None:
        if self.provider not in _PROVIDERS:
            raise ValueError(f"the provider {self.provider!r} is not one of {', '.join(_PROVIDERS)}")
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("the url must start with http:// or https://")
        if self.key_variable and not (self.key_variable.isidentifier() and self.key_variable.isupper()):
            raise ValueError("key_variable takes the name of an environment variable, not the key itself")
