"""Choices that a person settled. A passing pick, with no reason and no rival, is not one."""

from __future__ import annotations

import re

from afterword.english.lessons import grammar, markers, prose
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import Timeline, is_brisk, said_by
from afterword.records import Turn
from afterword.text.terms import terms

_SETTLED = pattern(
    r"^(?:we|i)(?:'ve| have)? "
    + words(
        "decided, settled on, chose, picked, agreed on, went with, standardi[sz]ed on, (?:moved|switched) (?:from \\S+ )?to"
    ),
    r"^we(?:'re| are) "
    + words(
        "going with, standardi[sz]ing on, sticking (?:with|to), staying (?:on|with|in), (?:switch|mov|migrat)ing (?:\\w+ )*?to"
    ),
    r"^(?:(?:final )?(?:decision|verdict|call)(?: is|:| made)|(?:decided|settled)[:,]|it's (?:decided|settled))",
    r"\w, " + words("final answer, (?:that's|it's) final, (?:that's |it's )?(?:settled|decided), end of discussion"),
)
_CHOSEN = pattern(
    r"^(?:then )?(?:(?:let's|we'll|we will|i'll|i'm|we're) )?(?:just )?"
    + words(
        "go(?:ing)? (?:with|for), stick(?:ing)? (?:with|to), stay(?:ing)? (?:with|on|in), settle on, standardi[sz]e on, adopt, pick"
    ),
    r"^(?:let's|we'll|we will|we're going to) " + words("use, keep, store, take, switch to, move to"),
)
_TAKE = r"^(?:(?:let's |we'll )?(?:go with|do|take|use) )?(?:the )?"
_PAUSE = r"(?=[,.;:!]| -| because| since| please|$)"
_BY_NAME = pattern(
    rf"^(?:.* and (?=.* won))?(?P<name>[\w./@+-]+(?: [\w./@+-]+){{0,3}}?),? (?:it is|wins|won|then){_PAUSE}"
)
_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "latter": -1, "last": -1}
_BY_PLACE = pattern(
    rf"{_TAKE}(?:(?P<place>{'|'.join(_PLACES)})(?: one| option| approach| way)?|option (?P<mark>[123abc])){_PAUSE}"
)
_BY_QUALITY = pattern(rf"{_TAKE}\w+(?: \w+)? (?:one|option|way|route|approach|fix)\W*$")  # "the simpler one"
_BY_ASSENT = pattern(
    "^" + words("(?:let's )?(?:do|go with) (?:that|it|your \\w+), go for it, sounds (?:good|right), sold, works for me")
)
_APPROVAL = pattern(
    r"^(?:use|keep(?: it)?|do|just) ",
    r" one$",
    r"(?:'s| is) (?:fine|good|enough|better)$",
    r" (?:please|works|only|for sure)$",
)
_UNNAMED = pattern(
    r"\b(?:with|for|use|to) (?:your|my|option|#?\d|[abc]|what|it|that|this)\b", r"\bthe following\W*\w*\W*$"
)
_CLAUSE = pattern(grammar.ORDER.pattern, rf"\b{grammar.AUXILIARY}\b")
_CONTRAST = pattern(words("over, instead of, rather than, not"))

_ALTERNATIVES = pattern(
    words("or, either, vs, versus, options?, alternativ\\w+, both, so would, whereas, trade-?offs?"),
    r"\bwould\b.*; |\bi'd suggest",
)
# Only a brief answer can be told to compare by such common words.
_COMPARES = pattern(words("would, could, but, though, while, \\w+er than"), r"; |^want me to")
_OFFERS_CHOICE = pattern(
    r"\b(?:could|can|would|either|sh(?:all|ould))\b.*\bor\b|\bor\b.*(?:\?|\b(?:could|can|would)\b)"
)
_REPLY_TERMS = range(6, 22)  # fewer give no reason, and more are about something else
_ADVICE = pattern(
    words("i(?:'d| would)? (?:suggest|recommend|propose|go with|lean towards?|pick), my recommendation is(?: to)?, i'd")
    + r" (.{8,220}?)(?:\.\s|\.?$)"
)
_LISTED_OPTION = re.compile(
    r"(?:^|\s)\W{0,4}(?:[Oo]ption )?\(?[1-3A-Ca-c][.):]\W+([^\n]+?)(?=[,;]? (?:or )?\(?[2-3b-c]\)|\n|$)"
)
_OPTIONS_LEAD = pattern(
    r"^(?:.*: |.*?\b(?:(?:we|i|you) (?:could|can)|sh(?:all|ould) (?:i|we)|want me to|either) )(?:either )?"
)


def is_choice(text: str) -> bool:
    return bool(_CHOSEN.match(text) or _BY_PLACE.match(text) or _BY_ASSENT.match(text))


