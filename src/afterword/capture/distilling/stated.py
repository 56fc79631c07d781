"""What the user said that should outlast the conversation: rules, facts, procedures, promises and decisions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from afterword.capture.distilling import decisions, grammar, prose, references, signs
from afterword.capture.distilling.grammar import pattern
from afterword.capture.distilling.lessons import LONGEST_LESSON, Lesson, Timeline, said_by
from afterword.capture.distilling.signs import ENOUGH, Sign
from afterword.records import ToolCall, Turn
from afterword.text.terms import terms

_EVERY_PROJECT = pattern(r"\b(?:(?:all|any) (?:of )?my (?:projects|repos|repositories)|(?:any|every) project)\b")
_ECHO = pattern(r"^(?:it|that|they|this) (?:is|does|are|do|was|did|would|will)(?:n't| not)?$")
_PROPOSES = pattern(
    r"\b(?:want|like|shall|should|could|can|may) (?:me|i|we|those|that|it)\b[^?]*\?\s*$|\b(?:i'll|i will|i'm going to|i (?:can|could|don't see)|we could|let me)\b"
)
_PERSONAL = pattern(r"\b(?:i|we|our|us|my|you|please|fyi|btw)\b")
_SCOLDS = pattern(r"^(?:you (?:keep|always) do(?:ing)? th(?:is|at)|i(?:'ve)? told you(?: \w+)?|how many times)$")
_ASKS_FOR_DETAIL = pattern(r"\b(?:how (?:many|much|long)|which|what|where)\b[^.?]*\?\s*$")
_CONTEXT = 40  # entries that are searched for the request behind a lesson


def lessons(timeline: Timeline) -> Iterator[Lesson]:
    for at, turn in enumerate(timeline):
        if isinstance(turn, Turn) and turn.role == "user":
            before, after = timeline[max(0, at - _CONTEXT) : at], timeline[at + 1 :]
            for number, paragraph in enumerate(prose.paragraphs(turn.text)):
                support = _support(turn, paragraph, before, after)
                lesson = _lesson(turn, _after_second_thoughts(paragraph), before, support)
                if lesson and not decisions.is_taken_back(lesson, after):
                    yield replace(lesson, label=f"said {number}")


def _support(turn: Turn, paragraph: list[str], before: Timeline, after: Timeline) -> int:
    """People explain their world when an agent is about to get it wrong, and the agent then says that it has learned."""
    if (
        len(turn.text) > 300
        or "\n" in turn.text
        or any(grammar.GUESS.search(line) for line in paragraph)
        or grammar.QUESTION.search(paragraph[-1])
    ):
        return 0
    if not before or (grammar.PASSING.search(paragraph[0]) and not grammar.OBJECTION.match(turn.text)):
        return 0
    last = before[-1]
    interrupts = isinstance(last, ToolCall) and last.failed is not True
    answers = (
        len(said := said_by(last, "assistant")) < 300
        and bool(_PROPOSES.search(said))
        and not _ASKS_FOR_DETAIL.search(said)
    )
    reply = next((text for entry in after[:3] if (text := said_by(entry, "assistant"))), "")
    accepted = len(reply) < 300 and bool(grammar.ACKNOWLEDGEMENT.match(reply))
    return min(2, bool(grammar.OBJECTION.match(turn.text)) + (interrupts or answers) + accepted)


def _adjustment(sign: Sign, paragraph: list[str], support: int) -> int:
    # Long impersonal prose is mostly a pasted review or specification.
    pasted = (
        sum(map(len, paragraph)) > 220
        and sign.kind in ("fact", "constraint")
        and not _PERSONAL.search(" ".join(paragraph))
    )
    return -1 if pasted else support


def _after_second_thoughts(paragraph: list[str]) -> list[str]:
    turned = [at for at, sentence in enumerate(paragraph) if decisions.TAKES_BACK.search(prose.masked(sentence))]
    return paragraph[turned[-1] :] if turned else paragraph


def _lesson(turn: Turn, paragraph: list[str], before: Timeline, support: int) -> Lesson | None:
    parts = [(trimmed, sentence[: sentence.find(trimmed)]) for sentence in paragraph if (trimmed := _trimmed(sentence))]
    sentences = [sentence for sentence, _ in parts]
    found = [signs.sign_of(*part) for part in parts]
    spoken = list(sentences)
    if decision := decisions.decision_in(sentences, before):
        found[decision[0]], sentences[decision[0]] = Sign("decision", ENOUGH + 1), decision[1]
    core = [
        at for at, sign in enumerate(found) if sign and sign.points + _adjustment(sign, paragraph, support) >= ENOUGH
    ]
    if not core:
        return None
    best = max((sign for at, sign in enumerate(found) if sign and at in core), key=lambda sign: sign.points)
    kept = [at for at in range(len(sentences)) if at in core or _belongs(at, sentences, core, best.kind)]
    while kept and (opening := references.standing_alone(sentences[kept[0]], before)) is None:
        kept.pop(0)
    if not opening or not set(kept) & set(core):
        return None
    text = " ".join(map(prose.finished, [opening, *(sentences[at] for at in kept[1:])]))
    if len(text) > LONGEST_LESSON or len(set(terms(text))) < 2:
        return None
    request = references.request_behind(before) if best.kind in ("decision", "procedure") else None
    if request and best.kind == "decision" and len(text) + len(request) < LONGEST_LESSON - 12:
        text += f" (Context: {request})"
    return Lesson(
        kind=best.kind,
        text=text,
        turn=turn,
        quote=_quote(turn.text, spoken[kept[0]], spoken[kept[-1]]),
        confidence=0.7 if best.points >= ENOUGH else 0.5,
        cues=tuple(filter(None, [request or (references.offer(before) if best.kind != "preference" else None)])),
        everywhere=best.kind == "preference" and bool(_EVERY_PROJECT.search(text)),
    )


def _trimmed(sentence: str) -> str:
    """Without the clauses at either end that are only about this task."""
    text = grammar.bare(sentence)
    while (cut := grammar.CLAUSE_BREAK.search(prose.masked(text))) and _is_aside(
        text[: cut.start()], text[cut.end() :]
    ):
        text = grammar.bare(text[cut.end() :])
    for cut in reversed(list(grammar.CLAUSE_BREAK.finditer(prose.masked(text)))):
        last = prose.masked(text[cut.end() :])
        if not (re.match(r"(?:so|but|and|can|could|just) ", last) and _is_errand(grammar.bare(last))):
            break
        text = text[: cut.start()]
    return text


def _is_errand(clause: str) -> bool:
    ordered = grammar.ORDER.match(clause) and (
        references.points_outside(clause) or re.match("(?i)c(?:an|ould) ", clause)
    )
    return bool(ordered or grammar.PASSING.search(clause))


def _is_aside(clause: str, rest: str) -> bool:
    text = prose.masked(clause)
    if _ECHO.match(text) or _SCOLDS.match(text) or decisions.TAKES_BACK.search(text):
        return True
    if grammar.PASSING.search(text):
        return bool(re.match("(?i)but |and ", rest))
    if not grammar.ORDER.match(text) or decisions.is_choice(text):
        return False
    if references.points_outside(clause):
        return len(text.split()) <= 5
    tail = signs.sign_of(grammar.bare(rest), rest)
    return bool(
        tail
        and tail.points >= ENOUGH
        and not signs.sign_of(clause, "")
        and re.match("(?i)and |but |we |remember", rest)
    )


def _belongs(at: int, sentences: list[str], core: list[int], kind: str) -> bool:
    """Whether it gives the reason for its neighbour, or says what to do instead."""
    text = prose.masked(sentences[at])
    if any(rule.search(text) for rule in (grammar.QUESTION, grammar.GUESS, grammar.PASSING)) or len(text.split()) < 2:
        return False
    follows = at - 1 in core
    if grammar.ORDER.match(text) and not text.lower().startswith("i "):
        instead = re.match(rf"(?i)(?:{grammar.MANNER_VERBS})\b|.*\binstead\b", text)
        explained = at + 1 in core and (
            signs.sign_of(sentences[at], "") or references.points_outside(sentences[at + 1])
        )
        return (follows and bool(instead) and kind != "decision") or bool(explained)
    leads = at + 1 in core and (
        signs.is_general(text) or text.lower().startswith("i ") or references.points_outside(sentences[at + 1])
    )
    return follows or (leads and len(text.split()) > 3 and not references.points_outside(sentences[at]))


def _quote(message: str, first: str, last: str) -> str:
    plain = message.replace("’", "'")
    start = plain.find(first)
    stop = plain.find(last, max(start, 0))
    return message[start : stop + len(last)] if min(start, stop) >= 0 else message[:LONGEST_LESSON]
