"""Whatever is done can be undone and redone, and `rebuild` arrives at the same state."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from afterword import Afterword, BadInput
from afterword.store import fold, items, ledger, memories

NOTES = [
    "Secrets are stored in Vault.",
    "Secrets live in Vault.",
    "Secrets are no longer stored in Vault.",
    "The API listens on port 8080.",
    "The API listens on port 9090.",
    "Invoice export needs a header row.",
    "Invoice export needs a header row first.",
]


class Doings:
    """Each public method is one thing that can be done, on memories chosen at random."""

    def __init__(self, memory, user, clock, seed):
        self._memory, self._user, self._clock, self._random = memory, user, clock, random.Random(seed)

    def _any(self):
        found = self._memory.memories()
        if not found:
            raise BadInput("nothing to work on")
        return self._random.choice(sorted(found, key=lambda one: one.created))

    def remember(self):
        extra = [{}, {}, {"tags": ["t"]}, {"key": "k"}, {"files": ["a.py"]}, {"confidence": 0.1}, {"share": True}]
        self._memory.remember(self._random.choice(NOTES), **self._random.choice(extra))

    def repeat(self):
        self._memory.remember(self._any().text, cues=[f"cue {self._random.random()}"])

    def edit(self):
        self._memory.edit(self._any().id, self._random.choice(NOTES))

    def forget(self):
        self._memory.forget(self._any().id)

    def pin(self):
        found = self._any()
        (self._memory.unpin if found.pinned else self._memory.pin)(found.id)

    def confirm(self):
        (self._user.folder / "a.py").write_text(str(self._random.random()))
        self._memory.confirm(self._any().id)

    def resolve(self):
        for conflict in self._memory.conflicts()[:1]:
            self._memory.resolve(conflict.ids[0], keep_both=self._random.random() < 0.5)

    def consolidate(self):
        self._clock.advance(days=10)
        self._memory.consolidate(deep=True)

    def fulfil(self):
        self._append(lambda change, found: change.add(found, fold.FULFILLED))

    def unlink(self):
        for conflict in self._memory.conflicts()[:1]:
            newer, older = (side.memories[0] for side in conflict.sides[:2])
            self._append(
                lambda change, _, a=newer, b=older: change.add(a, fold.UNLINKED, other=b.id, relation="conflicts")
            )

    def set_item(self):
        self._append(lambda change, found: change.set_item("sample", None, {"text": found.text}, "ab" * 12))

    def remove_item(self):
        for item in items.every(self._memory._home.db, None):
            self._append(lambda change, _, item=item: change.remove_item(item))

    def _append(self, write):
        found = self._any()
        with self._memory._home.change() as change:
            write(change, found)


def state(memory, among=None):
    """Staleness is left out: it follows the disk."""
    db = memory._home.db
    found = [replace(one, stale=False) for one in memory.memories(history=True)]
    found = [one for one in found if among is None or one.id in among or one.status != "forgotten"]
    links = [
        sorted(map(repr, (link for link in memories.links_of(db, one.id) if link.memory == one.id))) for one in found
    ]
    return found, links, memories.conflicts(db), items.every(db, None)


@pytest.mark.parametrize("seed", range(2))
def test_every_operation_can_be_undone_and_redone(user, clock, seed):
    user.configure('models.embedder = "none"')
    (user.folder / "a.py").write_text("first")
    with Afterword(user.store, clock=clock) as memory:
        doings, dice, kinds = Doings(memory, user, clock, seed), random.Random(seed), set()
        names = [name for name in vars(Doings) if not name.startswith("_")] + ["remember"] * 6
        for name in dice.sample(names * 5, 5 * len(names)):
            before, count = state(memory), ledger.size(memory._home.db)
            with suppress(BadInput):
                getattr(doings, name)()
            if not (count := ledger.size(memory._home.db) - count):
                continue
            written = memory.log(limit=count)
            kinds |= {entry.type for entry in written}
            after = state(memory)
            target = written[0].run or dice.choice(written).id
            # A link that came with a save would be undone alone.
            target = next((event.id for event in written if event.type == fold.SAVED and not event.run), target)
            assert len(memory.undo(target)) == len(written)
            # An undone save stays in the history, as forgotten.
            assert state(memory, {one.id for one in before[0]}) == before, name
            if dice.random() < 0.7:
                memory.undo(memory.log(limit=1)[0].id)
                assert state(memory, {one.id for one in after[0]}) == after, name
        final, hits = state(memory), memory.recall("secrets port export", limit=50, record=False)
        memory.rebuild()
        assert state(memory) == final
        assert [hit.id for hit in memory.recall("secrets port export", limit=50, record=False)] == [h.id for h in hits]
        assert memory.verify().ok
    named = "SAVED CHANGED REPEATED SUPERSEDED FORGOTTEN FULFILLED LINKED UNLINKED ITEM_SET ITEM_REMOVED"
    assert kinds >= {getattr(fold, name) for name in named.split()}


def test_an_erasure_cannot_be_undone_and_nothing_is_undone_twice(user):
    user.configure('models.embedder = "none"')
    with Afterword(user.store) as memory:
        saved = memory.remember("The API listens on port 8080.")
        event = memory.log()[0].id
        memory.undo(event)
        with pytest.raises(BadInput, match="undone already"):
            memory.undo(event)
        memory.forget(saved.id, erase=True)
        with pytest.raises(BadInput, match="Erasing cannot be undone"):
            memory.undo(memory.log()[0].id)


def test_undoing_a_link_leaves_the_memory(plain):
    plain.remember("Use tabs for indentation in Go files.")
    spaces = plain.remember("Use spaces for indentation in Go files.").id
    plain.undo(next(event.id for event in plain.log(memory=spaces) if event.type == "memory.linked"))
    assert (plain.show(spaces).status, plain.conflicts()) == ("active", [])


def test_a_middle_version_cannot_be_undone_into_two_current_ones(plain):
    second = plain.edit(plain.remember("Timeouts are five seconds.").id, "Timeouts are six seconds.").id
    third = plain.edit(second, "Timeouts are nine seconds.").id
    with pytest.raises(BadInput, match=f"since been replaced by {third[:8]}"):
        plain.undo(plain.log(memory=second)[-1].id)
    assert [found.id for found in plain.memories()] == [third]
