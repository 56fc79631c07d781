"""What distilling, reviewing, seeding and profiles give back. They stand apart so that the library can name them cheaply."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from afterword.llm import Usage
from afterword.records import Memory, Source


@dataclass(frozen=True, slots=True, kw_only=True)
class Distilled:
    run: str  # for `undo`
    memories: list[Memory]
    conversations: int  # that the LLM read
    rejected: int  # of its proposals
    llm: Usage


@dataclass(frozen=True, slots=True)
class RulesOffer:
    path: str  # the project's CLAUDE.md or AGENTS.md
    diff: str
    memories: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    lessons: list[Memory]  # learned automatically, in use already, and not yet reviewed
    rules: RulesOffer | None


@dataclass(frozen=True, slots=True)
class Seed:
    name: str  # a file, a folder, "layout" or "entry points"
    outcome: Literal["created", "updated", "unchanged", "removed", "skipped"]
    text: str
    id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Attribute:
    type: str
    text: str
    confidence: float
    derived: bool = False  # inferred from the others; nobody said it
    evidence: tuple[str, ...]  # ids of memories and turns, for `show`
    projects: tuple[str, ...] = ()
    source: Source | None = None  # of the latest evidence


@dataclass(frozen=True, slots=True)
class Profile:
    subject: str
    summary: str | None
    attributes: list[Attribute]
