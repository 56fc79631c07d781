"""The orders in a lesson that a guard could hold: never run this, never edit that, run this first.

Loose on purpose. What is no command fits no past call, and so is never proposed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from afterword.text.split import sentences

_NEVER = r"\b(?:never|do not|don['’]t|must not|avoid|stop)(?: ever)? "
_LINK = (
    "to|on|in|into|for|from|with|without|unless|until|when|if|before|after|while|as|because|since|and|or|but|here|it|so"
)
# In backticks, or the words up to one that goes on with the sentence.
_NAME = (
    rf"(`[^`]+`|(?:(?!(?:{_LINK}|again|anymore|directly|by|not|instead|first)\b)[\w./*@=-]+(?::\w+)*(?<!\.) ?){{1,5}})"
)
_RUN = r"(?:run|use|call|running|using) "
_FORBIDS = re.compile(rf"(?:{_NEVER}(?:{_RUN})?|\buse {_NAME},? ?(?:not|never|instead of|rather than) ){_NAME}", re.I)
_NO_EDIT = re.compile(
    rf"{_NEVER}(?:hand-)?(?:edit|modify|change|touch)(?:ing)? (?:(?:the )?files (?:in|under) )?{_NAME}", re.I
)
_STEP = r"before (?:(?:you|every|each|any|a|git) )?(commit|push)"
_FIRST = re.compile(rf"\brun {_NAME}[^.;`]{{0,40}}?{_STEP}|{_STEP}\w*,? (?:always )?run {_NAME}", re.I)
_EXCEPTION = re.compile(
    r" ?(?:to (?:main|master|prod)|on|in|into|with|without|unless|until|when|if|before|after|while)\b"
)


@dataclass(frozen=True, slots=True)
class Order:
    sentence: str
    subject: str  # the command that is held back, or the path
    is_edit: bool = False
    after: str | None = None
    has_exceptions: bool = False  # it holds only somewhere or sometimes, which a person has to judge


def orders(text: str) -> Iterator[Order]:
    for sentence in sentences(text[:2000]):
        if found := _FIRST.search(sentence):
            yield Order(sentence, f"git {(found[2] or found[3]).lower()}", after=(found[1] or found[4]).strip("` "))
        elif found := _NO_EDIT.search(sentence):
            yield Order(sentence, found[1].strip("` "), True, None, bool(_EXCEPTION.match(sentence, found.end())))
        else:
            for found in _FORBIDS.finditer(sentence):
                yield Order(sentence, found[2].strip("` "), False, None, bool(_EXCEPTION.match(sentence, found.end())))


def comes_before(lesson: str) -> list[str]:
    """The commands ahead of which it says to do something."""
    steps = re.findall(r"\bbefore (?:\w+ ){0,3}?(commit|push|pr\b|pull request)", lesson, re.IGNORECASE)
    return [f"git {step}" if step in ("commit", "push") else "gh pr create" for step in map(str.lower, steps)]
