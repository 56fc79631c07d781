"""What happened in a project, by day or by topic. Each line is taken from its source, whose id it carries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from afterword.errors import BadInput
from afterword.home import Home
from afterword.ingest.commits import message_in
from afterword.knowledge.conversations import conversations, is_conversation, says_what_changed
from afterword.knowledge.records import Chapter, Entry, Story
from afterword.knowledge.topics import cluster
from afterword.records import Memory, Turn
from afterword.store import archive, chronicle, memories
from afterword.store.memories import Scope
from afterword.text.entities import entities
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import terms
from afterword.times import day, from_ms, to_ms

_LINE = 140
_EACH_KIND = 5
_MOST_MATCHES = 500
# Beside memories and conversations, these are told. All have the shape of a memory, which is what topics are made of.
_COMMIT, _TURN = "commit", "turn"


def story(home: Home, scope: Scope, about: str | None, by: str, limit: int) -> Story:
    """The latest days, oldest first, or the largest topics. `about` keeps only what holds all its words."""
    if about is not None and not terms(about):
        raise BadInput(f"{one_line(about, 100)!r} has no word to look for. Name a subject, or leave it out.")
    with home.db.snapshot():
        remembered = [memory for memory in memories.listed(home.db, scope) if _belongs(memory, about)]
        said = _matches(home, scope, about) if about else (*conversations(home.db, scope), *_commits(home, scope))
        happenings = [*said, *remembered]
    groups: dict[str, list[Memory]] = defaultdict(list)
    if by == "topic":
        groups |= {topic.name: list(topic.memories) for topic in cluster(home, happenings)}
        titles = list(groups)[:limit]
    else:
        for happening in sorted(happenings, key=lambda one: (-_weight(one), one.observed, one.text)):
            groups[day(_time(happening))].append(happening)
        titles = sorted(groups, key=lambda title: (title[0].isdigit(), title))[-limit:]
    # Whoever asks for one day wants all of it.
    each = _EACH_KIND if len(titles) > 1 else _MOST_MATCHES
    return Story(chapters=[_chapter(title, groups[title], each) for title in titles], more=len(groups) - len(titles))


def _belongs(memory: Memory, about: str | None) -> bool:
    """What was later replaced did happen. What was forgotten is not to be shown."""
    words = " ".join([memory.text, *memory.tags, *memory.files, memory.key or ""])
    return (
        bool(memory.project) and memory.status != "forgotten" and not (about and set(terms(about)) - set(terms(words)))
    )


def entry_of(memory: Memory) -> Entry:
    text = one_line(memory.text, _LINE) + (" (since replaced)" if memory.status == "superseded" else "")
    return Entry(id=memory.id, kind=memory.kind, text=text, time=_time(memory), files=memory.files)


def _time(memory: Memory) -> datetime | None:
    return memory.observed if to_ms(memory.observed) else None


def _commits(home: Home, scope: Scope) -> list[Memory]:
    """Each once, though both a conversation and the repository may tell of it."""
    numbers = chronicle.commits(home.db, scope.project or "", scope.since, scope.until)
    turns = archive.turns_by_number(home.db, numbers)
    told = (_quoted(turns[number], _COMMIT, message_in(turns[number].text).subject) for number in numbers)
    return list({(day(one.observed), one.text): one for one in told if says_what_changed(one.text)}.values())


def _matches(home: Home, scope: Scope, about: str) -> Iterator[Memory]:
    wanted = terms(about)
    found = chronicle.turns_holding(home.db, scope.project or "", scope.since, scope.until, wanted[:32], _MOST_MATCHES)
    turns = archive.turns_by_number(home.db, [number for number, _, _ in found])
    for number, start, stop in found:
        said = sentences(turns[number].text[start:stop])
        yield _quoted(turns[number], _TURN, max(said, key=lambda one: len(set(wanted) & set(terms(one))), default=""))


def _quoted(turn: Turn, kind: str, text: str) -> Memory:
    return Memory(id=turn.id, kind=kind, text=text, created=from_ms(0), source=turn.source)


def _weight(memory: Memory) -> float:
    """What to keep when a day has too much: conversations that changed more, and what a person said or stressed."""
    return len(memory.files) + len(memory.cues) + memory.salience + (memory.source.name == "user")


def _chapter(title: str, happenings: Sequence[Memory], each: int) -> Chapter:
    """The happenings come best first."""
    kinds: dict[str, list[Memory]] = defaultdict(list)
    for happening in happenings:
        is_apart = is_conversation(happening) or happening.kind in (_COMMIT, _TURN, "decision")
        kinds[happening.kind if is_apart else ""].append(happening)
    shown = [entry_of(one) for alike in kinds.values() for one in alike[:each]]
    things: Counter[str] = Counter()
    for entry in shown:
        named = (entity.name for entity in entities(entry.text) if entity.kind != "name")
        things.update(list(dict.fromkeys(name.rpartition("/")[2] for name in (*entry.files, *named))))
    return Chapter(
        title=title,
        conversations=len({one.source.conversation for one in happenings if is_conversation(one) or one.kind == _TURN}),
        memories=len(kinds[""]) + len(kinds["decision"]),
        things=tuple(name for name, _ in things.most_common(5)),
        entries=sorted(shown, key=lambda one: (to_ms(one.time) if one.time else 0, one.kind == _COMMIT, one.text)),
        more=len(happenings) - len(shown),
    )
