"""What can name a subject, and what can be read apart from the conversation that said it."""

from __future__ import annotations

import re
from functools import lru_cache

from afterword.english.vocabulary import GENERIC_NOUNS
from afterword.text.terms import terms

# Words that any note about software may hold, and so name no subject.
_PLAIN = frozenset(
    terms(
        """actually add address allow already always another ask back better bug call case change check chore code
        comment create current default different every example exist fail feat feature feedback file find first fix follow
        get give go good help implement improve include instead issue keep know last like line look make many miss move
        need never new next now often old one pass per pr problem put refactor remove replace return review right run say
        see set show simplify since start still sure take tell thing think time try two update use user using via want way
        without work wrong yes index main src cmd write generate method function common util helper unknown"""
    )
)
# It points at something that was said before, speaks to the person who was there, or only proposes.
_LEANS = re.compile(
    r"^(?:it|its|this|that|they|these|those|so|but|and|or|also|both|all|yes|no|now|then|same|here|there|otherwise|however)\b"
    r"|^the (?:changes?|tests?|comments?|documents?|files?|fix|issue|function|code|script)\b"
    r"|\b(?:you|your|let me|let's|i'll|above|below|following|option|should|could|would|might|maybe|probably)\b|#\d\b"
)
_REPORTS = re.compile(
    r"^(?:(?:i've |i )?[a-z]{2,}ed |(?:the )?(?:root cause|problem|bug|cause|fix)\b)|\b(?:now|no longer|because|caused by)\b",
    re.IGNORECASE,
)
_HOUSEKEEPING = re.compile(
    r"^(?:merge|style|test)\b|\b(?:lint\w*|typos?|formatting|conflicts? with|merge conflicts?"
    r"|(?:pr|review) (?:feedback|comments?))\b"
    r"|\b(?:add(?:ed)?|updated?|enhanced)\b.{0,50}\b(?:tests|test coverage|comments?|the plan)\b",
    re.IGNORECASE,
)
_REMOVES = re.compile(
    r"(?:\S+: )?(?:i've |i )?(?:remov|drop+|delet|replac|renam)(?:e|es|ed|s)?((?: \S+){1,4})", re.IGNORECASE
)
_KINDS_OF_CODE = ("field", "function", "method", "option", "setting", "helper", "flag", "type", "class")
_NEXT_CLAUSE = re.compile(r" (?:with|by|to|from|in|for|of)\b.*")


@lru_cache(maxsize=50_000)
def can_name(word: str) -> bool:
    """Whether a title may begin or end with it."""
    own = terms(word)
    is_inflected = len(word) > 5 and word.endswith(("ed", "ly")) and not word.endswith(("eed", "ply"))
    return bool(own) and own[-1] not in _PLAIN and not is_inflected


def is_generic(term: str) -> bool:
    """It needs another word to be a title: "state" says nothing, and "session state" does."""
    return term in GENERIC_NOUNS or term in terms("test state error page config")


def stands_alone(sentence: str) -> bool:
    return not _LEANS.search(re.sub(r"`[^`]*`", "`", sentence).lower().replace("’", "'"))


def tells_of_a_change(sentence: str) -> bool:
    """It says what was changed or why, unlike the remarks and advice around it."""
    return bool(_REPORTS.search(sentence))


def is_housekeeping(sentence: str) -> bool:
    """It tells of a change that nobody will ask about later."""
    return bool(_HOUSEKEEPING.search(sentence))


def removed_in(sentence: str) -> str:
    """The word for what it says was removed, replaced or renamed. In "the `x` warning" that is not `x`."""
    words = _NEXT_CLAUSE.sub("", found[1]).split() if (found := _REMOVES.match(sentence)) else []
    return next((word for word in reversed(words) if word.rstrip(".") not in _KINDS_OF_CODE), "")
