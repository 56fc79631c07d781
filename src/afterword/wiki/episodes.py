"""Conversations as material for articles. Few leave a memory, yet they are most of what a project knows about a subject.

An episode has the shape of a memory, so that the two are grouped together. It exists only in the wiki, and cites a turn.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath

from afterword.records import Memory, short
from afterword.store.database import hash64
from afterword.text.sizes import one_line
from afterword.text.terms import terms
from afterword.wiki.exchanges import Exchange
from afterword.wiki.markup import cite

KIND = "conversation"
# A shorter outcome reports a chore, such as a commit or a lint run.
_FEWEST_TERMS = 12
_MOST_FILES, _MOST_CUES = 3, 4
_CODE_OR_ADDRESS = re.compile(r"`[^`]*`|https?://\S+")


def episode_of(found: Sequence[Exchange], files: Sequence[str], now: datetime) -> Memory | None:
    """The most central exchange of a conversation's day. The others help to place it."""
    telling = [(e.request, e.outcome) for e in found if e.outcome and len(terms(e.outcome.text)) >= _FEWEST_TERMS]
    if not telling:
        return None
    words = [set(terms(f"{request.text if request else ''} {outcome.text}")) for request, outcome in telling]
    spread = Counter(term for held in words for term in held)
    # Those that share most words with the others are on the day's subject; the rest are asides.
    central = sorted(range(len(telling)), key=lambda at: -sum(spread[term] > 1 for term in words[at]))
    (request, outcome), *others = (telling[at] for at in central[: 1 + _MOST_CUES])
    text = f"“{one_line(request.text, 110)}” {outcome.text}" if request else outcome.text
    # A branch is named after its subject, in plain words, as titles should be.
    branch = outcome.turn.branch or ""
    subject = re.sub(r"[\W\d_]+", " ", branch.rpartition("/")[2]) if "-" in branch or "/" in branch else ""
    cues = (subject, *(_CODE_OR_ADDRESS.sub("", other.text) for _, other in others))
    inside = tuple(dict.fromkeys(file for file in files if not PurePosixPath(file).is_absolute()))[:_MOST_FILES]
    # As with a memory, other words mean another id. Its start is the turn's, and is what gets cited.
    identifier = f"{short(outcome.turn.id)}{hash64(repr((text, cues, inside))) % 2**64:016x}"
    source = outcome.turn.source
    return Memory(
        id=identifier, kind=KIND, text=text, created=source.time or now, source=source, cues=cues, files=inside
    )


def is_episode(memory: Memory) -> bool:
    return memory.kind == KIND


def title_from(keywords: Sequence[str]) -> str | None:
    """Agents' reports are full of identifiers, which set a topic apart but do not say what it is."""
    words = [
        word
        for word in keywords
        if re.fullmatch(r"[^\W\d_]+(?:-[^\W\d_]+)?", word) and not re.search("[a-z][A-Z]", word)
    ]
    return f"{words[0][0].upper()}{words[0][1:]}, {words[1]} and {words[2]}" if len(words) > 2 else None


def citation(memory: Memory) -> str:
    return cite("turn" if is_episode(memory) else "memory", memory.id)
