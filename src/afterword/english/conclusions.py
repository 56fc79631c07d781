"""Telling a conclusion from narration. These only rank sentences, so a miss costs little and other languages still work."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from afterword.text.split import sentences

Kind = Literal["reversal", "decision", "finding"]

_DECIDED = r"decided|decision|settled|agreed|chosen?|opted|go(?:ing)? with|(?:switched|migrated) (?:from|to)"
# What follows such a word when the choice has been made.
_FIRM = re.compile(
    r"\b(?:chose\b[^.?!]{1,80}\b(?:over|instead of|rather than)|(?:decided|opted|settled) (?:to|on|for|against)"
    r"|(?:switched|migrated) from|going with)\b"
)
is_unsure = re.compile(
    r"(?i)\b(?:not|never|no longer|if|whether|unless|maybe|perhaps|might|may|could|would|let me)\b|n[’']t\b|[?？]"
).search
_KINDS: dict[Kind, re.Pattern[str]] = {
    "reversal": re.compile(
        r"\b(?:revert(?:ed|ing|s)?|roll(?:ed|ing)? back|(?:rip(?:ped)?|back(?:ed)?|took|take) (?:\w+ ){0,2}out"
        r"|abandon\w*|scrap(?:ped)?|supersed\w+|amend(?:ed|s|ment)|undid|(?:switch|went|chang|mov)\w* back"
        r"|did(?:n't| not) (?:work|help))\b|^(?:i've |i |we've |we )?(?:removed|dropped|disabled) the\b"
    ),
    "decision": re.compile(
        rf"\b(?:{_DECIDED}|decide|we(?:'ll| will) use|let's use|instead of"
        r"|rather than|on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design|the (?:rule|policy|contract)|must"
        r"|never|always|exactly|trade-?off|from now on|going forward|recap|to sum up)\b|(?:^|[;—] ?)(?:do not|don't|keep)\b"
    ),
    "finding": re.compile(
        r"\b(?:because|so that|due to|caus(?:e|es|ed|ing)|(?:problem|issue|bug|reason|fix|culprit)(?: here)?(?::| is| was)"
        r"|turn(?:s|ed) out|otherwise|which (?:means|meant|is why)|to (?:avoid|prevent)|that's why|workaround|silently"
        r"|gotcha|caveat|breaks|broke)\b|, (?:so|since) |^(?:problem|why|cause):"
    ),
}
_ON_PURPOSE = re.compile(
    r"\b(?:on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design|workaround|gotcha|must (?:not|never|stay|remain|be kept))\b"
    r"|(?:^|[.;—] )(?:do not|don't|never) \w+"
)
_FIXES = re.compile(
    r"\b(?:fix(?:ed|es)?|needs?|needed|missing|requires?|solved|instead|(?:is|are|does|do)(?:n't| not))\b"
)
_PASSES_OVER = re.compile(r"pre-?existing|unrelated|not related|\b(?:must be|might|maybe|probably)\b")
_STATUS = re.compile(
    r"pre-?existing|unrelated to|\btests?\b.{0,40}\bpass(?:es|ed|ing)?\b"
    r"|completed successfully|\b\d+ (?:pass|tasks)"
)
_WHY = re.compile(r"\b(?:because|so that|otherwise|due to|to (?:avoid|prevent)|revert)\b")
_UNDONE = re.compile(
    r"\b(?:reverted|rolled back|ripped out|abandoned|did(?:n't| not) work|(?:removed|dropped) the|must|never)\b"
)
_NARRATION = re.compile(
    r"\W*(?:(?:ok(?:ay)?|now|next|first|then|good|so|but|and|actually|wait),? )*(?:let me|let's (?!use|go with)"
    r"|.{0,60}, (?:i'll|i will|let me) "
    r"|i(?:'ll| will| need to| should| can see|'m going| am going| see\b| understand| have (?:a|the|all|enough))"
    r"|now (?:i|to|for|update|add|fix|run|create|check|remove)\b|my (?:goal|apolog))"
)
_ANNOUNCES = re.compile(r"(?:\w+\W+){0,3}here(?:'s| is| are) (?:[^.]|\.\w){0,90}\.?$")
_FILLER = re.compile(
    r"\W*(?:(?:all )?(?:done|set|good|clean|green)|perfect|great|excellent|understood|exactly|yes|right|sure|ok(?:ay)?"
    r"|fixed|pushed|committed|(?:good|great) (?:catch|question|point|idea|call)|you're (?:absolutely )?right|`\S+`)\W*$"
    r"|(?:[\w,]+ ){0,7}(?:pass(?:es|ed|ing)?|clean|green|succeed\w*)\b[^:;]{0,45}$"
    r"|(?:summary|overview|changes|files|what)(?: \w+){0,2}\W*$|the \w+ (?:is|are) (?:complete|done)\W*$"
    r"|(?:added|removed) (?:the )?(?:unused )?\S+ imports?\W*$"
)
_OPEN = re.compile(
    r"\b(?:still (?:to do|needs?|open|missing|fail\w*|pending)|left to do|remains? to|not (?:yet|done|implemented)"
    r"|ha(?:s|ve)(?:n't| not) (?:been |yet )?(?:run|tested|committed|pushed|verified)|next steps?|you(?:'ll| will) need to)\b"
    r"|^(?:next|remaining|to ?do|open|pending|follow-?ups?|outstanding)\b(?: \w+)?(?::|$)|^next,"
)
refers_back = re.compile(r"(?:It|This|That|They|These|So|But|And)\b").match
claims_a_fix = re.compile(r"(?i)(?<!not )(?<!n't )\b(?:fixed|solved|resolved)\b").search
_OFFER = re.compile(r"(?:would you like|do you want|want) (?:me )?to |(?:shall|should) (?:i|we) ", re.IGNORECASE)
_CHORE = re.compile(
    r"\W*(?:(?:i've |i )?(?:committed|pushed|merged|created (?:a |the )?(?:pr|pull request))"
    r"|(?:\w+ )?(?:pr|commits?) (?:created|is))\b"
)


@lru_cache(maxsize=8000)
def kinds_of(sentence: str) -> tuple[Kind, ...]:
    """The weightiest first."""
    text = _plain(sentence)
    return () if text.endswith("?") else tuple(kind for kind, pattern in _KINDS.items() if pattern.search(text))


@lru_cache(maxsize=8000)
def says_nothing(sentence: str) -> bool:
    """It announces work, praises, asks, or reports what is true at the end of any work."""
    text = _plain(sentence)
    is_a_stub = text.endswith("?") or (text.endswith("[…]") and len(text) < 70)
    return is_a_stub or bool(_NARRATION.match(text) or _ANNOUNCES.match(text) or _FILLER.match(text))


def names_a_decision(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_DECIDED})\b", text.lower()))


def is_firm_decision(text: str) -> bool:
    """True of "we chose X over Y", but not of "we have not decided to" or of a question."""
    stated = (_FIRM.search(one) for one in sentences(text.lower()) if not one.endswith("?"))
    return any(not is_unsure(found.string, 0, found.start()) for found in stated if found)


def announces_report(sentence: str) -> bool:
    return bool(_ANNOUNCES.match(_plain(sentence)))


def explains_code(passage: str, kinds: set[Kind], *, is_commit: bool) -> bool:
    """Whether someone who reads the code later might undo what was done on purpose. For a commit, a reason is enough."""
    text = _plain(passage)
    return bool(
        _ON_PURPOSE.search(text) or ("finding" in kinds and (_UNDONE.search(text) or (is_commit and _WHY.search(text))))
    )


def tells_of_a_fix(sentence: str) -> bool:
    return bool(_FIXES.search(_plain(sentence)))


def is_status(sentence: str) -> bool:
    """It only says how the checks went."""
    return bool(_STATUS.search(_plain(sentence))) and not kinds_of(sentence)


def passes_over(sentence: str) -> bool:
    """It says of an error that it is someone else's, or only guesses."""
    return bool(_PASSES_OVER.search(_plain(sentence)))


def reports_a_chore(sentence: str) -> bool:
    return bool(_CHORE.match(_plain(sentence)))


def is_open(sentence: str) -> bool:
    """For a heading too."""
    return bool(_OPEN.search(_plain(sentence)))


def offered(question: str) -> str:
    """What "Shall I …?" offers to do."""
    found = _OFFER.search(question) if question.endswith("?") else None
    return question[found.end() : -1] if found else ""


def _plain(sentence: str) -> str:
    return sentence[:600].lower().replace("’", "'")
