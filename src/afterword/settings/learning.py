"""The settings of distillation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.settings.declare import setting


@dataclass(frozen=True)
class LearningSettings:
    enabled: bool = setting(True, "Turn conversations into memories.")
    with_llm: bool = setting(True, "Also distil finished conversations with the LLM, if one is turned on.")
    quiet_minutes: Annotated[int, Meta(ge=0, le=100_000)] = setting(30, "A conversation this quiet counts as finished.")
    backlog_days: Annotated[int, Meta(ge=0, le=36_500)] = setting(
        0, "The LLM also reads conversations from this many days before it was turned on. A yes in `setup` sets 30."
    )
    fold_reworded: bool = setting(True, "Recognise reworded repeats with a third local model, a download of 290 MB.")

    def repeat_model(self, embedder: str) -> str | None:
        """It knows English only."""
        return "cross-encoder/nli-deberta-v3-xsmall" if self.fold_reworded and embedder == "english" else None
