"""Choices that a person settled, and the turns that take something back."""

from __future__ import annotations

import re

from afterword.capture.distilling import grammar, prose
from afterword.capture.distilling.grammar import pattern
from afterword.capture.distilling.lessons import Lesson, Timeline, said_by
from afterword.text.terms import terms

_SETTLED = pattern(r"""^(?:(?:we|i)(?:'ve| have)? (?:decided|settled on|chose|picked|agreed on|went with|standardi[sz]ed on|(?:moved|switched|migrated) (?:from \S+ )?to)
    |(?:final )?(?:decision|verdict|call)(?: is|:| made)|(?:decided|settled)[:,]|it's (?:decided|settled)
    |we(?:'re| are) (?:going with|standardi[sz]ing on|sticking (?:with|to)|staying (?:on|with|in)|(?:switching|moving|migrating) (?:\w+ ){0,3}to))""")
_CHOSEN = pattern(r"""^(?:then )?(?:(?:let's|we'll|we will|i'll|i'm|we're) )?(?:just )?
    (?:go(?:ing)? (?:with|for)|stick(?:ing)? (?:with|to)|stay(?:ing)? (?:with|on|in)|settle on|standardi[sz]e on|adopt|pick)\b
    |^(?:let's|we'll|we will|we're going to) (?:use|keep|store|take|(?:switch|move) to)\b""")
_PICKED = pattern(
    r"^(?:.* and (?=.* won))?(?P<name>[\w./@+-]+(?: [\w./@+-]+){0,3}?),? (?:it is|wins|won|then(?=[,.]|$))(?=[,.;:!]| -| because| since|$)"
)
_BY_PLACE = pattern(r"""^(?:(?:let's |we'll )?(?:go with|do|take|use) )?(?:the )?
    (?:(?P<place>first|second|third|former|latter|last)(?: one| option| approach| way)?|option (?P<mark>[123abc]))(?=[,.;:!]| -| because| since| please|$)""")
_BY_QUALITY = pattern(
    r"^(?:(?:let's |we'll )?(?:go with|do|take) )?the \w+(?: \w+)? (?:one|option|way|route|approach|fix)\W*$"
)
_FINAL = pattern(
    r"\w.*, (?:final answer|(?:that's|it's) (?:final|settled|decided)|decided|settled|end of discussion)\b"
)
_PLACES = {
    "first": 0,
    "former": 0,
    "1": 0,
    "a": 0,
    "second": 1,
    "2": 1,
    "b": 1,
    "third": 2,
    "3": 2,
    "c": 2,
    "latter": -1,
    "last": -1,
}
_ALTERNATIVES = pattern(r"\b(?:or|either|vs|versus|options?|alternativ\w+|both|so would|whereas|trade-?offs?)\b")
_CONTRAST = pattern(r"\b(?:over|instead of|rather than|not)\b")
_OPTIONS_LEAD = pattern(
    r"^(?:.*: |.*?\b(?:(?:we|i|you) (?:could|can)|sh(?:all|ould) (?:i|we)|want me to|either|options are) )(?:either )?"
)
_AGREES = pattern(
    r"^(?:(?:let's )?(?:do|go with) (?:that|it|your \w+)|go for it|sounds (?:good|right)|sold|works for me)\b"
)
_ADVICE = pattern(
    r"\b(?:i(?:'d| would)? (?:suggest|recommend|propose|go with|lean towards?|pick)|my recommendation is(?: to)?|i'd) (.{8,220}?)(?:\.\s|\.?$)"
)
_APPROVED = pattern(
    r"^(?:use|keep|do|just) |(?:'s| is) (?:fine|good|enough|better)$| (?:please|works|for sure|obviously|sounds good)$"
)
_UNNAMED = pattern(r"\b(?:with|for|use|to|keep) (?:your|my|option|#?\d\b|[abc]\b|what|it\b|that|this)")

TAKES_BACK = pattern(r"""\b(?:scra(?:p|tch) (?:that|it|this|the)|never ?mind|nvm|forget (?:that|it|about|what|the|i)|on second thoughts?|changed? (?:my|our) minds?
    |change of plans?|ignore (?:that|what i|me)|disregard|i take (?:that|it) back|i was wrong|not worth it|let's not|is off\W*$)
    |(?:^|[,.;] |let's |ok |actually |just )(?:(?:drop|abandon|shelve|park|ditch|kill) (?:that|it|the (?:\w+ ){0,2}(?:idea|plan))
    |(?:revert|undo|cancel) (?:that|it|all)|(?:back|rip|take) (?:that|it) (?:back )?out|roll (?:that|it) back)\b
    |\b(?:actually|wait|hm+)\W+(?:no\b|don't|wait)""")
_TURNS_AWAY = pattern(
    r"\b(?:actually|after all|instead|back to|revert|undo|forget|drop|abandon|ditch|no longer|not (?:doing|using|going)|vetoed|rip|cancel\w*)\b"
)
_CHANGES_COURSE = pattern(r"\b(?:actually|after all|instead|back to)\b")
_REACH = 8  # later turns of the user's


