"""Choosing the words of a conversation that a page may quote. What cannot be understood by itself is left out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Literal

from afterword.english import conclusions
from afterword.english.subjects import is_housekeeping, stands_alone, tells_of_a_change
from afterword.ingest.commits import message_in
from afterword.ingest.exchanges import Exchange, leaves_open, plan_title
from afterword.knowledge.conversations import says_what_changed
from afterword.records import COMMIT, NOTE, PLAN, PULL_REQUEST, Point, Turn
from afterword.text.prose import Sentence, joined, prose
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import terms

_ROOM = 340
Label = Literal["Committed", "Pull request", "Planned", "Reported", "Noted"]


@dataclass(frozen=True, slots=True)
class Quote:
    turn: str
    time: datetime | None
    label: Label
    text: str
    taken_back: bool = False  # later in its conversation


def report(turn: Turn) -> str:
    """The opening of an agent's report, in which each list keeps its lead-in, such as "What was removed"."""
    text = lead = ""
    for sentence in filter(_tells, prose(turn.text)):
        if len(text) > _ROOM // 3 and len(text) + len(sentence.text) > _ROOM:
            break
        if sentence.lead != lead and sentence.lead and not text.endswith(f"{sentence.lead}:"):
            text += f" {one_line(sentence.lead, 100)}:"
        text, lead = f"{text} {joined([sentence])}", sentence.lead
    return one_line(text, _ROOM + 100).rstrip(":")


def quotes(part: Exchange, points: Sequence[Point]) -> list[Quote]:
    """In order, and at most one from a turn. Talk that changed nothing is often a guess, and is left to the daily log."""
    taken_back = " ".join(point.text for point in points if point.taken_back)
    return [
        Quote(turn.id, turn.source.time, label, text, sentences(text)[0] in taken_back)
        for turn, label, text in _in_exchange(part)
        if text and not is_housekeeping(sentences(text)[0])
    ]


def _in_exchange(part: Exchange) -> Iterator[tuple[Turn, Label, str]]:
    if part.prompt and (title := plan_title(part.plan)):
        turn = next((turn for turn in reversed(part.turns) if turn.role == PLAN), part.prompt)
        yield turn, "Planned", _headed(title, part.plan, "At the time: ")
    written = [turn for turn in part.turns if turn.role in (COMMIT, PULL_REQUEST)]
    for turn in written:
        message = message_in(turn.text)
        if says_what_changed(message.subject):
            yield turn, "Committed" if turn.role == COMMIT else "Pull request", _headed(message.subject, message.body)
    for turn in (turn for turn in part.turns if turn.role == NOTE):
        yield turn, "Noted", _paragraph(prose(turn.text))
    if part.closing and part.changed and not written and not part.was_cut_short:
        yield part.closing, "Reported", _paragraph(prose(part.closing.text))


def _tells(sentence: Sentence) -> bool:
    return not (conclusions.says_nothing(sentence.text) or conclusions.is_status(sentence.text))


def _headed(title: str, body: str, lead: str = "") -> str:
    """With the first paragraph, which gives the reason. That of a plan tells of faults that the plan then mends."""
    said = prose(body)
    first = _whole([one for one in said if one.block == said[0].block and not one.label])
    title = title.replace("`", "") if title.count("`") % 2 else title
    return f"{one_line(title, 120).rstrip('.')}. {lead if first else ''}{joined(first)}".strip()


def _whole(said: Sequence[Sentence]) -> list[Sentence]:
    """The first sentences that fit and lead into nothing else."""
    kept: list[Sentence] = []
    for sentence in takewhile(lambda one: not one.text.endswith((":", "…]", "?")), said):
        if len(joined([*kept, sentence])) > _ROOM:
            break
        kept.append(sentence)
    return kept


def _has_substance(said: list[Sentence]) -> bool:
    """A reason counts. Without one, "I fixed the bug in `x`" is told from a description by its length."""
    text = joined(said)
    words = len(set(terms(re.sub(r"`[^`]*`|\S*[/_]\S*", "", text))))
    return words >= (7 if conclusions.kinds_of(text) or conclusions.kinds_of(f"{said[0].lead}:") else 11)


def _paragraph(said: Sequence[Sentence]) -> str:
    """The first paragraph that says something by itself, if it is near the top. A list is detail."""
    told = [one for one in said if _tells(one) and not conclusions.reports_a_chore(one.text) and not leaves_open(one)]
    listed = {one.block for one in said if one.label}
    for block in list(dict.fromkeys(one.block for one in told if one.block not in listed))[:2]:
        kept = _whole([one for one in told if one.block == block])
        kept = kept[:1] + list(takewhile(lambda one: not re.search(r"(?i)\byour?\b", one.text), kept[1:]))
        if not (kept and kept[0].text.endswith((".", "。")) and stands_alone(kept[0].text) and _has_substance(kept)):
            continue
        lead = kept[0].lead if not conclusions.says_nothing(kept[0].lead) else ""
        if tells_of_a_change(f"{lead} " if lead else kept[0].text):
            return f"{one_line(lead, 60)}: {joined(kept)}" if lead else joined(kept)
    return ""
