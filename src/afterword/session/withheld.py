"""Keeping what was taken back out of the passages that are handed over."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from afterword.home import Home
from afterword.records import Conversation, Digest
from afterword.store import recurring
from afterword.text.split import sentences
from afterword.text.terms import terms

_MOST = 300


def without_retired(home: Home, conversation: Conversation, digest: Digest) -> Digest:
    """Without the sentences that state a memory which has since been forgotten or replaced."""
    wordings = home.until_changed(("retired", conversation.project), lambda: _retired(home, conversation.project))
    began = conversation.started
    wordings = [(words, ended) for words, ended in wordings if not (began and ended and began >= ended)]
    if not wordings:
        return digest

    def kept(text: str) -> str:
        said = ((sentence, set(terms(sentence))) for sentence in sentences(text))
        return " ".join(one for one, own in said if not any(_states(own, words) for words, _ in wordings))

    return replace(
        digest,
        title=kept(digest.title),
        outcome=kept(digest.outcome),
        open=tuple(filter(None, map(kept, digest.open))),
        points=tuple(
            replace(point, text=text, asked=kept(point.asked)) for point in digest.points if (text := kept(point.text))
        ),
    )


def _retired(home: Home, project: str) -> list[tuple[frozenset[str], datetime | None]]:
    """Each with the time when it ended. What was said after that is said anew."""
    found = recurring.retired(home.db, project, _MOST)
    texts = (
        (text, memory.ended) for memory in found for text in dict.fromkeys([memory.text, memory.source.quote or ""])
    )
    return [(words, ended) for text, ended in texts if len(words := frozenset(terms(text[:400]))) >= 2]


def _states(sentence: set[str], memory: frozenset[str]) -> bool:
    shared = len(sentence & memory)
    return shared >= 2 and (shared >= 0.6 * len(memory) or (shared >= 3 and shared >= 0.7 * len(sentence)))
