"""Three replicas, random work, partitions and interrupted syncs: they always end up the same."""

import contextlib
import random
import shutil

import pytest
from teams import SharedFolder

from afterword import BadInput
from afterword.store.database import Database
from afterword.sync import exchange

STEPS = 70


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(monkeypatch, transaction):
    """Stops the process, in effect, as one of its transactions is about to commit."""
    run, left = Database.run, [transaction]

    def counting(db, sql, *values):
        left[0] -= sql == "COMMIT"
        if sql == "COMMIT" and left[0] == 0:
            raise Killed
        return run(db, sql, *values)

    with monkeypatch.context() as patch, contextlib.suppress(Killed):
        patch.setattr(Database, "run", counting)
        yield


def work(one, dice, word, erased):
    held = sorted(one.memories(project=one.folder), key=lambda memory: memory.created)
    text = f"Remember {word} about the {word} module."
    action = dice.choice(
        ["save", "claim", "edit", "edit", "tag", "forget", "undo", "resolve", "erase"] if held else ["save"]
    )
    chosen = dice.choice(held) if held else None
    if action == "save":
        one.share(one.keep(text))
    elif action == "claim":
        one.offer(text, claim=(dice.choice("ab"), word))
    elif action == "edit":
        one.keep(text, supersedes=chosen.id)
    elif action == "tag":
        one.offer(chosen.text, tags=[dice.choice("xyz")])
    elif action == "forget":
        one.forget(chosen.id)
    elif action == "erase":
        one.forget(chosen.id, erase=True)
        erased.add(chosen.text.split()[1])
    else:
        with contextlib.suppress(BadInput):
            shared = [entry for entry in one.log() if entry.type != "memory.saved"]
            one.resolve(chosen.id) if action == "resolve" or not shared else one.undo(dice.choice(shared).id)


@pytest.mark.parametrize("seed", range(4))
def test_replicas_converge(machine, target, monkeypatch, seed):
    monkeypatch.setattr(exchange, "BATCH", 3)
    dice, erased, cut_off = random.Random(seed), set(), None
    machines = [machine(name) for name in ("one", "two", "three")]
    for step in range(STEPS):
        one, roll = dice.choice(machines), dice.random()
        if roll < 0.55:
            work(one, dice, f"word{step}x", erased)
        elif roll < 0.62:
            cut_off = dice.choice([None, *machines])
        elif one is not cut_off:
            with killed_at(monkeypatch, dice.randint(1, 14)):
                one.sync(target.address)
    check_agreement(machines, target, erased, machine("newcomer"))


@pytest.mark.parametrize("seed", range(2))
def test_replicas_converge_when_files_are_copied_late_and_in_any_order(machine, folder, tmp_path, seed):
    dice, erased = random.Random(seed), set()
    places = {machine(name): SharedFolder(tmp_path / f"{name} drive") for name in ("one", "two", "three")}

    def copy(source, destination, share):
        for path in source.files():
            if dice.random() < share:
                copied = destination.path / path.relative_to(source.path)
                copied.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copied)

    for step in range(STEPS):
        one = dice.choice(list(places))
        if dice.random() < 0.55:
            work(one, dice, f"word{step}x", erased)
        else:
            copy(dice.choice([place for other, place in places.items() if other is not one]), places[one], 0.6)
            one.sync(places[one].address)
    for place in places.values():
        copy(place, folder, 1)
    check_agreement(list(places), folder, erased, machine("newcomer"))


def check_agreement(machines, target, erased, newcomer):
    for _ in range(3):
        for one in machines:
            one.sync(target.address)
    newcomer.sync(target.address)
    for one in (*machines, newcomer):
        again = one.sync(target.address)
        assert (again.sent, again.received, again.set_aside) == (0, 0, [])
        assert one.state() == newcomer.state()
        assert one.verify().ok
        assert [word for word in erased if one.user.files_holding(word) or target.holds(word)] == []
    assert newcomer.texts()
