"""What was injected where, for what reason and at what cost, and what nearly was."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from datetime import datetime

from afterword.home import Home
from afterword.records import Conversation, Memory, short
from afterword.session.earlier import conversation_in, subject_of
from afterword.store import injections, items, memories, review
from afterword.text.sizes import count, one_line
from afterword.times import from_ms, minute


@dataclass(frozen=True, slots=True, kw_only=True)
class Injection:
    time: datetime
    project: str
    conversation: str
    moment: str
    id: str  # of the memory or item, or a name such as `fix:12`
    text: str  # as it was given; the start of a memory that only nearly was
    reason: str
    tokens: int
    shown: bool  # False for a near miss
    source: str | None = None  # the memory or conversation that the text comes from
    withheld: bool = False  # the user has asked not to have that given again


def recent(home: Home, project: str | None, conversation: str | None, limit: int, offset: int) -> list[Injection]:
    """Newest first."""
    rows = injections.newest(home.db, project, conversation, limit, offset)
    texts = {memory.id: memory.text for memory in memories.get_many(home.db, {row.subject for row in rows}).values()}
    sources = [row.subject if row.subject in texts else conversation_in(row.subject) for row in rows]
    withheld = review.with_step(home.db, review.WITHHELD)
    for subject in {row.subject for row in rows} - texts.keys():
        data = item.data if (item := items.get(home.db, subject)) else {}
        texts[subject] = next((str(data[name]) for name in ("phrase", "text", "task") if data.get(name)), "")
    return [
        Injection(
            time=from_ms(row.time),
            project=row.project,
            conversation=row.conversation,
            moment=row.moment,
            id=row.subject,
            text=row.text or one_line(texts[row.subject], 200),
            reason=row.reason,
            tokens=row.tokens,
            shown=bool(row.shown),
            source=source,
            withheld=row.subject in withheld,
        )
        for row, source in zip(rows, sources, strict=True)
    ]


def withhold(home: Home, found: Memory | Conversation, *, undo: bool) -> None:
    subjects = [found.id] if isinstance(found, Memory) else [subject_of(found), subject_of(found, briefly=True)]
    with home.db.write():
        (review.unnote if undo else review.note)(home.db, subjects, review.WITHHELD)


def why_text(found: list[Injection]) -> str:
    blocks = []
    for (time, conversation, moment), group in itertools.groupby(
        found, lambda one: (one.time, one.conversation, one.moment)
    ):
        rows = list(group)[::-1]
        cost = count(sum(row.tokens for row in rows), "token")
        blocks.append(f"{minute(time)} conversation {short(conversation)}, at {moment.replace('_', ' ')}: {cost}")
        for row in rows:
            text = "\n         ".join((row.text if row.shown else one_line(row.text, 70)).splitlines())
            what = text if "[" in text or not text else f"[{short(row.id)}] {text}"
            blocks.append(f"  {'shown ' if row.shown else 'nearly'} {what}{' <- ' if what else ''}{row.reason}")
    return "\n".join(blocks) or "Nothing has been injected here yet."
