"""Bringing the stored graph up to date: only new events and conversations that have grown are read."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from afterword.records import SUMMARY, Conversation, Memory, ToolCall, Turn
from afterword.search.gist import headline
from afterword.search.graph.relations import Relation, chosen, relations
from afterword.store import archive, chronicle, graph, index, memories
from afterword.store.database import Database
from afterword.store.graph import Linked, Mentioned
from afterword.text.breakage import broken, check_in
from afterword.text.entities import Entity, entities, mentions
from afterword.text.terms import terms
from afterword.times import to_ms

_EVENTS, _CONVERSATIONS = 500, 20  # in one transaction
_PATIENCE = 2.0
_MOST_NAMINGS = 5000
# With more edits than this between two runs, none of them explains the outcome.
_MOST_SUSPECTS = 4
# A short text is about one matter. In a long one, only the things of one paragraph occur together.
_ONE_MATTER = 600
# Parts of a source, besides its paragraphs. Failures count down from the last.
_WHOLE, _DECISION, _REPLACED, _EDITS, _FAILURES = 0, -1, -2, -3, -4


def update(db: Database, project: str | None) -> None:
    """Texts are read outside the write lock. What was read is dropped if something was erased or written meanwhile."""
    while _reset(db) or _read_memories(db) or _read_conversations(db, project):
        pass


def _reset(db: Database) -> bool:
    if outdated := graph.progress(db).generation != index.generation(db):
        with db.write(patience=_PATIENCE):
            graph.clear(db)
    return outdated


def _read_memories(db: Database) -> bool:
    with db.snapshot():
        before = graph.progress(db)
        events = graph.changed_subjects(db, before.event, _EVENTS)
        if not events:
            return False
        found = memories.get_many(db, {subject for _, subject in events})
        older = memories.get_many(db, {old for memory in found.values() for old in memory.supersedes})
    rows = [row for memory in found.values() if _counts(memory) for row in _of_memory(memory, older)]
    with db.write(patience=_PATIENCE):
        if graph.progress(db) == before:
            graph.replace_memories(db, [subject for _, subject in events], events[-1][0], rows)
    return True


def _read_conversations(db: Database, project: str | None) -> bool:
    unread = graph.unread_conversations(db, project)
    for start in range(0, len(unread), _CONVERSATIONS):
        stamps = unread[start : start + _CONVERSATIONS]
        with db.snapshot():
            before = graph.progress(db)
            found = archive.conversations_by_number(db, [number for number, _ in stamps])
            timelines = [archive.timeline(db, conversation.number) for conversation in found]
        rows = [row for pair in zip(found, timelines, strict=True) for row in _of_conversation(*pair)]
        with db.write(patience=_PATIENCE):
            if graph.progress(db) != before:
                return True
            graph.replace_conversations(db, stamps, rows)
    return False


def _breaks(text: str) -> list[int]:
    return [match.start() for match in re.finditer(r"\n\s*\n", text)] if len(text) > _ONE_MATTER else []


def namings(db: Database, project: str, thing: Entity) -> Iterator[Mentioned]:
    """Wherever a plain name is written, in any case. Patterns find it only where its capital stands out."""
    word = re.compile(rf"(?<!\w){re.escape(thing.name)}(?!\w)", re.IGNORECASE)
    held = chronicle.turns_holding(db, project, None, None, terms(thing.name), _MOST_NAMINGS, subagents=True)
    numbers = chronicle.conversations_of(db, [number for number, _, _ in held])
    texts = [
        (numbers[at], one.id, one.text, one.source.time) for at, one in archive.turns_by_number(db, [*numbers]).items()
    ]
    texts += [
        (0, one.id, one.text, one.observed) for one in graph.memories_holding(db, project, thing.name) if _counts(one)
    ]
    for conversation, source, text, time in texts:
        found, breaks = _Rows(project, conversation, source, time), _breaks(text)
        for part in dict.fromkeys(bisect(breaks, match.start()) for match in word.finditer(text)):
            found.mention(thing, "named", part)
        yield from (row for row in found.rows if isinstance(row, Mentioned))


def _counts(memory: Memory) -> bool:
    return memory.status in ("active", "fulfilled") and memory.kind != "prediction"


@dataclass
class _Rows:
    """The rows of one memory or conversation, as they are found."""

    project: str
    conversation: int
    source: str = ""
    time: datetime | None = None
    recorded: datetime | None = None
    rows: list[Mentioned | Linked] = field(default_factory=list)

    def mention(self, entity: Entity, how: str, part: int) -> None:
        place = (self.project, self.conversation, self.source, part, len(self.rows))
        self.rows.append(Mentioned(*place, entity.kind, entity.name, how, *self._times()))

    def link(self, link: Relation, *, stated: bool) -> None:
        ends = (link.start.name, link.relation, link.end.name)
        self.rows.append(Linked(self.project, self.conversation, self.source, *ends, stated, *self._times()))

    def text(self, text: str) -> list[Entity]:
        found = mentions(text)
        breaks = _breaks(text)
        placed = dict.fromkeys((mention.entity, bisect(breaks, mention.start)) for mention in found)
        for entity, part in placed:
            self.mention(entity, "named", part)
        for link in relations(text, found):
            if link.end.kind == "solution":
                self.mention(link.end, "named", len(breaks) + 1)
            self.link(link, stated=True)
        return list(dict.fromkeys(entity for entity, _ in placed))

    def _times(self) -> tuple[int | None, int | None]:
        happened, recorded = self.time, self.recorded or self.time
        return to_ms(happened) if happened else None, to_ms(recorded) if recorded else None


def _of_memory(memory: Memory, older: dict[str, Memory]) -> list[Mentioned | Linked]:
    found = _Rows(memory.project or "", 0, memory.id, memory.observed, memory.created)
    named = found.text(memory.text)
    for file in memory.files:
        found.mention(Entity("file", file), "cited", _WHOLE)
    if memory.author:
        found.mention(Entity("person", memory.author), "cited", _WHOLE)
    if memory.kind == "decision" and (choice := chosen(memory.text)):
        decision = Entity("decision", headline(memory.text, 80))
        found.mention(decision, "named", _DECISION)
        found.link(Relation(decision, "decided_to_use", choice), stated=True)
    for old in (older[key] for key in memory.supersedes if key in older and older[key].status == "superseded"):
        for link in _replaced(entities(old.text), named):
            found.mention(link.end, "replaced", _REPLACED)
            found.link(link, stated=True)
    return found.rows


def _replaced(old: Sequence[Entity], new: Sequence[Entity]) -> Iterator[Relation]:
    """Where a correction swaps one thing for another of its kind."""
    gone = [entity for entity in old if entity.key not in {other.key for other in new}]
    come = [entity for entity in new if entity.key not in {other.key for other in old}]
    for entity in come:
        alike = [other for other in (*gone, *come) if other.kind == entity.kind and other != entity]
        if len(alike) == 1 and alike[0] in gone:
            yield Relation(entity, "supersedes", alike[0])


def _of_conversation(
    conversation: Conversation, timeline: list[tuple[int, Turn | ToolCall]]
) -> list[Mentioned | Linked]:
    """A tool call has no id of its own, so it is traced to the request that it served."""
    found, work = _Rows(conversation.project, conversation.number), _Work()
    request, rewound = "", False
    for _, entry in timeline:
        rewound = entry.rewound if isinstance(entry, Turn) else rewound
        # A summary repeats what was said before it.
        if rewound or (isinstance(entry, Turn) and entry.role == SUMMARY):
            continue
        if isinstance(entry, Turn):
            found.source, found.time = entry.id, entry.source.time
            request = entry.id if entry.role == "user" or not request else request
            if found.text(entry.text) and entry.source.speaker:
                found.mention(Entity("person", entry.source.speaker), "cited", _WHOLE)
        elif request:
            found.source, found.time = request, entry.time or found.time
            work.follow(entry, found)
    return found.rows


@dataclass
class _Work:
    """Follows edits and runs, to link each failure to the edits before it and to those that ended it."""

    edits: list[Entity] = field(default_factory=list)
    last_run: dict[str, int] = field(default_factory=dict)  # how many edits had been made by then
    failing: dict[str, list[Entity]] = field(default_factory=dict)

    def follow(self, call: ToolCall, found: _Rows) -> None:
        if call.file:
            if call.changes_file and not call.failed:
                self.edits.append(Entity("file", call.file))
                found.mention(self.edits[-1], "changed", _EDITS)
        elif call.failed is not None:
            self._ran(call, found)

    def _ran(self, call: ToolCall, found: _Rows) -> None:
        errors = broken(call.summary, call.output) if call.failed else []
        check = check_in(call.summary) or call.summary
        edited = list(dict.fromkeys(self.edits[self.last_run.get(check, 0) :]))
        suspects = edited if len(edited) <= _MOST_SUSPECTS else []
        before = self.failing.get(check, [])
        for error in errors:
            found.mention(error, "failed", _FAILURES - len(self.edits))
            for file in () if error in before else suspects:
                found.link(Relation(error, "preceded_by", file), stated=False)
        for error in () if call.failed else before:
            for file in suspects:
                found.link(Relation(error, "resolved_by", file), stated=False)
        self.last_run[check], self.failing[check] = len(self.edits), errors
