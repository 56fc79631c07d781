"""The part of a conversation that an LLM is shown: what the person said, how the agent answered, and what failed.

Of 104 labelled lessons in one team's history, none was stated only in an agent's running commentary, which is most of
a conversation's text. So that is left out, except for the remark that follows a failure.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from afterword.records import NOTE, PLAN, ToolCall, Turn
from afterword.text import prompts
from afterword.text.shell import error_lines, error_shape, is_shell
from afterword.text.sizes import one_line, tokens

Entries = Sequence[tuple[int, Turn | ToolCall]]
Voice = Literal["person", "pasted", "agent", "failed"]

# In characters.
_LONGEST: dict[Voice, int] = {"person": 2000, "pasted": 700, "agent": 900, "failed": 620}
_REMARK = 260
# How Claude Code marks a call that it refused as malformed, which teaches nothing about the project.
_MISUSED = "<tool_use_error>"
# How many entries after a failure its fix is looked for.
_FIX_WITHIN = 10


@dataclass(frozen=True, slots=True)
class Line:
    position: int
    voice: Voice
    text: str  # on one line, so that nothing inside a turn can pose as another
    turn: Turn  # for a failure, the turn before it

    def __str__(self) -> str:
        return f"[{self.position}] {self.voice}: {self.text}"


def lines_of(timeline: Entries) -> list[Line]:
    lines: list[Line] = []
    errors: set[str] = set()
    turn: Turn | None = None
    for at, (position, entry) in enumerate(timeline):
        if isinstance(entry, Turn):
            turn = entry
            after_failure = bool(lines) and lines[-1].voice == "failed" and position - lines[-1].position <= 2
            said = [] if entry.rewound else _said(entry, _is_closing(timeline, at), after_failure)
            lines += [Line(position, voice, _clipped(text, _LONGEST[voice]), entry) for voice, text in said if text]
        elif entry.failed and turn and not turn.rewound and _MISUSED not in entry.output:
            error = one_line(" ".join(error_lines(entry.output)), 300)
            if error and error_shape(error) not in errors:
                errors.add(error_shape(error))
                lines.append(Line(position, "failed", _failure(entry, error, timeline[at + 1 :][:_FIX_WITHIN]), turn))
    return lines


def is_worth_a_call(lines: Sequence[Line]) -> bool:
    """A greeting or a thank-you is not."""
    return any(line.voice == "failed" or tokens(line.text) > (5 if line.voice == "person" else 40) for line in lines)


def parts(lines: Sequence[Line], most_tokens: int) -> Iterator[Sequence[Line]]:
    """Where it can, a part ends just before the person speaks. The lines of one turn stay together."""
    start = size = exchange = 0
    for at, line in enumerate(lines):
        opens = not at or line.position != lines[at - 1].position
        exchange = at if opens and line.turn.role == "user" and line.voice != "failed" else exchange
        size += tokens(str(line))
        if size > most_tokens and opens and at > start:
            stop = exchange if exchange > (start + at) // 2 else at
            yield lines[start:stop]
            start, size = stop, sum(tokens(str(kept)) for kept in lines[stop : at + 1])
    if start < len(lines):
        yield lines[start:]


def _is_closing(timeline: Entries, at: int) -> bool:
    """Whether the agent says no more before the person speaks."""
    later = (timeline[after][1] for after in range(at + 1, len(timeline)))
    roles = (entry.role for entry in later if isinstance(entry, Turn) and entry.role in ("user", "assistant"))
    return next(roles, "user") == "user"


def _said(turn: Turn, closing: bool, after_failure: bool) -> list[tuple[Voice, str]]:
    if turn.role == "user":
        if answers := prompts.answers_in(turn.text):
            return [line for asked, answer in answers for line in _exchange(asked, answer)]
        if plan := prompts.handed_plan(turn.text):
            return [("agent", plan)]
        whole, own = prompts.without_preamble(turn.text), prompts.own_words(turn.text)
        return [("person", own), ("pasted", whole.replace(own, "").strip() if "<pasted_content" in whole else "")]
    if turn.role in (PLAN, NOTE) or (turn.role == "assistant" and closing):
        return [("agent", turn.text)]
    return [("agent", one_line(turn.text, _REMARK))] if turn.role == "assistant" and after_failure else []


def _exchange(asked: str, answer: str) -> list[tuple[Voice, str]]:
    return [("agent", one_line(asked, _REMARK)), ("person", answer)]


def _failure(call: ToolCall, error: str, after: Entries) -> str:
    text = f"{one_line(call.summary or call.file or call.name, 130)} => {error}"
    if not is_shell(call.name):
        return f"{call.name} {text}"
    shells = (later for _, later in after if isinstance(later, ToolCall) and is_shell(later.name))
    worked = next((later.summary for later in shells if later.failed is False), "")
    return f"{text} (next to succeed: {one_line(worked, 130)})" if worked else text


def _clipped(text: str, longest: int) -> str:
    """A message's point tends to be at its start, and its question at its end."""
    text, tail = " ".join(text.split()), longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail]} […] {text[-tail:]}"
