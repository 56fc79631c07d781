"""Use, ratings, age and changed files move rank and never content. Editing makes versions."""

import sqlite3

import pytest

from afterword import BadInput
from afterword.search.gist import fit


@pytest.fixture
def memory(user, memory):
    user.configure('models.embedder = "none"')
    memory._home.reload_settings()
    return memory


@pytest.fixture
def twins(memory):
    """Two memories that answer `export` equally well, the better ranked first."""
    for name in ("Alpha", "Omega"):
        memory.remember(f"{name} export works.")
    return order(memory)


def order(memory):
    return [hit.id for hit in memory.recall("export", record=False)]


def test_memories_cool_unless_they_are_meant_to_last(memory, clock, user):
    options = [{}, {"salience": 0.9}, {"pin": True}, {"kind": "constraint"}]
    ids = [memory.remember(f"note {n}", **given).id for n, given in enumerate(options)]
    assert [memory.show(one).heat for one in ids] == [1, 1, 1, 1]
    clock.advance(days=14)
    assert [memory.show(one).heat for one in ids] == pytest.approx([0, 0.5, 1, 1], abs=0.05)
    assert len(memory.recall("note", limit=10, record=False)) == 4
    user.configure("upkeep.cooling = false")
    memory._home.reload_settings()
    assert memory.show(ids[0]).heat == 1


def test_use_warms_a_memory_without_writing_to_the_ledger(memory, clock, twins):
    clock.advance(days=30)
    cooler, log = memory.show(order(memory)[1]), memory.log()
    for _ in range(3):
        memory.recall(cooler.text.split()[0])
    assert order(memory)[0] == cooler.id
    assert memory.log() == log


@pytest.mark.parametrize(("which", "rating"), [(0, "wrong"), (1, "helpful")])
def test_a_rating_moves_rank(memory, twins, which, rating):
    memory.rate(twins[which], rating)
    assert order(memory) == twins[::-1]


def test_an_edit_is_a_new_version_that_keeps_labels_and_drops_an_outdated_claim(memory):
    old = memory.remember("The port is 5432.", cues=["connect"], pin=True, verified=True, claim=("port", "5432"))
    new = memory.show(memory.edit(old.id[:8], "The port is 5433.").id)
    assert (new.cues, new.pinned, new.claim, new.source.verified) == (("connect",), True, None, False)
    assert [(found.text, found.status) for found in memory.memories(history=True)] == [
        ("The port is 5433.", "active"),
        ("The port is 5432.", "superseded"),
    ]
    assert memory.edit(new.id, "The port is 5433. ").outcome == "duplicate"


def test_bad_edits_and_ratings_change_nothing(memory):
    saved = memory.remember("The port is 5432.")
    for call in (
        lambda: memory.edit(saved.id),
        lambda: memory.edit(saved.id, " "),
        lambda: memory.edit(saved.id, kind="prediction"),
        lambda: memory.edit(saved.id, "Use postgres://app:hunter2hunter2@db.internal/app"),
        lambda: memory.revise(saved.id, ""),
        lambda: memory.rate(saved.id, "great"),
        lambda: memory.pin("ffffffffffff"),
    ):
        with pytest.raises(BadInput):
            call()
    assert len(memory.log()) == 1


def test_evidence_replaces_only_the_sentence_that_it_contradicts(memory):
    old = memory.remember("The API listens on port 8080. It needs a token. Ask in #api for one.")
    new = memory.revise(old.id, "The API listens on port 9090.")
    assert memory.show(new.id).text == "The API listens on port 9090. It needs a token. Ask in #api for one."
    assert memory.revise(new.id, "Lunch is at noon.").outcome == "created"
    assert memory.show(new.id).status == "active"


def test_evidence_against_a_protected_memory_opens_a_conflict(memory):
    old = memory.remember("We chose Postgres over MySQL. The pool size is 10.")
    assert memory.revise(old.id, "The pool size is 20.").conflicts == [old.id]
    assert memory.show(old.id).status == "active"


def test_a_changed_file_makes_its_memory_stale_until_it_is_confirmed_or_restored(memory, user):
    (file := user.folder / "a.py").write_text("one")
    other = memory.remember("Omega export works.", files=["b.py"])
    cited = memory.remember("Alpha export works.", files=["a.py"], salience=1)
    assert order(memory) == [cited.id, other.id]
    file.write_text("two")
    assert [(hit.id, hit.stale) for hit in memory.recall("export")] == [(other.id, False), (cited.id, True)]
    file.write_text("one")
    assert not memory.show(cited.id).stale
    file.unlink()
    assert [found.stale for found in memory.memories()] == [True, False]
    memory.confirm(cited.id)
    assert not memory.show(cited.id).stale
    memory.undo(memory.log()[0].id)
    assert memory.show(cited.id).stale


def test_staleness_is_shown_while_another_process_holds_the_write_lock(memory, user):
    (file := user.folder / "a.py").write_text("one")
    memory.remember("Alpha export works.", files=["a.py"])
    file.write_text("two")
    writer = sqlite3.connect(user.store / "memory.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert memory.memories()[0].stale
    assert memory.recall("export")[0].stale
    writer.close()


def test_a_global_memory_watches_the_file_where_it_was_saved(memory, user):
    (file := user.folder / "a.py").write_text("one")
    memory.remember("Alpha export works.", files=["a.py", "not-there.py", "."], everywhere=True)
    elsewhere = user.project("other")
    assert not memory.memories(project=elsewhere)[0].stale
    file.write_text("two")
    assert memory.memories(project=elsewhere)[0].stale
    memory.remember("Alpha export works.", files=["a.py"], everywhere=True)
    assert not memory.memories(project=elsewhere)[0].stale


def test_a_long_text_shrinks_to_its_gist_and_then_to_one_line():
    text = (
        "Exports can hang. "
        + "It was a long day. " * 30
        + "The cause is a TimeoutError in src/export.py. Oh. Retry it."
    )
    assert fit(text, len(text)) == text
    gist = fit(text, 100)
    assert (
        gist.startswith("Exports can hang.") and "TimeoutError in src/export.py" in gist and gist.endswith("Retry it.")
    )
    assert fit("Exports can hang. A KeyError shows. " + "So " * 50 + "it goes.", 60) == "Exports can hang. … (KeyError)"
    assert all(len(fit(text, limit)) <= limit for limit in range(200))


def test_the_commands(user, memory):
    saved = memory.remember("The port is 5432.")
    new = user.ask("edit", saved.id, "-", stdin="The port is 5433.")["id"]
    assert user.ask("pin", new)["pinned"] and not user.ask("unpin", new)["pinned"]
    assert user.ask("rate", new, "wrong")["rating"] == "wrong"
    assert "0 helpful, 1 wrong" in user.run("show", new).stdout
    assert new[:8] in user.refused("confirm", saved.id)


def test_the_tools(user, memory):
    saved = memory.remember("The port is 5432.")
    with user.mcp("--tools", "all") as server:
        server.call("rate", id=saved.id, rating="Helpful")
        server.call("rate", id=saved.id, rating="great", fails=True)
        server.call("pin", id=saved.id)
        server.call("confirm", id=saved.id)
        server.call("revise", id=saved.id, evidence="The port is 5433.")
        server.call("edit", id=memory.memories()[0].id, text="The port is 5434.")
        server.call("promote", id=memory.memories()[0].id, fails=True)
        assert server.call("consolidate") == "Nothing to tidy."
    assert memory.show(saved.id).usage.helpful == 1
    assert [(found.text, found.pinned) for found in memory.memories()] == [("The port is 5434.", True)]
