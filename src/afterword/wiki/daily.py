"""Daily logs: one entry for each conversation on each day that it ran. Only conversations that changed are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from afterword.ingest import digests
from afterword.ingest.exchanges import Exchange, exchanges
from afterword.knowledge.conversations import title_of
from afterword.records import COMMIT, GIT, Memory, ToolCall, Turn, short
from afterword.store import archive
from afterword.store import digests as stored_digests
from afterword.store import wiki as stored
from afterword.store.database import hash64
from afterword.text.erased import Scrubber, tombstones_for
from afterword.text.sizes import one_line
from afterword.wiki import markup, quotes
from afterword.wiki.chapters import chapters_of
from afterword.wiki.folder import DAILY, is_in
from afterword.wiki.markup import cite, plain
from afterword.wiki.material import Material, conversation_of
from afterword.wiki.statements import Statement
from afterword.wiki.writer import Wiki

_DECIDING = ("decision", "constraint", "preference", "correction")
_FILES_NAMED = 6


@dataclass(frozen=True, slots=True)
class LogLine:
    start: str
    text: str
    chapters: list[Memory] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Summary:
    """An LLM's account of a conversation."""

    context: list[Statement] = field(default_factory=list)
    decisions: list[Statement] = field(default_factory=list)
    lessons: list[Statement] = field(default_factory=list)
    actions: list[Statement] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Summarised:
    summary: Summary
    turns: dict[str, int]  # what the LLM read: each turn's short id and a hash of its text

    def is_of(self, turns: Sequence[Turn]) -> bool:
        """Whether all that it was written from is among these, unchanged."""
        return self.turns.items() <= turn_hashes(turns).items()


@dataclass(slots=True)
class LoggedSitting:
    """The part of a conversation that fell on one day."""

    entries: list[Turn | ToolCall] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    is_whole: bool = True  # no turn was left out

    @property
    def turns(self) -> list[Turn]:
        return [entry for entry in self.entries if isinstance(entry, Turn)]


@dataclass(frozen=True, slots=True)
class _Due:
    number: int
    memories: list[Memory]
    stamp: int


def entry_key(day: str, conversation: int) -> str:
    return f"{day} {conversation}"


def turn_hashes(turns: Sequence[Turn]) -> dict[str, int]:
    return {short(turn.id): hash64(turn.text) for turn in turns}


def secrecy(material: Material) -> Scrubber:
    return Scrubber(mark for memory in material.sensitive for mark in tombstones_for(memory.text))


def sittings(wiki: Wiki, conversation: int, secret: Scrubber) -> dict[str, LoggedSitting]:
    """By day, without what was rewound. A turn that quotes a sensitive memory is left out."""
    found: dict[str, LoggedSitting] = defaultdict(LoggedSitting)
    time: datetime | None = None
    rewound, is_whole = False, True
    for _, entry in archive.timeline(wiki.home.db, conversation):
        if isinstance(entry, Turn):
            rewound, time = entry.rewound, entry.source.time or time
            if secret(entry.text) != entry.text:
                is_whole = False
                continue
        if not rewound and (isinstance(entry, Turn) or wiki.day(time) in found):
            found[wiki.day(time)].entries.append(entry)
    return {day: replace(sitting, is_whole=is_whole) for day, sitting in found.items()}


def due(wiki: Wiki, material: Material) -> list[_Due]:
    """The conversations whose entries are missing or out of date."""
    learned: dict[str | None, list[Memory]] = defaultdict(list)
    for memory in (*material.active.values(), *material.ended):
        learned[conversation_of(memory)].append(memory)
    known = {key.partition(" ")[2]: stamp for key, stamp in wiki.records("entry", LogLine).stamps().items()}
    summarised = {
        key.partition(" ")[2]: stamp for key, stamp in sorted(wiki.records("summary", Summarised).stamps().items())
    }
    common, found = wiki.stamp([memory.id for memory in material.sensitive]), []
    for number, identifier, state in stored.conversation_states(wiki.home.db, wiki.place.project):
        memories = learned.get(identifier, [])
        stamp = hash64(repr((common, state, summarised.get(str(number)), [(m.id, m.status) for m in memories])))
        if stamp != known.get(str(number)):
            found.append(_Due(number, memories, stamp))
    return found


def write_logs(wiki: Wiki, material: Material) -> None:
    entries, secret = wiki.records("entry", LogLine), secrecy(material)
    earlier = defaultdict(list)
    for key in entries.stamps():
        earlier[key.partition(" ")[2]].append(key)
    for conversation in due(wiki, material):
        # One with nothing to tell is recorded under no day, so that it is not read again.
        made = _entries(wiki, conversation, secret) or {"": LogLine("", "")}
        with wiki.home.db.write():
            entries.drop(earlier[str(conversation.number)])
            for day, entry in made.items():
                entries.put(entry_key(day, conversation.number), entry, conversation.stamp)
    by_page: dict[str, dict[str, int]] = defaultdict(dict)
    for key, stamp in sorted(entries.stamps().items()):
        if day := key.partition(" ")[0]:
            by_page[f"{DAILY}/{day}"][key] = stamp
    for slug, stamps in by_page.items():
        wiki.publish(slug, wiki.stamp(stamps), partial(_page, wiki, slug, list(stamps)))
    for slug in wiki.slugs():
        if is_in(slug, DAILY) and slug not in by_page:
            wiki.retire(slug)


def with_chapters(wiki: Wiki, material: Material) -> Material:
    """Call it once the logs are written."""
    found = [chapter for entry in wiki.records("entry", LogLine).all().values() for chapter in entry.chapters]
    return replace(material, active=material.active | {chapter.id: chapter for chapter in found})


