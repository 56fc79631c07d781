"""Daily logs: one entry for each conversation on each day that it ran. Only conversations that changed are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from afterword.records import Memory, ToolCall, Turn, short
from afterword.store import archive
from afterword.store import wiki as stored
from afterword.store.database import hash64
from afterword.text.erased import Scrubber, tombstones_for
from afterword.text.sizes import one_line
from afterword.wiki import exchanges, markup
from afterword.wiki.episodes import episode_of
from afterword.wiki.folder import DAILY, is_in
from afterword.wiki.markup import cite, plain
from afterword.wiki.material import Material, conversation_of
from afterword.wiki.statements import Statement
from afterword.wiki.writer import Wiki

_DECIDING = ("decision", "constraint", "preference", "correction")
_FILES_NAMED = 6


@dataclass(frozen=True, slots=True)
class Entry:
    start: str
    text: str
    episode: Memory | None = None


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
class Sitting:
    """The part of a conversation that fell on one day."""

    turns: list[Turn] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Due:
    number: int
    title: str | None
    memories: list[Memory]
    stamp: int


def entry_key(day: str, conversation: int) -> str:
    return f"{day} {conversation}"


def turn_hashes(turns: Sequence[Turn]) -> dict[str, int]:
    return {short(turn.id): hash64(turn.text) for turn in turns}


def secrecy(material: Material) -> Scrubber:
    return Scrubber(mark for memory in material.sensitive for mark in tombstones_for(memory.text))


def sittings(wiki: Wiki, conversation: int, secret: Scrubber) -> dict[str, Sitting]:
    """By day. A turn that quotes a sensitive memory is left out."""
    found: dict[str, Sitting] = defaultdict(Sitting)
    time: datetime | None = None
    for _, entry in archive.timeline(wiki.home.db, conversation):
        if isinstance(entry, ToolCall):
            if entry.changes_file and entry.file and not entry.failed and found:
                found[wiki.day(time)].files.append(entry.file)
        elif secret(entry.text) == entry.text:
            time = entry.source.time or time
            found[wiki.day(time)].turns.append(entry)
    return dict(found)


def due(wiki: Wiki, material: Material) -> list[_Due]:
    """The conversations whose entries are missing or out of date."""
    learned: dict[str | None, list[Memory]] = defaultdict(list)
    for memory in (*material.active.values(), *material.ended):
        learned[conversation_of(memory)].append(memory)
    known = {key.partition(" ")[2]: stamp for key, stamp in wiki.records("entry", Entry).stamps().items()}
    summarised = {
        key.partition(" ")[2]: stamp for key, stamp in sorted(wiki.records("summary", Summarised).stamps().items())
    }
    common, found = wiki.stamp([memory.id for memory in material.sensitive]), []
    for number, identifier, length, title in stored.conversation_states(wiki.home.db, wiki.place.project):
        memories = learned.get(identifier, [])
        stamp = hash64(repr((common, length, title, summarised.get(str(number)), [(m.id, m.status) for m in memories])))
        if stamp != known.get(str(number)):
            found.append(_Due(number, title, memories, stamp))
    return found


def write_logs(wiki: Wiki, material: Material) -> None:
    entries, secret = wiki.records("entry", Entry), secrecy(material)
    earlier = defaultdict(list)
    for key in entries.stamps():
        earlier[key.partition(" ")[2]].append(key)
    for conversation in due(wiki, material):
        # One with nothing to tell is recorded under no day, so that it is not read again.
        made = _entries(wiki, conversation, secret) or {"": Entry("", "")}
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


def with_episodes(wiki: Wiki, material: Material) -> Material:
    """Call it once the logs are written."""
    found = (entry.episode for entry in wiki.records("entry", Entry).all().values() if entry.episode)
    return replace(material, active=material.active | {episode.id: episode for episode in found})


def _page(wiki: Wiki, slug: str, keys: list[str]) -> str:
    entries = sorted(filter(None, map(wiki.records("entry", Entry).get, keys)), key=lambda entry: entry.start)
    return markup.page(f"# Daily log: {slug.partition('/')[2]}", *(entry.text for entry in entries))


def _entries(wiki: Wiki, conversation: _Due, secret: Scrubber) -> dict[str, Entry]:
    found, summaries, made = sittings(wiki, conversation.number, secret), wiki.records("summary", Summarised), {}
    for memory in conversation.memories if found else ():
        found.get(wiki.day(memory.observed), found[max(found)]).memories.append(memory)
    title = conversation.title if secret(conversation.title or "") == conversation.title else None
    for day, sitting in found.items():
        kept = summaries.get(entry_key(day, conversation.number))
        if entry := _entry(wiki, title, sitting, kept.summary if kept and kept.is_of(sitting.turns) else Summary()):
            made[day] = entry
    return made


def _entry(wiki: Wiki, title: str | None, sitting: Sitting, summary: Summary) -> Entry | None:
    forgotten = {memory.source.turn for memory in sitting.memories if memory.status == "forgotten"}
    found, first = exchanges.exchanges([t for t in sitting.turns if t.source.turn not in forgotten]), sitting.turns[0]
    shown = [memory for memory in sitting.memories if memory.status in ("active", "fulfilled")]
    if not found and not shown:
        return None
    start = f"{wiki.local(first.source.time):%H:%M}" if first.source.time else ""
    heading = f"### Session{f' ({start})' if start else ''} - {plain(title or exchanges.title(found), 100)}"
    promised = [memory for memory in shown if memory.kind == "commitment"]
    decided = [memory for memory in shown if memory.kind in _DECIDING]
    learned = [memory for memory in shown if memory.kind not in ("commitment", *_DECIDING)]
    actions = [_memory_line(memory, "[x] " if memory.status == "fulfilled" else "[ ] ") for memory in promised]
    text = markup.page(
        heading,
        "\n".join([f"**Context:** {_context(sitting)}", *_told(summary.context, "")]),
        markup.section("**Key Exchanges:**", [line for exchange in found for line in _exchange_lines(exchange)]),
        markup.section("**Decisions Made:**", [*map(_memory_line, decided), *_told(summary.decisions, "- ")]),
        markup.section("**Lessons Learned:**", [*map(_memory_line, learned), *_told(summary.lessons, "- ")]),
        markup.section("**Action Items:**", [*actions, *_told(summary.actions, "- [ ] ")]),
    )
    # What became a memory is in the articles as that memory, for as long as it holds.
    distilled = {memory.source.turn for memory in sitting.memories}
    rest = [e for e in found if distilled.isdisjoint(said.turn.source.turn for said in (e.request, e.outcome) if said)]
    return Entry(start, text.rstrip("\n"), episode_of(rest, sitting.files, wiki.home.now()))


def _context(sitting: Sitting) -> str:
    first = sitting.turns[0]
    branch = f" on {markup.code(first.branch)}" if first.branch else ""
    files = list(dict.fromkeys(PurePosixPath(file).name for file in sitting.files))
    more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    changed = f" that changed {', '.join(map(markup.code, files[:_FILES_NAMED]))}{more}" if files else ""
    return f"{plain(str(first.source.host).title())} conversation{branch}{changed}. ({cite('turn', first.id)})"


def _exchange_lines(exchange: exchanges.Exchange) -> list[str]:
    parts = [said for said in (exchange.request, exchange.outcome) if said]
    return [
        f"{'  ' * depth}- {plain(f'{_speaker(said.turn)}: {said.text}')} ({cite('turn', said.turn.id)})"
        for depth, said in enumerate(parts)
    ]


def _speaker(turn: Turn) -> str:
    return one_line(turn.source.speaker or ("User" if turn.role == "user" else "Agent"), 40)


def _memory_line(memory: Memory, box: str = "") -> str:
    return f"- {box}{plain(memory.text, 500)} ({cite('memory', memory.id)})"


def _told(statements: list[Statement], bullet: str) -> list[str]:
    return [f"{bullet}{plain(s.text)} ({', '.join(cite('turn', turn) for turn in s.sources)})" for s in statements]
