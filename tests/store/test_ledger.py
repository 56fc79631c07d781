"""The ledger shows every change that it did not make, and goes on safely after one."""

import contextlib
import shutil
import sqlite3

import pytest

from afterword import Afterword, AfterwordError, BadInput
from afterword.store import ledger


@pytest.fixture(autouse=True)
def no_models(user):
    user.do_without_models()


@pytest.fixture
def events(memory):
    """The ids of four saves in one stream, oldest first."""
    for word in ("first", "second", "third", "fourth"):
        memory.remember(f"The {word} note is about the {word} thing.")
    return [entry.id for entry in reversed(memory.log())]


def tamper(user, script):
    with contextlib.closing(sqlite3.connect(user.store / "memory.db")) as connection:
        connection.executescript(script)


def writers(memory):
    return [event.replica for event in ledger.select(memory._home.db, "ORDER BY number")]


def swap(column):
    return f"""UPDATE events SET {column} = -{column} WHERE {column} IN (2, 3);
        UPDATE events SET {column} = 5 + {column} WHERE {column} < 0"""


ALTER = "UPDATE events SET payload = replace(payload, 'second', 'forged')"
CUT = "DELETE FROM events WHERE position > 2"
CHANGES = {
    "altered text": (ALTER, 1, "content was altered"),
    "altered time": ("UPDATE events SET time = time + 1 WHERE position = 2", 1, "header was altered"),
    "time of another type": ("UPDATE events SET time = 'noon' WHERE position = 2", 1, "header was altered"),
    "clock of another type": ("UPDATE events SET clock = 'noon' WHERE position = 2", 1, "header was altered"),
    "position of another type": ("UPDATE events SET position = 'x' WHERE position = 4", 3, "header was altered"),
    "binary content": ("UPDATE events SET payload = x'ff00' WHERE position = 2", 1, "content was altered"),
    "made shared": ("UPDATE events SET visibility = 'shared' WHERE position = 2", 1, "header was altered"),
    "emptied": ("UPDATE events SET payload = NULL, salt = NULL WHERE position = 2", 1, "without an erasure"),
    "first missing": ("DELETE FROM events WHERE position = 1", 1, "number 1 of its stream, is missing"),
    "middle missing": ("DELETE FROM events WHERE position = 2", 2, "number 2 of its stream, is missing"),
    "positions swapped": (swap("position"), 2, "moved"),
    "rows swapped": (swap("number"), 2, "ahead of the event before it"),
    "cut off": (CUT, 3, "cut off after 2 of 4"),
    "all gone": ("DELETE FROM events", 3, "cut off after 0 of 4"),
    "past the head": ("UPDATE heads SET position = 3", 3, "past the last acknowledged"),
    "head gone": ("DELETE FROM heads", 3, "past the last acknowledged"),
    "head altered": ("UPDATE heads SET hash = 'other'", 3, "no longer the last"),
    "head of another type": ("UPDATE heads SET position = 'x'", 3, "no longer the last"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_named_and_stops_writes_until_a_person_accepts_it(user, memory, events, change):
    script, named, problem = CHANGES[change]
    tamper(user, script)
    found = memory.verify()
    assert not found.ok
    assert any(fault.event == events[named] and problem in fault.problem for fault in found.faults), found.faults
    with pytest.raises(AfterwordError, match="verify --accept"):
        memory.remember("One more note.")
    assert memory.verify(accept=True).ok
    saved = memory.remember("One more note.")
    assert memory.verify().ok
    assert saved.id in [entry.subject for entry in memory.log()]


def test_a_cut_off_tail_stops_writes_even_before_verify_has_run(user, memory, events):
    tamper(user, CUT)
    with pytest.raises(AfterwordError, match="does not match"):
        memory.remember("One more note.")


def test_putting_a_change_back_lets_writes_go_on(user, memory, events):
    tamper(user, ALTER)
    assert not memory.verify().ok
    tamper(user, "UPDATE events SET payload = replace(payload, 'forged', 'second')")
    assert memory.verify().ok
    assert memory.remember("One more note.").outcome == "created"


@pytest.mark.parametrize("first", ["altered text", "altered time"])
def test_accepting_one_change_does_not_excuse_the_next(user, memory, events, first):
    tamper(user, CHANGES[first][0])
    assert [fault.event for fault in memory.verify(accept=True).accepted] == [events[1]]
    tamper(user, "UPDATE events SET payload = replace(payload, 'note', 'lie') WHERE position = 2")
    assert [fault.event for fault in memory.verify().faults] == [events[1]]


def test_no_position_is_used_twice_after_a_cut_is_accepted(user, memory, events):
    tamper(user, CUT)
    memory.verify(accept=True)
    memory.remember("One more note.")
    memory.remember("And another.")
    old, _, new, newer = writers(memory)
    assert old != new == newer


def test_an_agent_cannot_accept(user, events, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    with Afterword(user.store) as agent, pytest.raises(BadInput, match="Only a person"):
        agent.verify(accept=True)


def test_an_expected_head_survives_growth_and_erasure_and_shows_a_tidy_cut(user, memory, events):
    head = memory.verify().head
    memory.forget(memory.memories()[0].id, erase=True)
    assert memory.verify(expect=head).ok
    tamper(
        user, f"{CUT}; UPDATE heads SET (position, hash, event) = (SELECT 2, hash, id FROM events WHERE position = 2)"
    )
    memory.rebuild()
    assert memory.verify().ok
    assert not memory.verify(expect=head).ok


@pytest.mark.parametrize("head", ["", "abc", "4", "-1:" + "0" * 32, "9" * 5000 + ":" + "0" * 32], ids=len)
def test_a_malformed_head_is_bad_input(memory, head):
    with pytest.raises(BadInput, match="not a head"):
        memory.verify(expect=head)


def test_an_altered_copy_of_a_memory_is_shown_and_rebuilt(user, memory, events):
    before = memory.memories()
    tamper(user, "UPDATE memories SET record = replace(record, 'second', 'forged')")
    [fault] = memory.verify().faults
    assert (fault.event, "rebuild" in fault.problem) == (events[1], True)
    memory.rebuild()
    assert (memory.verify().ok, memory.memories()) == (True, before)


def test_the_command_exits_1_and_names_the_event(user, events):
    tamper(user, ALTER)
    done = user.run("verify")
    assert (done.returncode, events[1] in done.stdout) == (1, True)
    assert "--yes" in user.refused("verify", "--accept")
    assert user.ask("verify", "--accept", "--yes")["ok"]


def test_a_copy_writes_as_a_new_replica_and_a_moved_home_does_not(tmp_path, user):
    def write_in(home, text):
        with Afterword(home) as memory:
            memory.remember(text)
            assert memory.verify().ok
            return writers(memory)[-1]

    original = write_in(user.store, "First.")
    shutil.copytree(user.store, tmp_path / "copy")
    assert write_in(tmp_path / "copy", "Second.") != original
    assert write_in(user.store.rename(tmp_path / "moved"), "Third.") == original


def test_a_backup_restored_in_place_writes_as_a_new_replica(tmp_path, user):
    with Afterword(user.store) as memory:
        memory.remember("First.")
        memory.backup(tmp_path / "backup.db")
        memory.remember("Second.")
    shutil.copyfile(tmp_path / "backup.db", user.store / "memory.db")
    with Afterword(user.store) as memory:
        memory.remember("Third.")
        memory.remember("Fourth.")
        first, third, fourth = writers(memory)
        assert first != third == fourth
        assert memory.verify().ok


def test_order_holds_when_the_clock_goes_back(memory, clock):
    old = memory.remember("The port is 80.")
    clock.advance(days=-30)
    memory.remember("The port is 8080.", supersedes=old.id)
    memory.rebuild()
    assert [found.text for found in memory.memories()] == ["The port is 8080."]


def test_events_of_an_unknown_version_or_type_are_kept_and_passed_over(memory, events, monkeypatch):
    before = memory.memories()
    with memory._home.change() as change, monkeypatch.context() as newer:
        change.add(before[0], "memory.starred", stars=5)
        newer.setattr(ledger, "EVENT_VERSION", 2)
        change.add(before[0], "memory.forgotten")
        change.add(before[1], "undo", event=events[2])
    memory.rebuild()
    assert memory.memories() == before
    assert (memory.verify().ok, len(memory.log())) == (True, 7)
