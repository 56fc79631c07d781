"""Conversations and commits in the shape of memories, so that all are gathered into topics together."""

from __future__ import annotations

import re

from afterword.ingest import digests
from afterword.records import Digest, Memory, Turn
from afterword.store import archive, chronicle
from afterword.store.database import Database
from afterword.store.memories import Scope
from afterword.text.references import TRUNKS
from afterword.text.sizes import one_line
from afterword.times import from_ms

_KIND = "conversation"
_MOST_FILES = 5


def is_conversation(memory: Memory) -> bool:
    return memory.kind == _KIND


def says_what_changed(subject: str) -> bool:
    """Of a commit's subject. "init" does not, nor does what git writes for a merge."""
    return len(subject.encode()) >= 12 and not subject.startswith(("Merge ", "Initial commit", "fixup!"))


def title_of(digest: Digest) -> str:
    return digest.title if says_what_changed(digest.title) else one_line(digest.asked, 80) or digest.title


def as_memory(digest: Digest, opening: Turn) -> Memory:
    """It has its opening turn's id. Its tag is the name of its branch, without owner, date and ticket."""
    branch = "" if digest.branch in TRUNKS else (digest.branch or "").rpartition("/")[2]
    return Memory(
        id=opening.id,
        kind=_KIND,
        text=title_of(digest),
        created=opening.source.time or from_ms(0),
        source=opening.source,
        tags=tuple(filter(None, [re.sub(r"^(?:[A-Za-z]+-)?\d+-?", "", branch)])),
        cues=tuple(one.subject for one in digest.commits if says_what_changed(one.subject))[:3],
        files=digest.files[:_MOST_FILES],
    )


def conversations(db: Database, scope: Scope) -> list[Memory]:
    with db.snapshot():
        openings = chronicle.openings(db, scope.project or "", scope.since, scope.until)
        turns = archive.turns_by_number(db, list(openings.values()))
        found = archive.conversations_by_number(db, list(openings))
        return [as_memory(digests.of(db, one), turns[openings[one.number]]) for one in found]
