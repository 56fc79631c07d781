"""What happened in a project, by day or by topic. Each line is taken from its source, whose id it carries."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.knowledge.records import Chapter, Entry, Story
from afterword.knowledge.topics import cluster
from afterword.projects import is_inside
from afterword.records import Memory, Turn
from afterword.store import archive, chronicle, memories
from afterword.store.memories import Scope
from afterword.text.entities import entities
from afterword.text.sizes import one_line
from afterword.text.terms import terms
from afterword.times import day, from_ms, to_ms

_LINE = 140
_EACH_KIND = 5
_MOST_MATCHES = 500
_HEADING = re.compile(r"^#{1,3} +(.{12,})$", re.MULTILINE)
_COMMIT_SUBJECT = re.compile(
    r"""git commit\b[^\n]*? -\w*m ?(?:"\$\(cat <<-?['"]?\w+['"]?\n\s*(.+)|"([^"\n$]+)|'([^'\n]+))"""
)
_EVENT = re.compile(r"\b(?:fix(?:ed|es)?|deploy(?:ed)?|released?|crash(?:ed)?|outage|incident)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Happening:
    entry: Entry
    subject: Memory  # what it is about, in the form that clustering takes
    commits: list[Entry] = field(default_factory=list)


def story(home: Home, scope: Scope, about: str | None, by: str, limit: int) -> Story:
    """The latest days, oldest first, or the largest topics. `about` keeps only what holds all its words."""
    if about is not None and not terms(about):
        raise BadInput(f"{one_line(about, 100)!r} has no word to look for. Name a subject, or leave it out.")
    with home.db.snapshot():
        remembered = [memory for memory in memories.listed(home.db, scope) if _belongs(memory, about)]
        said = _matches(home, scope, about) if about else _sittings(home, scope)
        happenings = [*said, *(_Happening(_remembered(memory), memory) for memory in remembered)]
    groups: dict[str, list[_Happening]] = defaultdict(list)
    if by == "topic":
        by_id = {happening.subject.id: happening for happening in happenings}
        for topic in cluster(home, [happening.subject for happening in happenings]):
            groups[topic.name] = [by_id[memory.id] for memory in topic.memories]
        titles = list(groups)[:limit]
    else:
        for happening in sorted(happenings, key=lambda one: (-_weight(one), _order(one.entry))):
            groups[day(happening.entry.time)].append(happening)
        titles = sorted(groups, key=lambda title: (title[0].isdigit(), title))[-limit:]
    # Whoever asks for one day wants all of it.
    each = _EACH_KIND if len(titles) > 1 else _MOST_MATCHES
    return Story(chapters=[_chapter(title, groups[title], each) for title in titles], more=len(groups) - len(titles))


def conversations(home: Home, scope: Scope) -> list[tuple[Entry, Memory]]:
    """Each conversation's line, and what it is about in the form that clustering takes."""
    openings: dict[str | None, _Happening] = {}
    with home.db.snapshot():
        for happening in sorted(_sittings(home, scope), key=lambda one: _order(one.entry)):
            openings.setdefault(happening.subject.source.conversation, happening)
    return [(happening.entry, happening.subject) for happening in openings.values()]


def request_line(text: str, limit: int = _LINE) -> str:
    """What a request is about: the heading of a pasted plan, else its opening."""
    heading = _HEADING.search(text[:300])
    return one_line(heading[1] if heading and heading.start() < 100 else text, limit)


def commit_subject(command: str) -> str | None:
    found = _COMMIT_SUBJECT.search(command)
    if not found:
        return None
    subject = one_line(found[found.lastindex or 0], _LINE)
    if found.end() < len(command):
        return subject
    # The archive keeps only the start of a long command.
    return f"{subject}…" if len(subject) >= 30 else None


def _belongs(memory: Memory, about: str | None) -> bool:
    """What was later replaced did happen. What was forgotten is not to be shown."""
    words = " ".join([memory.text, *memory.tags, *memory.files, memory.key or ""])
    return (
        bool(memory.project) and memory.status != "forgotten" and not (about and set(terms(about)) - set(terms(words)))
    )


def _remembered(memory: Memory) -> Entry:
    text = one_line(memory.text, _LINE) + (" (since replaced)" if memory.status == "superseded" else "")
    return Entry(id=memory.id, kind=memory.kind, text=text, time=memory.observed, files=memory.files)


def _sittings(home: Home, scope: Scope) -> Iterator[_Happening]:
    sittings = chronicle.sittings(home.db, scope.project or "", scope.since, scope.until)
    turns = archive.turns_by_number(home.db, [sitting.request for sitting in sittings])
    for sitting in sittings:
        turn, files = turns[sitting.request], tuple(filter(is_inside, sitting.files))
        line = one_line(sitting.title, _LINE) if sitting.title else request_line(turn.text)
        entry = Entry(id=turn.id, kind="conversation", text=line, time=turn.source.time, files=files[:5])
        commits = {
            subject: Entry(id=turn.id, kind="commit", text=subject, time=from_ms(time) if time else None)
            for time, command in sitting.commits
            if (subject := commit_subject(command))
        }
        titles = () if line == one_line(turn.text, _LINE) else (line,)
        about = replace(_as_subject(turn, turn.text), files=files, tags=titles, cues=tuple(commits)[:3])
        yield _Happening(entry, about, list(commits.values()))


def _matches(home: Home, scope: Scope, about: str) -> Iterator[_Happening]:
    wanted = terms(about)
    found = chronicle.turns_holding(home.db, scope.project or "", scope.since, scope.until, wanted[:32], _MOST_MATCHES)
    turns = archive.turns_by_number(home.db, [number for number, _, _ in found])
    for number, start, stop in found:
        turn, passage = turns[number], turns[number].text[start:stop]
        line = max(re.split(r"(?<=[.!?])\s+|\n+", passage), key=lambda part: len(set(wanted) & set(terms(part))))
        entry = Entry(id=turn.id, kind="turn", text=one_line(line, _LINE), time=turn.source.time)
        yield _Happening(entry, _as_subject(turn, passage))


def _as_subject(turn: Turn, text: str) -> Memory:
    return Memory(id=turn.id, kind="episode", text=text, created=turn.source.time or from_ms(0), source=turn.source)


def _weight(happening: _Happening) -> float:
    """What to keep when a day has too much: conversations that changed more, and what a person said or stressed."""
    subject = happening.subject
    return len(subject.files) + 2 * len(happening.commits) + subject.salience + (subject.source.name == "user")


def _order(entry: Entry) -> tuple[int, bool, str]:
    return to_ms(entry.time) if entry.time else 0, entry.kind != "conversation", entry.text


def _sort_of(happening: _Happening) -> str:
    kind, subject = happening.entry.kind, happening.subject
    if kind in ("conversation", "turn", "decision"):
        return kind
    return "event" if subject.salience > 0.7 or _EVENT.search(subject.text) else "lesson"


def _chapter(title: str, happenings: Sequence[_Happening], each: int) -> Chapter:
    """The happenings come best first."""
    sorts: dict[str, list[Entry]] = defaultdict(list)
    things: Counter[str] = Counter()
    for happening in happenings:
        sorts[_sort_of(happening)].append(happening.entry)
        named = (entity.name for entity in entities(happening.entry.text) if entity.kind != "name")
        things.update(list(dict.fromkeys(name.rpartition("/")[2] for name in (*happening.entry.files, *named))))
    # Every conversation's first commit, before any conversation's second.
    commits = [(at, commit) for happening in happenings for at, commit in enumerate(happening.commits)]
    sorts["commit"] = [commit for _, commit in sorted(commits, key=lambda pair: pair[0])]
    shown = sorted((entry for entries in sorts.values() for entry in entries[:each]), key=_order)
    said = [happening for happening in happenings if happening.entry.kind in ("conversation", "turn")]
    return Chapter(
        title=title,
        conversations=len({happening.subject.source.conversation for happening in said}),
        memories=len(happenings) - len(said),
        things=tuple(name for name, _ in things.most_common(5)),
        entries=shown,
        more=sum(map(len, sorts.values())) - len(shown),
    )
