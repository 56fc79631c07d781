"""What a conversation is given as it starts, and again after a compaction or a resume."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from afterword.home import Home
from afterword.items import Checkpoint
from afterword.memory.visibility import visible_to
from afterword.projects import checkout_of, name_of
from afterword.records import Memory, short
from afterword.search.heat import effective_confidence
from afterword.session import checkpoints, commitments, handover, reminders, standing
from afterword.session.block import Block, Budget, Offer, may_brief, offer_memory, pack, together, wrap
from afterword.session.scene import Scene
from afterword.store import archive, injections, memories, predictions
from afterword.store.memories import Scope
from afterword.text import sizes
from afterword.text.sizes import count, one_line
from afterword.text.terms import terms
from afterword.times import day

_SMALL = Budget(items=5, characters=1000, tokens=300)
_LARGE = Budget(items=20, characters=8300, tokens=2500)
_RESTORE = Budget(items=12, characters=5000, tokens=1500)
_NEAR = timedelta(days=3)
_STARTS_TO_REST = 3
_GENERIC = frozenset(
    terms("index test utils config main src lib app file code use run new add set get data project always never")
)


@dataclass(frozen=True)
class _Shelf:
    """What a project's briefings choose from. It changes only with the ledger."""

    total: int
    pinned: list[Memory]
    confident: list[Memory]
    disputes: list[tuple[Memory, Memory]]


def _shelf(home: Home, project: str) -> _Shelf:
    def read() -> _Shelf:
        db, rivals = home.db, memories.conflicts(home.db)
        sides = {m.id: m for m in memories.get_many(db, rivals).values() if m.project in (project, None)}
        pairs = [
            (m, sides[o])
            for m in sides.values()
            for o in rivals[m.id]
            if o in sides and (m.created, m.id) > (sides[o].created, o)
        ]
        pairs.sort(key=lambda pair: pair[0].created, reverse=True)
        return _Shelf(
            memories.count_active(db, project),
            memories.pinned(db, project),
            memories.most_confident(db, project, 40),
            pairs[:20],
        )

    return home.until_changed(("shelf", project), read)


class _Briefing:
    def __init__(self, scene: Scene, width: int) -> None:
        self.scene, self.home, self.width = scene, scene.home, width
        self.project = scene.project.key
        self.shelf = _shelf(self.home, self.project)

    def offers(self, found: list[Memory], reason: str, *notes: str) -> Iterator[Offer]:
        """One at a time, because checking a memory's files is only worth it for those that may be shown."""
        for memory in found:
            for checked in self.scene.checked([memory]) if may_brief(memory, self.scene.moment.host) else ():
                yield offer_memory(checked, reason, self.width - sum(map(len, notes)), *notes, dated=False)

    def in_turn(self, found: list[Memory]) -> list[Memory]:
        """Longest since last briefed first."""
        last = injections.last_briefed(self.home.db, [memory.id for memory in found]) if len(found) > 1 else {}
        return sorted(found, key=lambda memory: last.get(memory.id, 0))

    def commitments(self, *, overdue: bool) -> Iterator[Offer]:
        due = [
            (m, commitments.describe(m, self.scene.now)) for m in commitments.open_ones(self.home, self.project, _NEAR)
        ]
        for memory, commitment in [pair for pair in due if pair[1].overdue == overdue][:2]:
            yield from self.offers(
                [memory], "overdue commitment" if overdue else "near commitment", commitments.timing(commitment)
            )

    def left_off(self) -> Iterator[Offer]:
        scene, kept = self.scene, checkpoints.written(self.home, self.project)[:1]
        last = handover.last_here(scene.db, self.project, checkout_of(scene.moment.folder), scene.moment.conversation)
        updated = last[0].updated if last else None
        # What was written by hand says more than a digest, for as long as it is about as recent.
        is_recent = kept and kept[0].time and not (updated and updated - kept[0].time > timedelta(days=1))
        if is_recent and (not last or kept[0].conversation in (None, last[0].id)):
            task = "; next: ".join([one_line(kept[0].task, 200), *kept[0].next[:2]])
            text = f"[{short(kept[0].id)}] Left off ({day(kept[0].time)}): {one_line(task, 400)}"
            yield Offer(kept[0].id, text, "the last checkpoint")
        elif last:
            yield from handover.offers(scene, *last)

    def dispute(self) -> Iterator[Offer]:
        host = self.scene.moment.host
        pairs = {
            new.id: (new, old) for new, old in self.shelf.disputes if may_brief(new, host) and may_brief(old, host)
        }
        for first in self.in_turn([new for new, _ in pairs.values()])[:1]:
            sides = (f"[{short(side.id)}] {one_line(side.text, self.width // 2 - 12)}" for side in pairs[first.id])
            yield Offer(
                first.id, f"In conflict: {' vs '.join(sides)}", "an open conflict", origin=pairs[first.id][1].id
            )
            self.scene.seen.add(pairs[first.id][1].id)

    def due_prediction(self) -> Iterator[Offer]:
        due = [m for m in predictions.due(self.home.db, self.project, self.scene.now) if visible_to(m, "agent")]
        for memory in self.in_turn(due)[:1]:
            yield offer_memory(
                memory,
                "a prediction that is due",
                self.width - 40,
                "prediction is due: record its outcome",
                dated=False,
            )

    def rotation(self) -> Iterator[Offer]:
        home, resting = self.home, injections.recently_briefed(self.home.db, self.project, _STARTS_TO_REST)
        if home.settings.briefing.other_projects:
            lessons = home.until_changed(("lessons", self.project), lambda: _lessons_from_elsewhere(home, self.project))
            for memory in self.in_turn([memory for memory in lessons if memory.id not in resting])[:1]:
                yield from self.offers(
                    [memory], "relevant, from another project", f"from project {name_of(memory.project)}"
                )
        fresh = injections.never_offered(home.db, self.project, 24)
        yield from self.offers(sorted(fresh, key=lambda memory: memory.source.by_model), "new, and not shown yet")
        confidence = effective_confidence(home, self.shelf.confident)
        ranked = [
            memory
            for _, memory in sorted(zip(confidence, self.shelf.confident, strict=True), key=lambda pair: -pair[0])
        ]
        yield from self.offers([memory for memory in ranked if memory.id not in resting], "high confidence")
        yield from self.offers(self.in_turn([memory for memory in ranked if memory.id in resting]), "high confidence")

    def pressing(self) -> Iterator[Offer]:
        yield from self.commitments(overdue=True)
        yield from self.offers(self.in_turn(self.shelf.pinned), "pinned")
        yield from reminders.due(self.scene)
        yield from self.commitments(overdue=False)
        yield from self.dispute()
        yield from self.due_prediction()

    def extras(self) -> Iterator[Offer]:
        settings = self.home.settings.briefing
        if settings.large:
            from afterword.wiki.published import for_briefing

            yield from _checkpoints(checkpoints.of_project(self.home, self.project, self.scene.moment.folder), 400)
            if text := for_briefing(self.home, self.project, 2500):
                yield Offer("wiki", text, "the wiki's index and latest log", is_kept=False)
        if settings.large or settings.rotation:
            yield from self.rotation()


