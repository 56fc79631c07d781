"""The passages of a conversation that carry a decision, a diagnosis or a reversal."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from afterword.english.conclusions import (
    Kind,
    explains_code,
    is_status,
    kinds_of,
    refers_back,
    reports_a_chore,
    says_nothing,
)
from afterword.english.requests import without_courtesy
from afterword.ingest.commits import message_in
from afterword.ingest.exchanges import Exchange
from afterword.projects import is_inside
from afterword.records import COMMIT, NOTE, PLAN, PULL_REQUEST, SUMMARY, Point, Turn
from afterword.text.prompts import answers_in, handed_plan, own_words
from afterword.text.prose import Sentence, joined, prose
from afterword.text.sizes import one_line
from afterword.text.terms import terms

LONGEST_POINT = 520
_MOST_POINTS = 80
_ASKED = 200
_WORTH: dict[Kind, float] = {"reversal": 1.5, "decision": 1.0, "finding": 1.0}
# What an agent says on the way is often a guess, and a plan is not yet a fact.
_TRUST = {
    "closing": 1.0,
    "user": 0.9,
    "assistant": 0.6,
    COMMIT: 1.1,
    PULL_REQUEST: 1.1,
    NOTE: 1.1,
    PLAN: 0.8,
    SUMMARY: 0.6,
}
# A change to more files than this says little about any one of them.
_FEW_FILES = 3
_SAME_SUBJECT = 0.4


def points_of(exchanges: list[Exchange]) -> tuple[Point, ...]:
    """In order."""
    touched = {call.file for exchange in exchanges for call in exchange.calls if call.file}
    found = [
        replace(point, asked=one_line(without_courtesy(exchange.request), _ASKED) if exchange.is_task else "")
        for exchange in exchanges
        for point in _in_exchange(exchange, touched)
    ]
    least = sorted((point.weight for point in found), reverse=True)[:_MOST_POINTS][-1:]
    kept = list({point.text: point for point in found if point.weight >= least[0]}.values())[-_MOST_POINTS:]
    words = [set(terms(point.text)) for point in kept]
    for at, point in enumerate(kept):
        for earlier in range(at if point.kind == "reversal" else 0):
            same = len(words[at] & words[earlier]) >= max(3, _SAME_SUBJECT * min(len(words[at]), len(words[earlier])))
            if same and kept[earlier].kind == "decision" and kept[earlier].turn != point.turn:
                kept[earlier] = replace(kept[earlier], taken_back=True)
    return tuple(kept)


def _in_exchange(exchange: Exchange, touched: set[str]) -> Iterator[Point]:
    changed = list(dict.fromkeys(exchange.changed))
    for turn in filter(None, [exchange.prompt, *exchange.turns]):
        role, text = _as_written(turn)
        role = "closing" if turn is exchange.closing and not exchange.was_cut_short else role
        trust, time = _TRUST.get(role, 0.6), turn.source.time
        passages = list(_passages(text, 1 if role in ("user", "assistant") else 2))
        for kinds, passage, worth in passages:
            named = [file for file in touched if PurePosixPath(file).name in passage and is_inside(file)]
            about = {*named, *_paths_in(passage)} or set(changed)
            is_focused = role == COMMIT and len([file for file in about if "test" not in file]) == 1
            explains = (
                trust >= _TRUST["user"]
                and len(about) <= _FEW_FILES
                and explains_code(passage, kinds, is_commit=is_focused)
            )
            kind, files = next(kind for kind in _WORTH if kind in kinds), tuple(sorted(about)) if explains else ()
            yield Point(turn=turn.id, kind=kind, text=passage, weight=round(worth * trust, 2), time=time, files=files)
        # So that a subject is found even where no word marks a conclusion, as in another language.
        if (
            not passages
            and role in ("closing", COMMIT, NOTE)
            and len(result := exchange.report(LONGEST_POINT, turn)) >= 80
        ):
            yield Point(turn=turn.id, kind="result", text=result, weight=0.4, time=time)


def _paths_in(passage: str) -> list[str]:
    return re.findall(r"(?<![\w./:@-])(?:[\w.-]{1,60}/){1,10}[\w-]{1,60}\.[a-z]{1,5}\b", passage)


def _as_written(turn: Turn) -> tuple[str, str]:
    if turn.role == "user":
        if plan := handed_plan(turn.text):
            return PLAN, plan
        chosen = (f"{question.rstrip('?')}: chose {answer}." for question, answer in answers_in(turn.text))
        return "user", "\n\n".join(chosen) or own_words(turn.text)[:1500]
    if turn.role in (COMMIT, PULL_REQUEST):
        message = message_in(turn.text)
        return turn.role, f"{message.subject}\n\n{message.body}"
    return turn.role, turn.text


def _passages(text: str, most: int) -> Iterator[tuple[set[Kind], str, float]]:
    """The runs of sentences that conclude most."""
    said = [one for one in prose(text) if len(one.text) < 2 * LONGEST_POINT and _may_stand(one)]
    marked = [kinds_of(f"{one.lead}: {one.text}" if len(one.lead) < 25 and one.lead else one.text) for one in said]
    worth = [sum(_WORTH[kind] for kind in kinds) for kinds in marked]
    for _ in range(most):
        runs = [_run(said, start) for start, value in enumerate(worth) if value]
        if not runs:
            return
        run = max(runs, key=lambda run: sum(worth[at] for at in run))
        yield {kind for at in run for kind in marked[at]}, _with_context(said, run), sum(worth[at] for at in run) ** 0.5
        worth = [0 if at in run else value for at, value in enumerate(worth)]


def _may_stand(sentence: Sentence) -> bool:
    is_to_do = sentence.text.startswith("[ ]")
    return not (is_to_do or says_nothing(sentence.text) or reports_a_chore(sentence.text) or is_status(sentence.text))


def _run(said: list[Sentence], start: int) -> range:
    """From the start of the sentence's paragraph, if that is near, since "it" and "this" refer to what came before."""
    stop, length = start + 1, len(said[start].text)
    while start and said[start - 1].block == said[start].block and len(said[start - 1].text) < LONGEST_POINT // 3:
        start -= 1
        length += len(said[start].text) + 1
        if not refers_back(said[start].text):
            break
    leads = {said[start].lead}
    while stop < len(said) and (length := length + len(said[stop].text) + 2) <= LONGEST_POINT:
        leads.add(said[stop - 1].text.rstrip(":"))
        # A new section is another subject, unless little has been said yet: a fix follows its problem.
        if said[stop].lead not in leads and length - len(said[stop].text) > LONGEST_POINT // 2:
            break
        stop += 1
    return range(start, stop)


def _with_context(said: list[Sentence], run: range) -> str:
    """A list item means nothing without its lead-in, such as "What was removed"."""
    parts = [said[at] for at in run]
    while len(parts) > 1 and parts[-1].text.endswith(":"):
        parts.pop()
    lead = parts[0].lead if parts[0].lead and not says_nothing(parts[0].lead) else ""
    return one_line(f"{one_line(lead, 60)}: {joined(parts)}" if lead else joined(parts), LONGEST_POINT + 60)
