"""What the graph, topics, the story and gaps return. This imports nothing heavy, because every command loads it."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    name: str  # unique within a graph
    kind: str
    mentions: int  # memories and turns
    depth: Literal["shallow", "medium", "deep"]  # how much is known of it
    path: tuple[str, ...] = ()  # the way to it from the thing that was asked about, both included
    sources: tuple[str, ...] = ()  # ids of memories and turns, memories first: many if it is in focus, else a few


@dataclass(frozen=True, slots=True, kw_only=True)
class Edge:
    start: str
    relation: str
    end: str
    count: int
    # `stated`: a source says so. The others are associations: `together`, `edits`, `order` and `pc`.
    basis: str
    out_of: int | None = None  # in a chain: the edits, occasions or hours of `start`
    correlation: float | None = None  # for `pc`
    first: datetime | None = None
    last: datetime | None = None
    recorded: datetime | None = None
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Graph:
    """A readable part of the graph. The strongest or nearest edges come first."""

    nodes: list[Node]
    edges: list[Edge]
    focus: tuple[str, ...] = ()  # the things that were asked about
    totals: dict[str, int] = field(default_factory=dict)  # the whole project's things, by kind
    note: str | None = None  # why something is missing


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One line of a topic or a story."""

    id: str  # of a memory or a turn
    kind: str  # a memory's kind, `conversation` or `turn`
    text: str
    time: datetime | None
    files: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    name: str
    keywords: tuple[str, ...]
    size: int  # memories and conversations
    memories: list[Entry]  # hottest first
    conversations: list[Entry]  # the most typical first
    parents: tuple[str, ...] = ()  # from the project down
    subtopics: list[Topic] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Chapter:
    title: str  # a day or a topic
    conversations: int
    memories: int
    things: tuple[str, ...]  # what came up most
    entries: list[Entry]  # oldest first
    more: int  # entries left out


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    chapters: list[Chapter]
    more: int  # chapters left out


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    kind: str
    severity: float
    detail: str
    suggestion: str
    entities: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    score: float
    verdict: Literal["sufficient", "partial", "insufficient"]
    matches: list[Entry]
    known: tuple[str, ...]
    unknown: tuple[str, ...]
