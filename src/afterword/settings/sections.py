"""The settings of capture, injection, recall and storage."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from afterword.settings.declare import setting

_EMBEDDERS = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_TRIGGER = re.compile(
    r"(?P<word>(?=.*\w)(?:(?!->).)+)(?:->\s*(?:(?P<after>[1-9]\d{0,2})|(?P<memory>[0-9a-f]{4,}))\s*)?"
)
_RERANKERS = {"english": "cross-encoder/ms-marco-MiniLM-L6-v2"}


@dataclass(frozen=True)
class Capture:
    enabled: bool = setting(True, "Read new conversations into the archive.")
    exclude: tuple[str, ...] = setting((), "Folders, path patterns or projects whose conversations are never stored.")


@dataclass(frozen=True)
class Inject:
    enabled: bool = setting(True, "Hand memories to the agent through hooks.")
    exclude: tuple[str, ...] = setting((), "Folders, path patterns or projects where nothing is injected.")


@dataclass(frozen=True)
class Briefing:
    large: bool = setting(
        False, "Open conversations with up to 2,500 tokens more: the checkpoint, the wiki and other memories."
    )
    rotation: bool = setting(False, "Fill the briefing up with other memories, a few at a time.")
    other_projects: bool = setting(True, "In the rotation, offer another project's memory when it is clearly relevant.")


@dataclass(frozen=True)
class Triggers:
    enabled: bool = setting(True, "Fire topic triggers.")
    words: tuple[str, ...] = setting((), "Triggers for every project: `WORD`, `WORD -> N` or `WORD -> MEMORY_ID`.")

    def __post_init__(self) -> None:
        for entry in self.words:
            if not _TRIGGER.fullmatch(entry):
                raise ValueError(f"the trigger {entry!r} is not WORD, WORD -> N (from 1) or WORD -> MEMORY_ID")

    @cached_property
    def parsed(self) -> list[tuple[str, str | None, int]]:
        """Word, memory and mentions."""
        matches = filter(None, map(_TRIGGER.fullmatch, self.words))
        return [(match["word"].strip(), match["memory"], int(match["after"] or 1)) for match in matches]


@dataclass(frozen=True)
class Recall:
    rerank: bool = setting(True, "Let the reranker reorder the best results of a search.")


@dataclass(frozen=True)
class Models:
    embedder: str = setting("english", "`english`, `multilingual`, `none`, or a BERT model's hub name or folder.")
    reranker: str = setting("auto", "`auto` (on with the English embedder), `none`, or a hub name or folder.")

    def __post_init__(self) -> None:
        for name, presets in ((self.embedder, [*_EMBEDDERS, "none"]), (self.reranker, ["auto", "none"])):
            if name not in presets and "/" not in name:
                raise ValueError(f"{name!r} is not {', '.join(presets)}, a hub name (owner/model) or a folder")

    @property
    def embedder_model(self) -> str | None:
        return None if self.embedder == "none" else _EMBEDDERS.get(self.embedder, self.embedder)

    @property
    def reranker_model(self) -> str | None:
        if self.reranker == "auto":
            return _RERANKERS.get(self.embedder)
        return None if self.reranker == "none" else self.reranker


@dataclass(frozen=True)
class PrivacySettings:
    redact: tuple[str, ...] = setting((), "Your own regular expressions for text that must never be stored.")
    allow_sensitive: bool = setting(False, "Accept memories marked `sensitive`. They are never injected or synced.")

    def __post_init__(self) -> None:
        for pattern in self.redact:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"the redact pattern {pattern!r} is not a regular expression ({error})") from error

    @cached_property
    def patterns(self) -> tuple[re.Pattern[str], ...]:
        return tuple(map(re.compile, self.redact))


@dataclass(frozen=True)
class Archive:
    keep_days: Annotated[int, Meta(ge=0, le=36_500)] = setting(0, "Prune older conversations. 0 keeps them for ever.")
    backups: Annotated[int, Meta(ge=0)] = setting(3, "How many daily backups to keep. 0 makes none.")


@dataclass(frozen=True)
class WorkerSettings:
    idle_seconds: Annotated[int, Meta(ge=1)] = setting(1800, "The worker exits after this long with nothing to do.")