def decision_in(sentences: list[str], before: Timeline) -> tuple[int, str] | None:
    """Which sentence makes a choice, and that sentence with the choice named. A passing pick has no reason or rival."""
    offered = next((text for entry in reversed(before[-3:]) if (text := said_by(entry, "assistant"))), "")
    weighed = any(_ALTERNATIVES.search(getattr(entry, "text", "")[-400:]) for entry in before[-5:])
    for at, sentence in enumerate(sentences):
        text = prose.masked(sentence)
        if any(rule.search(text) for rule in (grammar.QUESTION, grammar.GUESS, grammar.PASSING, TAKES_BACK)):
            continue
        rest = [*grammar.CLAUSE_BREAK.split(text)[1:], *sentences[at + 1 : at + 2]]
        reasoned = bool(grammar.REASON.search(text)) or any(map(_explains, rest))
        if (_SETTLED.match(text) or _FINAL.search(text)) and not _UNNAMED.search(text):
            return at, sentence
        if (
            _BY_QUALITY.match(text)
            and not _BY_PLACE.match(text)
            and weighed
            and at + 1 < len(sentences)
            and _explains(sentences[at + 1])
        ):
            return at + 1, f"Decided: {sentences[at + 1]}"
        if by_place := _BY_PLACE.match(text):
            option = _option(offered, _PLACES[(by_place["place"] or by_place["mark"]).lower()])
            if option and reasoned:
                return at, f"Decided: {option}{sentence[by_place.end() :]}"
        elif (picked := _PICKED.match(text)) and set(terms(name := sentence[slice(*picked.span("name"))])) & _mentioned(
            before
        ):
            return at, f"Decided: {name}{sentence[picked.end() :]}"
        elif at == 0 and _AGREES.match(text):
            advice = _ADVICE.search(offered) if len(offered) < 500 else None
            if advice and weighed and reasoned:
                return at, f"Decided: {advice[1]}"
        elif _UNNAMED.search(text):
            continue
        elif _CHOSEN.match(text) and (reasoned or (weighed and _CONTRAST.search(text))):
            return at, sentence
        elif at == 0 and weighed and reasoned and _is_answer(sentence, offered):
            return at, f"Decided: {sentence}"
    return None


def is_choice(text: str) -> bool:
    return bool(_CHOSEN.match(text) or _BY_PLACE.match(text))


def _explains(text: str) -> bool:
    unsure = grammar.QUESTION.search(text) or grammar.GUESS.search(text) or grammar.PASSING.search(text)
    return (
        len(text.split()) >= 5 and not unsure and not (grammar.ORDER.match(text) and not text.lower().startswith("i "))
    )


def _mentioned(before: Timeline) -> set[str]:
    return {term for entry in before[-5:] for term in terms(getattr(entry, "text", "")[-1500:])}


def _is_answer(sentence: str, offered: str) -> bool:
    """It only repeats the name of one of the alternatives."""
    head = _APPROVED.sub("", grammar.CLAUSE_BREAK.split(sentence)[0].rstrip(".!"))
    named = set(terms(head))
    spelled = " ".join(terms(offered))
    is_clause = grammar.ORDER.match(head) or re.search(rf"\b(?:{grammar.AUXILIARY})\b", head)
    return (
        bool(named)
        and len(head.split()) <= 4
        and len(offered) < 700
        and all(term in spelled for term in named)
        and not is_clause
    )


def _option(offered: str, place: int) -> str | None:
    options = re.findall(
        r"(?:^|\s)\W{0,4}(?:[Oo]ption )?\(?[1-3A-Ca-c][.):]\W+([^\n]+?)(?=[,;]? (?:or )?\(?[2-3b-c]\)|\n|$)", offered
    )
    if len(options) < 2:
        either = next((sentence for sentence in reversed(prose.narration(offered)) if " or " in sentence), "")
        listed = _OPTIONS_LEAD.sub("", either)
        options = re.split(r"[,;] or " if re.search("[,;] or ", listed) else " or ", listed)
    if not 2 <= len(options) <= 3 or place >= len(options):
        return None
    option = _OPTIONS_LEAD.sub("", options[place]) if ":" not in options[place] else options[place]
    return option.replace("**", "").rstrip(".? ") if len(option) < 200 else None


def is_taken_back(lesson: Lesson, after: Timeline) -> bool:
    """By the user's very next turn, or by a later one that names it."""
    own = set(terms(lesson.quote))
    head = set(terms(grammar.CLAUSE_BREAK.split(prose.sentences(lesson.quote)[0])[0])) - set(
        terms("go use keep stick stay")
    )
    later = [(at, text) for at, entry in enumerate(after) if (text := said_by(entry, "user"))][:_REACH]
    for distance, (at, message) in enumerate(later):
        text = " ".join(sentence for paragraph in prose.paragraphs(message) for sentence in paragraph)
        said = set(terms(text))
        # Once the agent has brought up something else, "that" means the something else.
        in_view = distance < 2 and not any(" also " in said_by(entry, "assistant") for entry in after[:at])
        if TAKES_BACK.search(text) and (len(own & said) >= 2 or head & said or (in_view and lesson.kind == "decision")):
            return True
        if (
            distance == 0
            and TAKES_BACK.search(text)
            and re.search(r"(?i)\b(?:i said|i was wrong|scratch that|that back)\b", text)
        ):
            return True
        if (
            lesson.kind == "decision"
            and _TURNS_AWAY.search(text)
            and (head & said or (distance == 0 and _changes_course(text)))
        ):
            return True
    return False


def _changes_course(text: str) -> bool:
    return bool(_CHANGES_COURSE.search(text) and ("after all" in text or _CHOSEN.match(grammar.bare(text))))