def _page(wiki: Wiki, slug: str, keys: list[str]) -> str:
    entries = sorted(filter(None, map(wiki.records("entry", LogLine).get, keys)), key=lambda entry: entry.start)
    return markup.page(f"# Daily log: {slug.partition('/')[2]}", *(entry.text for entry in entries))


def _entries(wiki: Wiki, due: _Due, secret: Scrubber) -> dict[str, LogLine]:
    """By day. The conversation's chapters, which are on no day's page, stand under the empty day."""
    db, found = wiki.home.db, sittings(wiki, due.number, secret)
    if not found:
        return {}
    for memory in due.memories:
        found.get(wiki.day(memory.observed), found[max(found)]).memories.append(memory)
    forgotten = {memory.source.turn for memory in due.memories if memory.status == "forgotten"} - {None}
    by_day = {
        day: exchanges(one for one in sitting.entries if not (isinstance(one, Turn) and one.source.turn in forgotten))
        for day, sitting in found.items()
    }
    [conversation], first = archive.conversations_by_number(db, [due.number]), found[min(found)]
    parts, digest = [part for day in by_day.values() for part in day], digests.of(db, conversation)
    if forgotten or not first.is_whole or secret(digest.title) != digest.title:
        # Its title and commits may come from what was left out.
        digest = replace(digest, title=_title(parts), asked="", commits=())
    # What became a memory is in the articles as that memory, for as long as it holds.
    distilled = {memory.source.turn for memory in due.memories} - {None}
    kept = {turn.id for sitting in found.values() for turn in sitting.turns if turn.source.turn in distilled}
    work = [(part, [quote for quote in quotes.quotes(part, digest.points) if quote.turn not in kept]) for part in parts]
    chapters = chapters_of(digest, first.turns[0], work, stored_digests.fate(db, due.number))
    summaries, made = wiki.records("summary", Summarised), {"": LogLine("", "", chapters)}
    for day, sitting in found.items() if conversation.host != GIT else ():
        told = summaries.get(entry_key(day, due.number))
        summary = told.summary if told and told.is_of(sitting.turns) else Summary()
        title = title_of(digest) if sitting is first else _title(by_day[day])
        if entry := _entry(wiki, title or digest.title or "Untitled", sitting, by_day[day], summary):
            made[day] = entry
    return made


def _title(parts: Sequence[Exchange]) -> str:
    return one_line(next((part.request for part in parts if part.is_task), ""), 80)


def _entry(
    wiki: Wiki, title: str, sitting: LoggedSitting, parts: Sequence[Exchange], summary: Summary
) -> LogLine | None:
    first = sitting.turns[0]
    told = [line for part in parts for line in _exchange_lines(part, is_first=part is parts[0])]
    shown = [memory for memory in sitting.memories if memory.status in ("active", "fulfilled")]
    if not told and not shown:
        return None
    start = f"{wiki.local(first.source.time):%H:%M}" if first.source.time else ""
    heading = f"### Session{f' ({start})' if start else ''} - {plain(title, 100)}"
    promised = [memory for memory in shown if memory.kind == "commitment"]
    decided = [memory for memory in shown if memory.kind in _DECIDING]
    learned = [memory for memory in shown if memory.kind not in ("commitment", *_DECIDING)]
    actions = [_memory_line(memory, "[x] " if memory.status == "fulfilled" else "[ ] ") for memory in promised]
    text = markup.page(
        heading,
        "\n".join([f"**Context:** {_context(first, parts)}", *_told(summary.context, "")]),
        markup.section("**Key Exchanges:**", told),
        markup.section("**Decisions Made:**", [*map(_memory_line, decided), *_told(summary.decisions, "- ")]),
        markup.section("**Lessons Learned:**", [*map(_memory_line, learned), *_told(summary.lessons, "- ")]),
        markup.section("**Action Items:**", [*actions, *_told(summary.actions, "- [ ] ")]),
    )
    return LogLine(start, text.rstrip("\n"))


def _context(first: Turn, parts: Sequence[Exchange]) -> str:
    branch = f" on {markup.code(first.branch)}" if first.branch else ""
    files = list(dict.fromkeys(PurePosixPath(file).name for part in parts for file in part.changed))
    more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    changed = f" that changed {', '.join(map(markup.code, files[:_FILES_NAMED]))}{more}" if files else ""
    return f"{plain(str(first.source.host).title())} conversation{branch}{changed}. ({cite('turn', first.id)})"


def _exchange_lines(part: Exchange, *, is_first: bool) -> list[str]:
    """What was asked, and under it what came of that. Thanks and go-aheads are left out."""
    said = []
    if part.prompt and (part.is_task or is_first):
        said.append((part.prompt, f"{_speaker(part.prompt)}: {one_line(part.request, 240)}"))
    if part.closing and part.size and (report := quotes.report(part.closing)):
        said.append((part.closing, f"{_speaker(part.closing)}: {report}"))
    said += [(turn, turn.text.partition("\n")[0]) for turn in part.turns if turn.role == COMMIT]
    return [
        f"{'  ' if at and said[0][0] is part.prompt else ''}- {plain(text)} ({cite('turn', turn.id)})"
        for at, (turn, text) in enumerate(said)
    ]


def _speaker(turn: Turn) -> str:
    return one_line(turn.source.speaker or ("User" if turn.role == "user" else "Agent"), 40)


def _memory_line(memory: Memory, box: str = "") -> str:
    return f"- {box}{plain(memory.text, 500)} ({cite('memory', memory.id)})"


def _told(statements: list[Statement], bullet: str) -> list[str]:
    return [f"{bullet}{plain(s.text)} ({', '.join(cite('turn', turn) for turn in s.sources)})" for s in statements]
