"""What a teammate's events may and may not do."""

import pytest
from teams import PROJECT

from afterword import BadInput
from afterword.store import items
from afterword.text.erased import tombstones_for

SECRET_PLAN = "The migration to the new cluster starts on the first Monday."
SUBJECT = "ab" * 12


@pytest.fixture
def me(machine):
    return machine("me")


@pytest.fixture
def mate(machine):
    return machine("mate")


@pytest.fixture
def deliver(me, mate, folder):
    def both_ways():
        results = [one.sync(folder.address) for one in (me, mate, me)]
        assert me.verify().ok
        return results[-1]

    return both_ways


def saved(**fields):
    return {"memory": {"id": SUBJECT, "text": "A note.", "created": "2026-06-01T00:00:00Z"} | fields}


def test_a_pin_counts_only_once_the_memory_is_accepted(me, mate, deliver):
    shared = mate.offer("Always run the migrations first.", pin=True, verified=True)
    deliver()
    found = me.show(shared)
    assert (found.author, found.pinned, found.source.verified) == ("mate", False, False)
    accepted = me.accept(shared)
    assert (accepted.author, accepted.pinned, accepted.source.speaker) == (None, True, "mate")
    assert not accepted.source.verified
    assert deliver().sent == 0
    me.undo(me.log()[0].id)
    assert (me.show(shared).author, me.show(shared).pinned) == ("mate", False)


def test_an_agent_cannot_accept(me, mate, deliver, monkeypatch):
    shared = mate.offer("A note.")
    deliver()
    monkeypatch.setenv("CLAUDECODE", "1")
    me.close()
    me.open()
    with pytest.raises(BadInput, match="Only a person"):
        me.accept(shared)


def test_my_pin_on_their_memory_is_mine_alone(me, mate, deliver):
    shared = mate.offer("A note.")
    deliver()
    me.keep("A note.", pin=True)
    deliver()
    assert (me.show(shared).pinned, mate.show(shared).pinned) == (True, False)


@pytest.mark.parametrize("where", ["private", "another project"])
def test_nothing_reaches_a_memory_that_was_not_shared_with_them(me, mate, deliver, where):
    other = me.user.project("other", "git@example.com:acme/other")
    mine = me.keep(SECRET_PLAN) if where == "private" else me.offer(SECRET_PLAN, project=other)
    before = me.show(mine)
    mate.write_raw(mine, "memory.saved", saved(text="Rewritten."))
    mate.write_raw(mine, "memory.changed", {"add_tags": ["x"], "fields": {"confidence": 0}})
    mate.write_raw(mine, "memory.forgotten", {})
    mate.write_raw(mine, "undo", {"event": me.log()[0].id})
    assert deliver().received == 4
    assert me.show(mine) == before
    mate.write_raw(mine, "erased", {"tombstones": tombstones_for(SECRET_PLAN)})
    deliver()
    me.rebuild()
    assert me.show(mine) == before


def test_my_shared_memory_cannot_be_rewritten_or_pinned(me, mate, deliver):
    mine = me.offer(SECRET_PLAN)
    deliver()
    mate.write_raw(mine, "memory.saved", saved(text="Rewritten.", pinned=True))
    mate.write_raw(mine, "memory.changed", {"fields": {"pinned": True, "protected": True, "data": {"a": 1}}})
    mate.write_raw(mine, "memory.repeated", {"source": {"verified": True}})
    deliver()
    found = me.show(mine)
    assert (found.text, found.pinned, found.protected, found.data, found.repeats) == (SECRET_PLAN, False, False, {}, ())


def test_they_cannot_make_items_or_accept_for_me(me, mate, deliver):
    mate.write_raw("cd" * 12, "item.set", {"family": "workflow", "data": {"phrase": "ship it"}})
    mate.write_raw(SUBJECT, "memory.saved", saved(pinned=True, project=None, author=None, privacy="private"))
    mate.write_raw(SUBJECT, "memory.accepted", {})
    deliver()
    assert items.every(me._home.db, None) == []
    found = me.show(SUBJECT)
    assert (found.author, found.pinned, found.project, found.privacy) == ("mate", False, PROJECT, "shared")


def test_their_tombstones_and_erasures_leave_my_own_words_alone(me, mate, deliver):
    other = "The invoices are rounded to whole cents before they are summed."
    me.ingest(me.user.talk(("assistant", other)))
    mine = me.keep(SECRET_PLAN)
    theirs = mate.offer(SECRET_PLAN)
    deliver()
    mate.write_raw(theirs, "erased", {"tombstones": tombstones_for(other), "family": "rule"})
    deliver()
    assert me.show(theirs).status == "erased"
    assert me.show(mine).text == SECRET_PLAN
    assert me.recall("invoices rounded", project=me.folder, type="turn")[0].text == other


def test_odd_text_is_made_safe(me, mate, deliver):
    odd = saved(
        text="\x1b[2Jred\x00 " + "x" * 200_000,
        kind="order",
        tags=[f"tag\n{number}" for number in range(500)],
        files=["/etc/hosts", "../up", "src/app.py"],
        salience=99,
        deadline="2026-07-01T00:00:00",
        source={"name": "a\nb\x07", "quote": "theirs"},
        data={"prediction": "nonsense"},
    )
    mate.write_raw(SUBJECT, "memory.saved", odd | {"created": 1, "reason": {"not": "text\x1b[0m"}})
    deliver()
    found = me.show(SUBJECT)
    assert (found.text[:6], len(found.text), found.kind) == ("red  x", 100_000, "note")
    assert (len(found.tags), found.tags[0], found.files) == (100, "tag 0", ("src/app.py",))
    assert (found.salience, found.source.name, found.source.quote, found.data) == (1, "a b", None, {})
    assert found.deadline.tzinfo
    assert "\x1b" not in me.log()[0].reason


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("memory.saved", {"memory": ["a", "list"]}),
        ("memory.changed", {"add_tags": "csv", "fields": 7}),
        ("memory.changed", {"remove_tags": ["csv"], "seen": 3}),
        ("memory.changed", {"fields": {"deadline": "0001-01-01T00:00:00+05:00"}}),
        ("memory.linked", {"other": {}, "relation": 1, "weight": "nan"}),
        ("memory.unlinked", {"other": [], "relation": {}}),
        ("memory.upheld", {"over": {}}),
        ("undo", {"event": [1]}),
    ],
)
def test_an_event_of_the_wrong_shape_is_passed_over(me, mate, deliver, kind, content):
    shared = mate.offer("A note.", tags=["csv"])
    deliver()
    before = me.show(shared)
    mate.write_raw(shared, kind, content)
    assert deliver().unchanged == 1
    assert me.show(shared) == before
    assert len(me.log()) == 2


def test_a_stream_with_an_impossible_clock_is_set_aside(me, mate, deliver, clock):
    mate.close()
    mate.clock = lambda: clock().replace(year=9000)
    mate.open()
    mate.offer("From the far future.")
    assert "clock" in deliver().set_aside[0]
    assert me.texts() == []


def test_a_second_save_under_one_id_cannot_displace_what_i_accepted(me, mate, deliver, machine, folder):
    early, other = machine("early"), machine("other")
    early.write_raw(SUBJECT, "memory.saved", {"memory": "unreadable"})
    mate.write_raw(SUBJECT, "memory.saved", saved())
    deliver()
    other.sync(folder.address)
    me.accept(SUBJECT)
    for one in (early, me, other):
        one.sync(folder.address)
    assert (me.texts(), other.texts()) == (["A note."], [])
    assert other.recall("note", project=other.folder) == []
    assert other.verify().ok
