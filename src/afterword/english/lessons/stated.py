"""What the user said that should outlast the conversation: rules, facts, procedures, promises and decisions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from afterword.english.lessons import decisions, grammar, markers, prose, references, retractions, signs, trim
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.signs import ENOUGH, Sign
from afterword.english.lessons.support import support_for
from afterword.english.lessons.timeline import LONGEST_LESSON, Lesson, Timeline
from afterword.records import Turn
from afterword.text.terms import terms

_EVERY_PROJECT = pattern(words("(?:all|any) (?:of )?my (?:projects|repos|repositories), (?:any|every) project"))
_PERSONAL = pattern(words("i, we, our, us, my, you, please, fyi, btw"))
_WHAT_INSTEAD = pattern(rf"^{grammar.MANNER_VERB}(?! it back)", r"\binstead\b")
_CONTEXT = 40  # entries that are searched for the request behind a lesson
_IMPERSONAL = 220  # characters


def lessons(timeline: Timeline) -> Iterator[Lesson]:
    for at, turn in enumerate(timeline):
        if isinstance(turn, Turn) and turn.role == "user":
            before, after = timeline[max(0, at - _CONTEXT) : at], timeline[at + 1 :]
            for number, paragraph in enumerate(prose.paragraphs(turn.text)):
                lesson = _lesson(turn, paragraph, before, support_for(turn.text, paragraph, before, after))
                if lesson and not retractions.is_taken_back(lesson, after):
                    yield replace(lesson, label=f"said {number}")


def _lesson(turn: Turn, paragraph: list[str], before: Timeline, support: int) -> Lesson | None:
    parts = trim.trimmed(paragraph)
    spoken = [sentence for sentence, _ in parts]
    sentences, core = list(spoken), _core(parts, support)
    if decision := decisions.decision_in(spoken, before):
        core[decision[0]], sentences[decision[0]] = Sign("decision", ENOUGH + 1), decision[1]
    if not core:
        return None
    best = max(core.values(), key=lambda sign: sign.points)
    request = references.request_behind(before) if best.kind in ("decision", "procedure") else None
    kept = [at for at in range(len(sentences)) if at in core or _belongs(at, sentences, core, best.kind)]
    opening = None
    while core.keys() & kept and not (
        opening := _opening(sentences[kept[0]], before, request if kept[0] in core else None)
    ):
        kept.pop(0)
    if not opening:
        return None
    text = " ".join(map(prose.finished, [opening, *(sentences[at] for at in kept[1:])]))
    if len(text) > LONGEST_LESSON or len(set(terms(text))) < 2:
        return None
    if request and request.lower() not in text.lower() and len(text + request) < LONGEST_LESSON - 12:
        text += f" (Context: {request})"
    cue = request or (references.offer(before) if best.kind != "preference" else None)
    return Lesson(
        kind=best.kind,
        text=text,
        turn=turn,
        quote=_quote(turn.text, spoken[kept[0]], spoken[kept[-1]]),
        confidence=0.7 if best.points >= ENOUGH else 0.5,
        cues=(cue,) if cue else (),
        everywhere=best.kind == "preference" and bool(_EVERY_PROJECT.search(text)),
    )


def _core(parts: list[tuple[str, str]], support: int) -> dict[int, Sign]:
    """The sentences that are worth keeping for their own sake."""
    whole = " ".join(sentence for sentence, _ in parts)
    # Long impersonal prose is mostly a pasted review or specification.
    doubted = ("fact", "constraint") if len(whole) > _IMPERSONAL and not _PERSONAL.search(whole) else ()
    found = {at: signs.sign_of(*part) for at, part in enumerate(parts)}
    return {
        at: sign for at, sign in found.items() if sign and sign.points + support >= ENOUGH and sign.kind not in doubted
    }


def _opening(sentence: str, before: Timeline, request: str | None) -> str | None:
    """The sentence with its references named, else after the request that it answers, else without its first clause."""
    if alone := references.standing_alone(sentence, before):
        return alone
    if request:
        return f"{request}: {sentence.removeprefix('Decided: ')}"
    cut = grammar.CLAUSE_BREAK.search(prose.masked(sentence))
    rest = grammar.bare(sentence[cut.end() :]) if cut else ""
    sign = signs.sign_of(rest)
    return rest if sign and sign.points >= signs.MARKED and references.stands_alone(rest) else None


def _belongs(at: int, sentences: list[str], core: dict[int, Sign], kind: str) -> bool:
    """Whether it gives the reason for its neighbour, or says what to do instead."""
    text = prose.masked(sentences[at])
    if grammar.is_unsettled(text) or len(text.split()) < 2:
        return False
    follows, precedes = at - 1 in core, at + 1 in core
    if precedes and (references.points_outside(sentences[at + 1]) or _ends_in_scope(sentences[at + 1])):
        return True
    if grammar.is_errand(text):
        instead = follows and kind != "decision" and (_WHAT_INSTEAD.search(text) or markers.SEQUENCE.search(text))
        return bool(instead or (precedes and signs.sign_of(sentences[at])))
    explains = (grammar.is_general(text) or text.lower().startswith("i ")) and len(text.split()) > 3
    return follows or (precedes and explains and not references.points_outside(sentences[at]))


def _ends_in_scope(sentence: str) -> bool:
    """It ends in words such as "and in general", which then cover the sentence before it too."""
    return bool(markers.STANDING.search(grammar.CLAUSE_BREAK.split(sentence)[-1])) and "," in sentence


def _quote(message: str, first: str, last: str) -> str:
    plain = message.replace("’", "'")
    start = plain.find(first)
    stop = plain.find(last, max(start, 0))
    return message[start : stop + len(last)] if min(start, stop) >= 0 else message[:LONGEST_LESSON].strip()
