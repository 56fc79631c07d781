"""The frozen values that pass between layers. Times are aware and in UTC."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

KINDS = (
    "fact", "decision", "preference", "constraint", "procedure", "pitfall", "observation", "belief", "correction",
    "episode", "note", "commitment", "prediction", "outcome",
)  # fmt: skip
# Rules of these kinds hold whatever a conversation is about.
LOADED_BY = "loaded-by:"
SEEDED = "seed:"  # starts a seeded memory's key, which goes on with its file, or its folder and a slash
STANDING = ("preference", "constraint", "correction")
PRIVACY = ("private", "shared", "sensitive")
# Roles of turns, beside "user" and "assistant", for what an agent or its host wrote to last. None is a person's words.
PLAN, SUMMARY, NOTE, COMMIT, PULL_REQUEST = "plan", "summary", "note", "commit", "pull request"
# The host of a commit that was read from a repository. The archive holds it as a conversation of one turn.
GIT = "git"
CHAT = "chat"  # the host of any talk that came from no agent program
Status = Literal["active", "superseded", "fulfilled", "forgotten", "erased"]


def new_id() -> str:
    """96 random bits: unique across machines, and a short prefix is unique within one store."""
    return os.urandom(12).hex()


def short(identifier: str) -> str:
    return identifier[:8]


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """Where a text came from. A `name` that starts with `model:` marks what no person wrote."""

    name: str = "user"
    host: str | None = None
    conversation: str | None = None
    turn: str | None = None
    time: datetime | None = None
    speaker: str | None = None
    quote: str | None = None
    locator: str | None = None
    authority: float = 0.5
    verified: bool = False

    @property
    def by_model(self) -> bool:
        return self.name.strip().lower().startswith("model:")


@dataclass(frozen=True, slots=True)
class Claim:
    key: str
    value: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    id: str
    kind: str = "fact"
    text: str
    created: datetime
    source: Source = Source()
    project: str | None = None  # None: it applies everywhere
    cues: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # relative to the project's root where they lie inside it
    file_hashes: dict[str, str] = field(default_factory=dict)
    salience: float = 0.5
    confidence: float = 0.5
    privacy: str = "private"
    pinned: bool = False
    protected: bool = False
    key: str | None = None
    deadline: datetime | None = None
    claim: Claim | None = None
    supersedes: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    data: dict[str, Any] = field(default_factory=dict)  # structured content, such as a prediction's probabilities
    author: str | None = None  # set on a teammate's memory
    # What later events and this machine's files say about it; never part of a save.
    status: Status = "active"
    ended: datetime | None = None
    superseded_by: tuple[str, ...] = ()
    repeats: tuple[Source, ...] = ()
    stale: bool = False

    @property
    def observed(self) -> datetime:
        return self.source.time or self.created


@dataclass(frozen=True, slots=True)
class Saved:
    id: str
    outcome: Literal["created", "duplicate", "superseded"]
    conflicts: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One thing that a person or an agent said, as the archive holds it."""

    id: str
    role: str
    text: str
    source: Source
    project: str
    branch: str | None = None
    rewound: bool = False  # the person went back to before it


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    name: str
    summary: str  # the command, or what was looked for
    file: str | None = None
    changes_file: bool = False
    failed: bool | None = None  # None: no result was seen
    output: str = ""  # an excerpt, kept for failures
    time: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    number: int  # its row in this store
    id: str  # the host's own
    host: str
    project: str
    title: str | None
    folder: str | None
    subagent: bool
    started: datetime | None
    updated: datetime | None
    length: int = 0  # its turns and tool calls
    scripted: bool = False  # no person was there
    remote: str | None = None  # the git remote that its transcript names
    entered: str | None = None  # the folder that it was last in; `folder` is where it began

    def spans(self, time: datetime) -> bool:
        """Whether it was going on then, give or take the minutes in which a last step runs."""
        slack = timedelta(minutes=10)
        return bool(self.started and self.updated and self.started - slack <= time <= self.updated + slack)


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """A passage in which a conversation decided, found out or took back something."""

    turn: str
    kind: Literal["reversal", "decision", "finding", "result"]
    text: str
    weight: float
    time: datetime | None = None
    files: tuple[str, ...] = ()  # that it explains
    taken_back: bool = False  # by a later point
    asked: str = ""  # what the person had asked for just before


@dataclass(frozen=True, slots=True)
class Committed:
    hash: str  # empty if git did not show it
    subject: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    """What a conversation was about and what came of it, in its own words."""

    title: str = ""
    asked: str = ""  # its first real request
    task: str = ""  # and its latest
    outcome: str = ""
    open: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()  # in order
    branch: str | None = None  # the last that it was on
    files: tuple[str, ...] = ()  # those changed, the most edited first
    commits: tuple[Committed, ...] = ()
    tickets: tuple[str, ...] = ()
    pull_requests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    id: str
    type: Literal["memory", "turn"]
    text: str
    score: float
    source: Source
    kind: str | None = None
    status: Status = "active"
    stale: bool = False
    project: str | None = None
    author: str | None = None
    signals: dict[str, float] = field(default_factory=dict)  # each signal's share of the score
    conflicts: list[str] = field(default_factory=list)
    superseded_by: tuple[str, ...] = ()
    folded: int = 0  # near-copies that this hit stands for
    overdue: bool = False  # a commitment past its deadline, which joins any search
    weak: bool = False  # the best that was found, but probably no answer


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """Something else that the ledger keeps: a rule, workflow, trigger, reminder or checkpoint."""

    id: str
    family: str
    project: str | None
    data: dict[str, Any]
    updated: datetime
    author: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class LogEntry:
    id: str
    time: datetime
    type: str
    subject: str
    summary: str
    reason: str | None
    run: str | None
    project: str | None
    undone: bool


@dataclass(frozen=True, slots=True)
class Check:
    """One finding of `doctor`."""

    name: str
    state: Literal["ok", "warning", "fault"]
    detail: str
    fix: str | None = None


def marks(found: Memory | Hit) -> list[str]:
    """What a reader must know before trusting it."""
    notes: list[str] = [found.status] if found.status != "active" else []
    notes += ["stale: its file has changed"] if found.stale else []
    return notes + ([f"from {found.author}"] if found.author else [])


def loaded_by(host: str | None) -> str:
    """The tag of a memory that this agent program loads by itself, and so need not be handed."""
    return f"{LOADED_BY}{host}"
