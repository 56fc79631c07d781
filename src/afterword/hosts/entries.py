"""What a host's transcript reader hands to the archive. Text here is raw: the archive redacts and caps it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Thread:
    """One conversation, or one subagent's part in it."""

    host: str
    conversation: str
    agent: str = ""


@dataclass(slots=True)
class Said:
    thread: Thread
    id: str  # the host's own
    role: str  # "user" only for what a person wrote
    text: str
    time: datetime | None = None
    folder: str | None = None
    branch: str | None = None
    speaker: str | None = None
    id_is_global: bool = False  # a fork repeats such ids in another conversation, and must not count twice
    revises: bool = False  # a later record with this id replaces the text
    part: str = ""  # tells it from other turns of the same record
    origin: str | None = None  # where forks repeat turns under their own id: the first conversation of the family


@dataclass(slots=True)
class Called:
    thread: Thread
    id: str
    name: str
    summary: str
    file: str | None = None
    changes_file: bool = False
    time: datetime | None = None
    folder: str | None = None


@dataclass(slots=True)
class Returned:
    thread: Thread
    id: str  # the call's
    failed: bool
    output: str


@dataclass(slots=True)
class Titled:
    thread: Thread
    title: str
    of_turn: str | None = None  # the host's id of a turn, if it is the title of whichever conversation holds that


@dataclass(slots=True)
class Described:
    """What a transcript says of its conversation as a whole. None: it does not say."""

    thread: Thread
    scripted: bool | None = None
    remote: str | None = None  # the address of its git remote, or of a pull request there


@dataclass(slots=True)
class Rewound:
    """The person went back to before a turn."""

    thread: Thread
    first: str  # the host's id of that turn
    replacement: str  # and of what was said in its place


Entry = Said | Called | Returned | Titled | Described | Rewound
