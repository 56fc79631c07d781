"""The settings of the optional LLM."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declaring import setting


@dataclass(frozen=True)
class Llm:
    provider: str = setting("none", "Which LLM to use.")