def brief(scene: Scene) -> Block:
    large = scene.home.settings.briefing.large
    briefing, seen = _Briefing(scene, 300 if large else 150), scene.seen
    rules = standing.rules(scene, seen | {memory.id for memory in briefing.shelf.pinned})
    seen.update(offer.subject for offer in rules.shown)
    others = pack(itertools.chain(briefing.pressing(), briefing.extras()), _LARGE if large else _SMALL, seen)
    seen.update(offer.subject for offer in others.shown)
    parts = [pack(briefing.left_off(), _SMALL, seen), rules, others]
    shown = memories.get_many(scene.db, (offer.subject for part in parts for offer in part.shown))
    talks = archive.count_conversations(scene.db, briefing.project)
    more = count(max(0, briefing.shelf.total - len(shown)), "more memory")
    footer = f"{more} and {count(talks, 'conversation')} stored: search with recall."
    block = together(parts, footer)
    return block if block.shown or not talks else replace(block, text=wrap([], footer))


def restore(scene: Scene) -> Block:
    briefing = _Briefing(scene, 400)
    found = checkpoints.of_conversation(scene.home, briefing.project, scene.moment.conversation)

    def offers() -> Iterator[Offer]:
        yield from _checkpoints(found, 600)
        yield from briefing.offers(briefing.shelf.pinned, "pinned")
        yield from briefing.commitments(overdue=True)

    block = pack((replace(offer, always=True) for offer in offers()), _RESTORE, scene.seen)
    if not block.shown and scene.moment.source != "compact":
        return block
    return together([block, standing.rules(scene, scene.seen | {offer.subject for offer in block.shown})])


def _checkpoints(found: list[Checkpoint], width: int) -> Iterator[Offer]:
    """Together they take at most two thirds of the budget, which leaves room for the pins."""
    for checkpoint in found:
        texts = (checkpoints.checkpoint_text(checkpoint, width // shrink) for shrink in (1, 2, 3, 6, 12))
        text = next((text for text in texts if sizes.tokens(text) <= _RESTORE.tokens * 2 // 3 // len(found)), "")
        yield Offer(
            checkpoint.id or f"checkpoint:{checkpoint.conversation}",
            text,
            "the checkpoint",
            origin=checkpoint.conversation,
        )


def _lessons_from_elsewhere(home: Home, project: str) -> list[Memory]:
    """Confident memories of other projects, most of whose subject matter this project's own memories share."""
    others = [
        memory for memory in memories.most_confident(home.db, project, 200, elsewhere=True) if memory.confidence >= 0.8
    ]
    own = (
        [memory for memory in memories.listed(home.db, Scope(project=project), 300) if memory.project] if others else []
    )
    topics = {memory.id: _topics(memory) for memory in (*others, *own)}
    spread = Counter(topic for held in topics.values() for topic in held)
    here = {topic for memory in own for topic in topics[memory.id] if spread[topic] <= max(3, 0.05 * len(topics))}

    # A large project shares a few words with anything, so it is one of its memories that must share them.
    def shared(memory: Memory) -> int:
        return max((len(topics[memory.id] & topics[mine.id] & here) for mine in own), default=0)

    return [memory for memory in others if shared(memory) >= max(2, len(topics[memory.id]) // 4)]


def _topics(memory: Memory) -> set[str]:
    names = [file.rpartition("/")[2] for file in memory.files]
    found = terms(" ".join([memory.text[:1000], *memory.tags, *names]))
    return {term for term in found if (len(term) > 2 or not term.isascii()) and term not in _GENERIC}
