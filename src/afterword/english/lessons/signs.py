"""How strongly a person's sentence claims to hold beyond the task at hand, and as what kind of memory."""

from __future__ import annotations

import re
from dataclasses import dataclass

from afterword.english.lessons import grammar, markers
from afterword.english.lessons.prose import is_specific, masked, names

# A sentence needs ENOUGH points. Its wording can give that many, and the turns around it can add two.
PLAIN, MARKED, ENOUGH = 1, 2, 3
_DANGLES = grammar.pattern(r"\b(?:those|these|this|them)\W*$")


@dataclass(frozen=True, slots=True)
class Sign:
    kind: str
    points: int


def sign_of(sentence: str, opening: str = "") -> Sign | None:
    """`opening` is what was cut from its front."""
    text = masked(sentence)
    if grammar.QUESTION.search(text) or grammar.GUESS.search(text) or len(text.split()) < 3:
        return None
    dated = markers.DATE.search(text) and not markers.ARRANGEMENT.search(text)
    if dated and markers.PROMISE.search(text) and not markers.ONE_EDIT.match(text):
        return Sign("commitment", ENOUGH)
    if grammar.PASSING.search(text) and not markers.STANDING.search(text):
        return None
    if grammar.REPORTED.search(text) and not markers.OBLIGATION.search(text):
        return None
    sign = _steps(text, sentence) or _rule(text) or _statement(text, sentence)
    if markers.IMPATIENCE.search(opening) and (sign or grammar.ORDER.match(text)):
        return Sign("preference", ENOUGH)
    if markers.ANNOUNCED.search(opening) and (sign or not grammar.ORDER.match(text)):
        return Sign(sign.kind, ENOUGH) if sign else Sign("fact", MARKED)
    return sign


def _orders(text: str) -> int:
    clauses = grammar.CLAUSE_BREAK.split(text.partition(": ")[2] or text)
    return sum(bool(grammar.ORDER.match(re.sub(r"(?i)^(?:(?:you|and|only) )+", "", clause))) for clause in clauses)


def _steps(text: str, sentence: str) -> Sign | None:
    concrete = is_specific(sentence) or re.search(r"\b(?:run|make|tag|merge|deploy|restart) \w", text)
    if not concrete or not markers.SEQUENCE.search(text) or markers.TO_DO_LIST.search(text):
        return None
    if markers.ROUTINE.search(text) and (_orders(text) >= 2 or (": " in text and _orders(text)) or "then" in text):
        return Sign("procedure", ENOUGH)
    # A step may be a bare command, which does not read as an order.
    has_commands = names(sentence) or (text.count(", ") >= 2 and not grammar.ORDER.match(text))
    return Sign("procedure", PLAIN) if _orders(text) >= (1 if has_commands else 2) else None


def _rule(text: str) -> Sign | None:
    """How work is to be done."""
    if any(marker.search(text) for marker in (markers.STANDING, markers.IMPATIENCE, markers.RULE, markers.TASTE)):
        return None if markers.RECURRING_FAULT.search(text) else Sign("preference", ENOUGH)
    wide = markers.HERE.search(text) or markers.SWEEPING.search(text)
    if (practice := markers.PRACTICE.search(text)) and grammar.is_general(text.replace("here", "")):
        return Sign("preference" if practice["denied"] else "fact", ENOUGH if wide or not practice.start() else MARKED)
    instructs = _orders(text) or (": " in text and not grammar.TROUBLE.search(text))
    habitual = (wide and markers.DIRECTIVE.search(text)) or (markers.WHENEVER.search(text) and instructs)
    if habitual and not markers.ONE_EDIT.match(text):
        return Sign("preference", ENOUGH)
    if markers.THIS_NOT_THAT.search(text):
        return Sign("correction", MARKED)
    return Sign("preference", PLAIN) if markers.MANNER.match(text) and grammar.is_general(text) else None


def _statement(text: str, sentence: str) -> Sign | None:
    """How things are."""
    if grammar.ORDER.match(text):
        # An order may give a lasting reason: "leave the table alone, the billing team owns it".
        cut = grammar.CLAUSE_BREAK.search(text)
        reason = cut and _statement(text[cut.end() :], sentence[cut.end() :])
        return Sign(reason.kind, MARKED) if reason and reason.points >= ENOUGH else None
    if markers.OBLIGATION.search(text):
        return Sign("constraint", ENOUGH if grammar.is_general(text) else MARKED)
    if len(text.split()) < 4:
        return None
    marks = 2 * sum(bool(marker.search(text)) for marker in (markers.ARRANGEMENT, markers.HERE, markers.WHENEVER))
    marks += sum(bool(marker.search(text)) for marker in (markers.UNIVERSAL, markers.NEED, markers.SWEEPING))
    main, *others = map(grammar.bare, grammar.CLAUSE_BREAK.split(text))
    specific = is_specific(sentence)
    if not _describes(main):
        return Sign("fact", PLAIN) if marks > 1 or any(_is_plain_fact(clause, 5) for clause in others) else None
    if marks:
        return Sign("constraint" if markers.NEED.search(text) else "fact", min(ENOUGH, PLAIN + marks))
    whole = len(text.split()) >= 7 - specific and not _DANGLES.search(main)
    if not whole or not any(_is_plain_fact(clause, 3) for clause in (main, *others)):
        return None
    return Sign("fact", MARKED if specific else PLAIN)


def _describes(clause: str) -> bool:
    """It says how things are, and not what is wrong with them."""
    return grammar.is_general(clause.removesuffix(" here")) and not grammar.TROUBLE.search(clause)


def _is_plain_fact(clause: str, fewest_words: int) -> bool:
    passes = markers.NARRATION.search(clause) or markers.COMPLAINT.search(clause) or grammar.ORDER.match(clause)
    return len(clause.split()) >= fewest_words and _describes(clause) and not passes
