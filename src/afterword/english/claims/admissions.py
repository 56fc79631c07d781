"""What a message admits: that work is missing, stubbed, skipped, put off or failing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.english.claims import excuses, wordings
from afterword.english.claims.prose import Sentence, is_brief

_CLAUSE_BREAK = re.compile(r";| [—–-] |—|,? (?=(?:but|though|although|however|whereas)\b)")


@dataclass(frozen=True, slots=True)
class Admission:
    admits: str
    sentence: Sentence


def admissions(message: Sequence[Sentence], claim: Sentence) -> Iterator[Admission]:
    """At most one for each sentence. In a long message, only plain wordings count."""
    if excuses.is_report(message):
        return
    brief = is_brief(message)
    texts = ["", *(sentence.text for sentence in message), ""]
    for previous, sentence, following in zip(texts, message, texts[2:], strict=False):
        for admits, found in _wordings(sentence.text, claim.text, brief=brief):
            if not excuses.explains(found, sentence, previous, following):
                yield Admission(admits, sentence)
                break


def _wordings(text: str, claim: str, *, brief: bool) -> Iterator[tuple[str, re.Match[str]]]:
    anywhere = [pattern for pattern, kind in wordings.AGAINST_CLAIM if kind.search(claim)]
    anywhere += [wordings.DENIAL] if wordings.ACCOUNTED_FOR.search(text) else []
    for clause in _CLAUSE_BREAK.split(text):
        signalled = [pattern for pattern, sign in wordings.SIGNALLED if brief and sign.search(clause)]
        weaker = [*signalled, wordings.BARE, *anywhere] if brief else []
        for admits, pattern in [*wordings.PLAIN.items(), *(("a shortfall", pattern) for pattern in weaker)]:
            yield from ((admits, found) for found in pattern.finditer(clause))
