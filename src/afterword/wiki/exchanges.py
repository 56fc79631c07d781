"""Choosing, with no LLM, the words of a conversation that a diary should keep: what was asked and what came of it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from afterword.records import Turn
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import terms

_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|<([a-z][\w-]*)[^>\n]*>.*?</\1>|\[(?:Image|Request interrupted)[^\]\n]*\]", re.DOTALL
)
# A sentence that introduces a code block or a table makes no sense without it.
_LEAD_IN = re.compile(r"(?:^|(?<=[.!?] ))(?:(?![.!?] ).){1,200}:\**\s*\n(?=```|\|)", re.MULTILINE)
_HEADING = re.compile(r"^#{1,3} +(?:Plan: *)?(.+)", re.MULTILINE)
_LAYOUT_LINE = re.compile(r"\s*(?:#|\||[-=*_─]{3}|\*\*[^*]+\*\*:?\s*$)")
_DECORATION = re.compile(r"^\s*(?:[-*•>]|\d+[.)])\s+|\*\*|[✅✓❌]")
# What an agent says about its own next step, or to be polite, tells a later reader nothing.
_CHATTER = re.compile(
    r"\b(?:let me|let's|i'll|i need to|here's|here is|here are)\b|^(?:now )?i (?:now |can )?(?:have|see|understand) (?!\w+ed\b)"
    r"|^(?:you're|you raise|good|great|fair|excellent|perfect)\b.{0,30}$"
    r"|^(?:all|the|everything)\b.{0,30}\b(?:pass|passes|passing|green|done|completed?|clean)\b.{0,30}$",
    re.IGNORECASE,
)
_READ = 4000
# "yes", "commit this" and "try again" steer a conversation without saying what it is about.
_FEWEST_TERMS = 4
_ENOUGH, _LONGEST_OUTCOME = 160, 340


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    turn: Turn


@dataclass(frozen=True, slots=True)
class Exchange:
    request: Said | None
    outcome: Said | None


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """Each request with what came of it. A bare go-ahead continues the request before it."""
    found: list[tuple[Said | None, list[Turn]]] = [(None, [])]
    for turn in turns:
        if turn.role != "user":
            found[-1][1].append(turn)
        elif (text := _request(turn.text)) and (len(terms(text)) >= _FEWEST_TERMS or found == [(None, [])]):
            found.append((Said(text, turn), []))
    chosen = (Exchange(request, _outcome(replies)) for request, replies in found)
    return [exchange for exchange in chosen if exchange.request or exchange.outcome]


def title(found: Sequence[Exchange]) -> str:
    said = [part.text for exchange in found if (part := exchange.request or exchange.outcome)]
    telling = [sentence for text in said for sentence in sentences(text) if len(terms(sentence)) >= 3]
    return one_line(next(iter(telling or said), "Untitled").rstrip(".:"), 80)


def _request(text: str) -> str:
    """A pasted document is given by its heading."""
    prose = _NOT_PROSE.sub(" ", text[:_READ])
    if (heading := _HEADING.search(prose)) and heading.start() < 100 and len(prose) > 400:
        return one_line(heading[1], 240)
    return one_line(prose, 240)


def _outcome(replies: Sequence[Turn]) -> Said | None:
    """From the longest reply, as an agent reports at length and narrates in brief."""
    longest_first = sorted(replies, key=lambda turn: -len(turn.text))
    return next((Said(text, turn) for turn in longest_first if (text := _report(turn.text))), None)


def _report(text: str) -> str:
    kept: list[str] = []
    for line in _NOT_PROSE.sub("\n", _LEAD_IN.sub("", text[:_READ])).splitlines():
        for sentence in () if _LAYOUT_LINE.match(line) else sentences(_DECORATION.sub("", line)):
            if not _CHATTER.search(sentence) and not sentence.endswith("?") and len(terms(sentence)) >= 3:
                kept.append(sentence if sentence[-1] in ".!:。" else f"{sentence}.")
                if sum(map(len, kept)) >= _ENOUGH and not sentence.endswith(":"):
                    return one_line(" ".join(kept), _LONGEST_OUTCOME)
    return one_line(" ".join(kept), _LONGEST_OUTCOME).rstrip(":")
