"""What the ledger keeps beside memories. Each kind is checked here, on its way in and again on its way out.

The second check is for what came by another road: an import, another machine, a later version or an erasure.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

import msgspec

from afterword.errors import BadInput
from afterword.records import Item
from afterword.text import sizes
from afterword.text.patterns import CommandPattern, covers

# A workflow is given whole, and hosts cut a hook's output at 10,000.
_LONGEST_STEPS = 6000
_LONGEST_REASON = 1000
_MOST_FORMS = 50
DAILY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)")
WEEKLY = re.compile(r"weekday:([0-6])")
_CONDITION = re.compile(
    r"\s*([\w.-]+)\s*(==|!=|>=|<=|>|<|(?<=\s)(?:not_contains|contains|matches)(?=\s))\s*([^\s=<>].*?)\s*", re.DOTALL
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    id: str = ""
    condition: str
    action: Literal["filter", "boost", "penalty"] = "filter"
    amount: float = 0.0
    path: str | None = None  # it applies only in this folder, or where a file that matches is concerned
    priority: int = 0
    enabled: bool = True
    project: str | None = None

    def _check(self) -> None:
        parts_of(self.condition)
        check_path(self.path)
        is_sound = math.isfinite(self.amount) and (self.action == "filter" or self.amount > 0)
        if not is_sound or abs(self.priority) >= 2**31:
            raise BadInput("Give a boost or a penalty as a number above 0 such as 0.2, and a small whole priority.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Workflow:
    id: str = ""
    phrase: str
    steps: str
    project: str | None = None

    def _check(self) -> None:
        _check_phrase(self.phrase, "phrase")
        if not self.steps or sizes.units(self.steps) + 2 * self.steps.count("\n") > _LONGEST_STEPS:
            raise BadInput(f"The steps must not be empty, nor over {_LONGEST_STEPS:,} characters.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Trigger:
    id: str = ""  # empty for one from the config file
    word: str
    memory: str | None = None  # None: the best recall for the word
    after: int = 1
    enabled: bool = True
    project: str | None = None

    def _check(self) -> None:
        _check_phrase(self.word, "word")
        if not 1 <= self.after <= 1000:
            raise BadInput(f"--after must be a whole number from 1 to 1,000, not {self.after!r}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Reminder:
    id: str = ""
    text: str = ""
    memory: str | None = None  # in place of a text and an occasion: any two words of what it wishes for
    path: str | None = None  # a file, a folder or a glob
    words: tuple[str, ...] = ()  # any of them
    at: str | None = None  # HH:MM each day, weekday:N each week, or one time
    created: datetime
    project: str | None = None

    def _check(self) -> None:
        check_path(self.path)
        if not self.memory and not (self.text and (self.path or self.words or self.at)):
            raise BadInput("A reminder needs a text, and at least one of a path, a word and a time.")
        for word in self.words:
            _check_phrase(word, "word")
        is_once = self.at is not None and not DAILY.fullmatch(self.at) and not WEEKLY.fullmatch(self.at)
        if not self.created.tzinfo or (is_once and not msgspec.convert(self.at, datetime).tzinfo):
            raise BadInput("One of its times has no zone. End it with Z.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    id: str = ""  # empty for an automatic one
    task: str
    next: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    notes: str = ""
    conversation: str | None = None  # None: it belongs to the project
    time: datetime | None = None

    def _check(self) -> None:
        if not self.task:
            raise BadInput("The task is empty. Say what is being worked on.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Guard:
    id: str = ""
    commands: tuple[str, ...] = ()  # any of them
    paths: tuple[str, ...] = ()  # files, folders or globs that may not be edited
    say: str = ""  # the user's reason
    after: str | None = None  # it stands aside once this command has succeeded since the last edit
    ask: bool = False
    state: Literal["on", "off", "proposed", "declined"] = "proposed"
    proposed_by: Literal["agent", "import", "lesson"] | None = None
    memory: str | None = None  # the lesson
    project: str | None = None

    def _check(self) -> None:
        if not 1 <= len(self.commands) + len(self.paths) <= _MOST_FORMS:
            raise BadInput(
                f"A guard needs from 1 to {_MOST_FORMS} commands or paths, as in "
                '`afterword guard add "git push --force"` or `afterword guard add --path "gen/*"`.'
            )
        patterns = [CommandPattern.of(command) for command in self.commands]
        for path in self.paths:
            check_path(path)
            if path == "/" or all(covers(path, sample) for sample in ("a.b", "some/other.file")):
                raise BadInput(f'The path {path!r} would match every file. Name some, as in --path "gen/*".')
        if self.after is not None:
            from afterword.text.command_line import read

            CommandPattern.of(self.after)
            if any(pattern.fits(command) for pattern in patterns for command in read(self.after).commands):
                raise BadInput(
                    f"The guard would refuse {self.after!r}, which it waits for. Guard something else, as in "
                    '`afterword guard add "git commit" --after "make test"`.'
                )
        if len(self.say) > _LONGEST_REASON:
            raise BadInput(f"The reason has over {_LONGEST_REASON:,} characters. Shorten it.")


AnyItem = Rule | Workflow | Trigger | Reminder | Checkpoint | Guard
FAMILIES: dict[type[Any], str] = {
    Rule: "rule", Workflow: "workflow", Trigger: "trigger", Reminder: "reminder", Checkpoint: "checkpoint", Guard: "guard",
}  # fmt: skip
_KINDS = {family: kind for kind, family in FAMILIES.items()}
# The event says these, and its payload does not.
_FROM_THE_EVENT = ("id", "project", "time")


def decode(item: Item) -> AnyItem:
    """Raises `BadInput` with the reason why it cannot be used."""
    if item.family not in _KINDS:
        raise BadInput("This version of Afterword does not know its kind.")
    return _checked(_KINDS[item.family], item.data | {"id": item.id, "project": item.project, "time": item.updated})


def encode(item: AnyItem) -> tuple[str, dict[str, Any]]:
    """Its family and its payload. Raises `BadInput` unless they could be read back."""
    kind = next(kind for kind in FAMILIES if isinstance(item, kind))
    data = {one.name: getattr(item, one.name) for one in fields(kind) if one.name not in _FROM_THE_EVENT}
    _checked(kind, data)
    return FAMILIES[kind], msgspec.to_builtins(data)


def _checked(kind: type[AnyItem], data: dict[str, Any]) -> AnyItem:
    try:
        item = msgspec.convert(data, kind)
        item._check()
    except msgspec.ValidationError as error:
        raise BadInput(f"It is not a well-formed {FAMILIES[kind]}: {error}.") from error
    return item


def parts_of(condition: str) -> tuple[str, str, str]:
    """A rule's field, operator and value."""
    match = _CONDITION.fullmatch(condition) if len(condition) <= 1000 else None
    if not match:
        raise BadInput(
            f"The condition {condition[:80]!r} is not `FIELD OPERATOR VALUE`, as in `tag != draft`. "
            "The operators are ==, !=, >, <, >=, <=, contains, not_contains and matches."
        )
    name, test, value = match.groups()
    value = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    if test[0] in "<>" and number_in(value) is None:
        raise BadInput(f"{test} compares numbers, and {value!r} is not one.")
    return name.lower(), test, value.casefold()


def number_in(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


def check_path(path: str | None) -> None:
    if path is not None and (not path.strip() or path.count("[") != path.count("]")):
        raise BadInput(
            f"The path pattern {path!r} is empty or has an unclosed [. Give a file, a folder or a glob such as *.sql."
        )


def _check_phrase(phrase: str, what: str) -> None:
    if not any(letter.isalnum() for letter in phrase) or len(phrase) > 200:
        raise BadInput(f"The {what} must hold a letter or digit, and at most 200 characters.")
