"""The settings of the completion gate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.settings.declare import setting


@dataclass(frozen=True)
class Gate:
    enabled: bool = setting(False, "Send the agent back once when its commands or its own words contradict its report.")
    second_opinion: bool = setting(False, "Also ask the configured LLM about each final message that the rules pass.")
    threshold: Annotated[float, Meta(gt=0, le=1)] = setting(0.6, "The LLM's probability from which it blocks.")
    record: bool = setting(False, "Keep each second opinion as a prediction, for `gate tune`.")
