"""Cutting from a paragraph what is only about the task at hand."""

from __future__ import annotations

from afterword.english.lessons import decisions, grammar, markers, prose, references, retractions, signs
from afterword.english.lessons.grammar import AUXILIARY, PRONOUN, pattern

_ECHO = pattern(rf"^{PRONOUN} {AUXILIARY}(?:n't| not)?$")  # the "it is" of "it is, but ..."
_TURNS = pattern("^(?:and|but|we|remember) ")
_FOLLOWS = pattern("^(?:so|but|and|can|could|just) ")


def trimmed(paragraph: list[str]) -> list[tuple[str, str]]:
    """Each sentence that is left, with what was cut from its front. Second thoughts cut the plans before them."""
    turned = [at for at, sentence in enumerate(paragraph) if retractions.TAKES_BACK.search(prose.masked(sentence))]
    last, paragraph = max(turned, default=0), references.with_names(paragraph)
    standing = [*filter(_is_firm_fact, paragraph[:last]), *paragraph[last:]]
    kept = ((_trimmed(sentence), sentence) for sentence in standing)
    return [(text, sentence[: sentence.find(text)]) for text, sentence in kept if text]


def _is_firm_fact(sentence: str) -> bool:
    sign = signs.sign_of(grammar.bare(sentence))
    return bool(sign and sign.points >= signs.MARKED and sign.kind in ("fact", "constraint"))


def _trimmed(sentence: str) -> str:
    text = grammar.bare(sentence)
    while cut := grammar.CLAUSE_BREAK.search(prose.masked(text)):
        if not _is_aside(text[: cut.start()], text[cut.end() :]):
            break
        text = grammar.bare(text[cut.end() :])
    for cut in reversed(list(grammar.CLAUSE_BREAK.finditer(prose.masked(text)))):
        if not _is_next_step(prose.masked(text[cut.end() :])):
            break
        text = text[: cut.start()]
    return text


def _is_aside(clause: str, rest: str) -> bool:
    text = prose.masked(clause)
    if _ECHO.match(text) or retractions.TAKES_BACK.search(text):
        return True
    if markers.IMPATIENCE.search(text):
        return len(text.split()) <= 5
    if grammar.PASSING.search(text):
        return bool(_TURNS.match(rest))
    if not grammar.ORDER.match(text) or decisions.is_choice(text):
        return False
    if references.points_outside(clause):
        return len(text.split()) <= 5 and len(rest.split()) > 2 and not markers.SEQUENCE.search(rest)
    tail = signs.sign_of(grammar.bare(rest), rest)
    return bool(_TURNS.match(rest) and tail and tail.points >= signs.ENOUGH and not signs.sign_of(clause))


def _is_next_step(clause: str) -> bool:
    """As in "..., so fix that"."""
    asked = grammar.bare(clause)
    ordered = grammar.QUESTION.search(asked) or (grammar.ORDER.match(asked) and references.points_outside(asked))
    return bool(_FOLLOWS.match(clause) and (ordered or grammar.PASSING.search(asked)))
