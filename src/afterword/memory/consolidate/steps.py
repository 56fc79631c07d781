"""What a consolidation would do. Planning reads and never writes, so a dry run is the plan alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from afterword.english.statements import read
from afterword.home import Home
from afterword.memory import decide
from afterword.memory.consolidate.neighbours import Neighbours
from afterword.memory.consolidate.results import Tidied
from afterword.memory.save import RELATED_FROM, strengthen, write
from afterword.memory.visibility import visible_to
from afterword.records import Memory, Source, new_id, short
from afterword.search.heat import RETIRED, heat
from afterword.store import curation as stored
from afterword.store import fold, memories, usage
from afterword.store.changes import Change

SOURCE = "model:consolidation"
_REPEAT_FROM, _PATTERN_FROM, _CONNECTION_FROM = 0.75, 0.7, 0.4
_IMPORTANT = 0.8
_DEEPLY_EXAMINED, _MOST_CONNECTIONS = 200, 20


@dataclass(frozen=True, slots=True)
class TidyStep:
    report: Tidied
    apply: Callable[[Change], object]


class Survey:
    """One project's active memories. Only the `fresh` ones look for partners, so old ground is not gone over again."""

    def __init__(self, home: Home, active: Sequence[Memory], fresh: set[str]) -> None:
        self._home = home
        self._memories = [m for m in active if m.source.name != SOURCE and m.kind not in decide.OCCASIONS]
        self._neighbours = Neighbours(home, self._memories)
        self._near = [(memory, self._neighbours.of(memory)) for memory in self._memories if memory.id in fresh]
        self._linked = stored.linked_pairs(home.db)
        self._folded: dict[str, str] = {}  # each repeat, to the memory that it goes into

    def folds(self) -> Iterator[TidyStep]:
        """Repeats that arrived without being compared: by import, by sync, or saved at the same moment."""
        keepers: set[str] = set()
        for memory, near in self._near:
            for other, similarity in near[:5]:
                if (
                    similarity < _REPEAT_FROM
                    or self._folded.keys() & {memory.id, other.id}
                    or _digits(memory) != _digits(other)
                ):
                    continue
                keeper, repeat = self._by_right_to_stay(memory, other, keepers)
                if repeat.id not in keepers and self._may_fold(repeat, keeper):
                    self._folded[repeat.id] = keeper.id
                    keepers.add(keeper.id)
                    report = Tidied("fold", [repeat.id, keeper.id], f"{short(repeat.id)} repeats {short(keeper.id)}")
                    yield TidyStep(report, partial(_fold, self._home, repeat, keeper))

    def links(self) -> Iterator[TidyStep]:
        for memory, near in self._near:
            for other, similarity in near[:2]:
                if similarity >= RELATED_FROM and self._take_pair(memory, other):
                    link = partial(_link, memory, other, "related", round(similarity, 2))
                    yield TidyStep(Tidied("link", [memory.id, other.id], "alike in meaning"), link)

    def connections(self, unexamined: set[str]) -> Iterator[TidyStep]:
        """The deep pass: the newest memories that have no link yet, against all the others."""
        known = {identifier for pair in self._linked for identifier in pair} | self._folded.keys()
        lonely = [m for m in self._memories if m.id in unexamined and m.id not in known][-_DEEPLY_EXAMINED:]
        pairs = [(memory, *near) for memory in lonely for near in self._neighbours.closest_of_all(memory, 1)]
        for memory, other, similarity in sorted(pairs, key=lambda pair: -pair[2])[:_MOST_CONNECTIONS]:
            if similarity > _CONNECTION_FROM and self._take_pair(memory, other):
                report = Tidied("connect", [memory.id, other.id], "possibly connected")
                yield TidyStep(report, partial(_link, memory, other, "possibly_related", 0.5))

    def patterns(self) -> Iterator[TidyStep]:
        """What was seen three times, in at least two conversations, becomes a belief."""
        used: set[str] = set()
        for memory, near in self._near:
            if not _is_sighting(memory) or memory.id in used:
                continue
            group = [memory] + [
                other
                for other, similarity in near
                if similarity >= _PATTERN_FROM
                and _is_sighting(other)
                and other.id not in used
                and _agree(memory, other)
            ]
            sources = [source for member in group for source in (member.source, *member.repeats)]
            occasions = {_occasion(source) for source in sources}
            if len(sources) < 3 or len(occasions) < 2:
                continue
            used |= {member.id for member in group}
            staying = [member for member in group if member.id not in self._folded]
            if staying and not any(self._has_pattern(member) for member in group):
                report = Tidied("promote", [member.id for member in staying], "recurs across conversations")
                yield TidyStep(report, partial(_generalise, self._home, staying))

    def remaining(self, active: Sequence[Memory]) -> list[Memory]:
        """As they will be after the folds, so that this run already tunes by the sources that each has gained."""
        left = {memory.id: memory for memory in active}
        for repeat, keeper in self._folded.items():
            gone = left.pop(repeat)
            left[keeper] = replace(left[keeper], repeats=(*left[keeper].repeats, gone.source, *gone.repeats))
        return list(left.values())

    def _by_right_to_stay(self, one: Memory, other: Memory, keepers: set[str]) -> list[Memory]:
        warmth = dict(zip((one.id, other.id), heat(self._home, [one, other]), strict=True))
        return sorted(
            (one, other),
            key=lambda m: (
                m.id in keepers,
                decide.by_person(m),
                m.source.verified,
                round(warmth[m.id], 1),
                m.created,
            ),
            reverse=True,
        )

    def _may_fold(self, repeat: Memory, keeper: Memory) -> bool:
        copies = decide.is_copy(keeper, repeat)
        return (
            (copies or decide.relation(keeper, repeat, 0.0) == "repeat")
            and decide.is_alongside(keeper, repeat)
            and decide.adds_nothing(repeat, keeper)
            and decide.by_person(repeat) <= decide.by_person(keeper)
            and not (repeat.author or repeat.deadline or repeat.kind == "episode")
            and frozenset((repeat.id, keeper.id)) not in self._linked
            and not self._was_undone(repeat, keeper)
        )

    def _take_pair(self, one: Memory, other: Memory) -> bool:
        pair = frozenset((one.id, other.id))
        if pair in self._linked or pair & self._folded.keys() or self._neighbours.are_a_series(one, other):
            return False
        self._linked.add(pair)
        return not self._was_undone(one, other)

    def _was_undone(self, one: Memory, other: Memory) -> bool:
        return stored.was_undone(self._home.db, one.id, other.id) or stored.was_undone(self._home.db, other.id, one.id)

    def _has_pattern(self, memory: Memory) -> bool:
        """In any status: one that the user has undone or forgotten is not made again."""
        links = memories.links_of(self._home.db, memory.id)
        derived = memories.get_many(self._home.db, (link.memory for link in links if link.relation == "derived_from"))
        return any(found.source.name == SOURCE for found in derived.values())