def decision_in(sentences: list[str], before: Timeline) -> tuple[int, str] | None:
    """Which sentence makes a choice, and that sentence with the choice named."""
    offered = next((text for entry in reversed(before[-3:]) if (text := said_by(entry, "assistant"))), "")
    recent = [entry.text[-400:] for entry in before[-6:] if isinstance(entry, Turn)]
    brisk = is_brisk(before) and not any(sentence.endswith("!") for sentence in sentences)  # cheering chooses nothing
    weighed = any(map(_ALTERNATIVES.search, recent)) or (brisk and bool(_COMPARES.search(offered)))
    for at, sentence in enumerate(sentences):
        text = prose.masked(sentence)
        if grammar.is_unsettled(text):
            continue
        following = sentences[at + 1 : at + 2]
        reasoned = grammar.REASON.search(text) or any(
            map(_explains, [*grammar.CLAUSE_BREAK.split(text)[1:], *following])
        )
        if not _UNNAMED.search(text) and (_SETTLED.search(text) or (_CHOSEN.match(text) and reasoned)):
            return at, sentence
        if (picked := _BY_NAME.match(text)) and _was_mentioned(name := sentence[slice(*picked.span("name"))], recent):
            return at, f"Decided: {name}{sentence[picked.end() :]}"
        if by_place := _BY_PLACE.match(text):
            if reasoned and (option := _option(offered, by_place)):
                return at, f"Decided: {option}{sentence[by_place.end() :]}"
        elif weighed and _BY_QUALITY.match(text) and any(map(_explains, following)):
            return at + 1, f"Decided: {following[0]}"
        elif weighed and _BY_ASSENT.match(text):
            if reasoned and len(offered) < 500 and (advice := _ADVICE.search(offered)):
                return at, f"Decided: {advice[1]}{_BY_ASSENT.sub('', sentence)}"
        elif weighed and not _UNNAMED.search(text) and len(offered) < 700:
            contrasts = (_CHOSEN.match(text) and _CONTRAST.search(text)) or (at and markers.THIS_NOT_THAT.match(text))
            answers = brisk and (reasoned or at > 0) and _is_answer(sentence, recent)
            if contrasts or (answers and not any(map(is_choice, following))):
                return at, f"Decided: {sentence}"
    return _reply_to(offered, sentences) if brisk and said_by(before[-1], "assistant") else None


def _reply_to(offered: str, sentences: list[str]) -> tuple[int, str] | None:
    """Whoever is offered alternatives, and takes up the words of one with a reason, has chosen it."""
    texts = [prose.masked(sentence) for sentence in sentences]
    clauses = [clause for text in texts for clause in grammar.CLAUSE_BREAK.split(text)]
    reasoned = any(grammar.REASON.search(clause) or _explains(clause, 3) for clause in clauses)
    whole = len(clauses) > 1 and len(terms(" ".join(texts))) in _REPLY_TERMS
    if not (_OFFERS_CHOICE.search(offered) and reasoned and whole) or any(map(grammar.is_unsettled, texts)):
        return None
    echoes = (at for at, sentence in enumerate(sentences) if set(terms(sentence)) & set(terms(offered)))
    return next(((at, f"Decided: {sentences[at]}") for at in echoes), None)


def _explains(text: str, fewest_words: int = 5) -> bool:
    return len(text.split()) >= fewest_words and not grammar.is_unsettled(text) and not grammar.is_errand(text)


def _was_mentioned(name: str, recent: list[str]) -> bool:
    """A name may be shortened, as Postgres is from PostgreSQL, or to its initials."""
    if len(name) >= 3 and name.isupper() and name in "".join(re.findall(r"\b\w", " ".join(recent))).upper():
        return True
    spelled, named = " ".join(terms(" ".join(recent))), terms(name)
    return bool(named) and all(term in spelled for term in named)


def _is_answer(sentence: str, recent: list[str]) -> bool:
    """Its first or last clause only repeats the name of one of the alternatives."""
    clauses = grammar.CLAUSE_BREAK.split(sentence.rstrip("."))
    names = (_APPROVAL.sub("", grammar.bare(clause)) for clause in (clauses[0], clauses[-1]))
    return any(len(name.split()) <= 4 and not _CLAUSE.search(name) and _was_mentioned(name, recent) for name in names)


def _option(offered: str, chosen: re.Match[str]) -> str | None:
    place = _PLACES[chosen["place"].lower()] if chosen["place"] else "123abc".index(chosen["mark"].lower()) % 3
    options = _LISTED_OPTION.findall(offered)
    if len(options) < 2:
        either = next((sentence for sentence in reversed(prose.narration(offered)) if " or " in sentence), "")
        options = re.split("[,;] or " if re.search("[,;] or ", either) else " or ", _OPTIONS_LEAD.sub("", either))
    if len(options) < 2:
        options = [sentence for sentence in prose.narration(offered) if not sentence.endswith("?")]
    if not 2 <= len(options) <= 3 or place >= len(options) or len(options[place]) > 200:
        return None
    return str(options[place]).replace("**", "").rstrip(".? ")
