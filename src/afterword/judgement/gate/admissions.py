"""What a message admits: that work is missing, stubbed, skipped, put off or failing.

The weaker a wording, the nearer to the claim it must stand: a long summary describes so much behaviour that some of it
always sounds like a shortfall.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.judgement.gate import excuses, wordings
from afterword.judgement.gate.prose import Sentence

_NEAR = 3  # sentences from the claim
_SHORT = 500  # characters in the whole message
_CLAUSE_BREAK = re.compile(r";| [—–-] |—|,? (?=(?:but|though|although|however|whereas)\b)")


@dataclass(frozen=True, slots=True)
class Admission:
    admits: str
    sentence: Sentence


def admissions(message: Sequence[Sentence], claim: Sentence) -> Iterator[Admission]:
    """At most one for each sentence."""
    if excuses.is_report(message):
        return
    claimed_at, short = message.index(claim), sum(len(sentence.text) for sentence in message) <= _SHORT
    for position, sentence in enumerate(message):
        following = message[position + 1].text if position + 1 < len(message) else ""
        for admits, found in _wordings(sentence.text, near=abs(position - claimed_at) <= _NEAR, short=short):
            if not excuses.explains(found, sentence, following):
                yield Admission(admits, sentence)
                break


def _wordings(text: str, *, near: bool, short: bool) -> Iterator[tuple[str, re.Match[str]]]:
    anywhere = [wordings.DEFECT] if short and wordings.ACCOUNTED_FOR.search(text) else []
    for clause in _CLAUSE_BREAK.split(text):
        signalled = [pattern for pattern, sign in wordings.SIGNALLED if near and sign.search(clause)]
        weaker = [*signalled, wordings.SUGGESTIVE, *anywhere] if near else anywhere
        for admits, pattern in [*wordings.PLAIN.items(), *(("a shortfall", pattern) for pattern in weaker)]:
            yield from ((admits, found) for found in pattern.finditer(clause))
