"""What a prompt asks for, apart from its chatter and whatever was pasted into it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from afterword.text.pastes import heart_of
from afterword.text.terms import terms

_CHATTER = frozenset(
    terms(
        """yes yeah yep ok okay sure thanks thank thx ty continue go ahead proceed good great nice cool perfect fine looks
        lgtm sounds works worked try retry stop wait hmm hi hello hey nope right correct keep going next now thing things
        still think well really like want need make way one see got get know"""
    )
)
_QUESTION = re.compile(r"\s*(?:what|how|explain|is|are|does|can|difference|give me|tell me)", re.IGNORECASE)
_ABOUT_US = re.compile(r"\b(?:we|our|us|you|here|this|these)\b", re.IGNORECASE)


_COURTESY = re.compile(
    r"^(?:\W*(?:hey|hi|yes|yeah|ok(?:ay)?|so|now|and|but|then|also|just|please|(?:can|could|would) (?:you|we)|let'?s"
    r"|you need to|i(?: want|'d like| need)(?: you)? to|q(?=:))\b[\s,:]*)+",
    re.IGNORECASE,
)
agrees = re.compile(r"(?i)\W*(?:y(?:es|eah|ep)?|ok(?:ay)?|sure|please|do it|go)\b").match
says_yes = re.compile(r"(?i)\W*y(?:es|eah|ep)\b").match
_NO_REQUEST = re.compile(
    r"^(?:\W|\d|\S+$|(?:i|we|you|it|its|he|she|they|th(?:e|is|at|ere|ese)|an?|if|or|wh\w+|how|is|are|was|does|did|do (?:we|you)"
    r"|can|in|on|for|to|with|even|any\w*|q|git)\b|\w+(?:ed|ing) )"
    r"|\b(?:this|that|these|above|fails|failed|(?:is|are) \w+ing|\d+)\b"
    r"|https?:|[=@{>]|^\w+ severity|^[\w-]+: \S+$"
)
# What is asked for in nearly every conversation, and says nothing of how this person wants it done.
_CHORES = frozenset(
    terms(
        """commit push create open make pr prs pull request merge branch changes change git main run fix lint test tests ci
        failing fails actions review check look take address respond comments comment feedback double implement build errors local
        conflicts code update please issue issues plan last new one time lets just also latest"""
    )
)


def without_courtesy(request: str) -> str:
    return _COURTESY.sub("", request)


def may_be_a_request(clause: str) -> bool:
    """False for what is plainly a remark, a question, a reply or a paste. Another language passes."""
    return not _NO_REQUEST.search(without_courtesy(clause.lower().replace("’", "'")))


def is_chore(words: Iterable[str]) -> bool:
    """Whether these terms are all of routine work."""
    return _CHORES.issuperset(words)


@dataclass(frozen=True, slots=True)
class Ask:
    text: str
    pasted: bool  # then the text is only the typed lines and the first errors

    @property
    def subjects(self) -> list[str]:
        """Its terms. Empty for "yes", "2" and "go on"."""
        found = [term for term in dict.fromkeys(terms(self.text)) if term not in _CHATTER]
        return [] if all(term.isdigit() for term in found) else found

    @property
    def is_general(self) -> bool:
        """A question that could be put to anyone, and does not speak of this project."""
        return bool(_QUESTION.match(self.text)) and not _ABOUT_US.search(self.text)


def request_in(prompt: str) -> Ask:
    return Ask(*heart_of(prompt))