def tuning(home: Home, active: Sequence[Memory]) -> Iterator[TidyStep]:
    """Importance follows use. Each rule touches a memory once in its life, so it neither compounds nor fights an undo."""
    used = usage.of(home.db, (memory.id for memory in active))
    for memory in active:
        use = used.get(memory.id, usage.Usage())
        raised = max(_IMPORTANT, memory.salience)
        rules: list[tuple[str, dict[str, object]]] = []
        if len({source.conversation for source in (memory.source, *memory.repeats)} - {None}) >= 3:
            rules += [("said in three conversations", {"salience": raised})] if raised > memory.salience else []
        elif memory.salience < 1 and not use.wrong and (use.helpful >= 2 or (use.uses > 5 and memory.confidence > 0.8)):
            rules += [("often used", {"salience": min(1.0, round(memory.salience + 0.1, 2))})]
        doubtful = memory.confidence < 0.3 and not (use.uses or use.helpful) and heat(home, [memory])[0] < 0.01
        if not (memory.pinned or RETIRED in memory.data) and (doubtful or use.wrong >= use.helpful + 2):
            reason = "doubtful, cold and never used" if doubtful else "rated wrong"
            rules += [(reason, {"data": memory.data | {RETIRED: True}})]
        for reason, fields in rules:
            if not stored.has_happened(home.db, memory.id, reason):
                report = Tidied("raise" if "salience" in fields else "retire", [memory.id], reason)
                yield TidyStep(report, partial(_set, memory, fields))


def _digits(memory: Memory) -> list[str]:
    """A quick test before the slow one, since most alike memories are alike but for a number."""
    return sorted(re.findall(r"\d+", memory.text))


def _is_sighting(memory: Memory) -> bool:
    own = not memory.author and visible_to(memory, "agent")
    return own and memory.kind in ("episode", "observation") and len(memory.text) <= decide.LONGEST_STATEMENT


def _agree(one: Memory, other: Memory) -> bool:
    return bool(read(one.text).denied) == bool(read(other.text).denied)


def _occasion(source: Source) -> object:
    """Notes that were typed in by hand have no conversation, and count by their day."""
    return source.conversation or source.locator or (source.time and source.time.date())


def _fold(home: Home, repeat: Memory, keeper: Memory, change: Change) -> None:
    strengthen(change, memories.get(home.db, keeper.id) or keeper, repeat)
    for source in repeat.repeats:
        change.add(keeper, fold.REPEATED, source=source)
    change.add(keeper, fold.LINKED, other=repeat.id, relation="supersedes")
    change.add(repeat, fold.SUPERSEDED, by=keeper.id)


def _link(memory: Memory, other: Memory, relation: str, weight: float, change: Change) -> None:
    change.add(memory, fold.LINKED, other=other.id, relation=relation, weight=weight)


def _set(memory: Memory, fields: dict[str, object], change: Change) -> None:
    change.add(memory, fold.CHANGED, fields=fields)


def _generalise(home: Home, group: list[Memory], change: Change) -> None:
    """In the words of the member that shares most with the others: texts are never joined."""
    keys = [read(member.text).keys for member in group]
    typical = group[
        max(range(len(group)), key=lambda at: sum(len(keys[at] & other) for other in keys) / (len(keys[at]) + 1))
    ]
    now = home.now()
    belief = Memory(id=new_id(), kind="belief", text=f"Seen repeatedly: {typical.text}", created=now)
    derived = tuple(member.id for member in group)
    source = Source(name=SOURCE, time=now)
    write(
        home, change, replace(belief, source=source, project=typical.project, salience=_IMPORTANT, derived_from=derived)
    )
