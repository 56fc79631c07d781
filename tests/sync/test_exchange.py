"""What travels and what it becomes, over both transports."""

import shutil

import pytest
from teams import PROJECT, SharedFolder

from afterword import BadInput
from afterword.store import ledger

PITFALL = "The zanzibar export drops the last row when the file has no final newline."


def settle(target, *machines, **options):
    for one in (*machines, *machines):
        assert one.sync(target.address, **options).set_aside == []


def test_a_shared_memory_reaches_a_clone_with_another_spelling_of_the_remote(machine, target):
    one, two = machine("one"), machine("two", remote="https://example.com/Acme/shop")
    shared = one.offer(PITFALL, kind="pitfall", cues=["rows go missing"])
    assert one.sync(target.address).sent == 1
    arrived = two.sync(target.address)
    assert (arrived.sent, arrived.received, arrived.new) == (0, 1, 1)
    [hit] = two.recall("rows go missing", project=two.folder)
    assert (hit.id, hit.kind, hit.author.split()[0]) == (shared, "pitfall", "one")
    for again in (one.sync(target.address), two.sync(target.address)):
        assert (again.sent, again.received) == (0, 0)
    assert one.show(shared).author is None


def test_only_shared_memories_of_the_project_leave(machine, target):
    one = machine("one")
    one.set_config("privacy.allow_sensitive", True)
    one.ingest(one.user.talk(("user", "Is the transcriptword in the archive?")))
    one.keep("A privateword note.")
    one.keep("A sensitiveword note.", sensitive=True)
    one.offer("An otherword note.", project=one.user.project("other", "git@example.com:acme/other"))
    one.offer("A globalword note.", everywhere=True)
    one.offer(PITFALL)
    planned = one.sync(target.address, dry_run=True)
    assert [event.text for event in planned.leaving] == [PITFALL]
    assert one.sync_targets() == []
    done = one.sync(target.address)
    assert done.sent == 1
    assert any("--global" in note for note in done.notes)
    assert target.holds("zanzibar")
    assert not any(target.holds(f"{word}word") for word in ("transcript", "private", "sensitive", "other", "global"))
    one.sync(target.address, everywhere=True)
    assert target.holds("globalword")


def test_a_personal_target_carries_private_memories_and_items_but_nothing_sensitive(machine, target):
    laptop, server = machine("laptop"), machine("server")
    laptop.set_config("privacy.allow_sensitive", True)
    pinned = laptop.keep("Deploy only from the release branch.", pin=True, verified=True)
    laptop.keep("I prefer short commit subjects.", everywhere=True)
    laptop.keep("A sensitiveword note.", sensitive=True)
    laptop.write_raw("a1", "item.set", {"family": "rule", "data": {}}, visibility="private")
    settle(target, laptop, server, personal=True)
    assert server.texts() == ["Deploy only from the release branch.", "I prefer short commit subjects."]
    found = server.show(pinned)
    assert (found.pinned, found.source.verified, found.author) == (True, True, None)
    assert "item.set" in [entry.type for entry in server.log()]
    assert not target.holds("sensitiveword")


def test_own_machine_is_recognised_after_its_events_came_through_the_team(machine, target, tmp_path):
    laptop, server, mate = machine("laptop"), machine("server"), machine("mate")
    own, theirs = laptop.offer(PITFALL, pin=True), mate.offer("Run the linter first.", pin=True)
    settle(target, laptop, server, mate)
    assert not server.show(own).pinned
    settle(SharedFolder(tmp_path / "mine"), laptop, server, personal=True)
    assert (server.show(own).pinned, server.show(own).author) == (True, None)
    assert not server.show(theirs).pinned
    assert server.verify().ok


def test_sharing_later_leaves_the_quote_and_earlier_versions_behind(machine, target):
    one, two = machine("one"), machine("two")
    draft = one.keep("A draftword version.")
    memory = {"id": "ab" * 12, "text": PITFALL, "created": "2026-06-01T00:00:00Z", "supersedes": [draft]}
    one.write_raw(
        "ab" * 12, "memory.saved", {"memory": memory | {"source": {"quote": "quoteword"}}}, visibility="private"
    )
    assert one.share("abab").privacy == "shared"
    settle(target, one, two)
    assert two.texts() == [PITFALL]
    assert not any(map(target.holds, ("quoteword", "draftword", draft)))
    assert (one.show("abab").source.quote, one.show("abab").supersedes) == ("quoteword", (draft,))


def test_a_sensitive_memory_cannot_be_shared(machine):
    one = machine("one")
    one.set_config("privacy.allow_sensitive", True)
    with pytest.raises(BadInput, match="sensitive"):
        one.share(one.keep("A note.", sensitive=True))


def test_a_private_replacement_reaches_the_team_only_when_it_is_shared(machine, folder):
    one, two = machine("one"), machine("two")
    one.offer("The port is 80.", key="port")
    mine = one.keep("The port is 8080.", key="port")
    settle(folder, one, two)
    assert (one.texts(), two.texts()) == (["The port is 8080."], ["The port is 80."])
    one.share(mine)
    settle(folder, one, two)
    assert two.texts() == ["The port is 8080."]


def test_concurrent_edits_and_opposing_claims_become_conflicts(machine, target):
    one, two = machine("one"), machine("two")
    original = one.offer("The timeout is 30 seconds.")
    settle(target, one, two)
    edits = {one.keep("It is 10 seconds.", supersedes=original), two.keep("It is a minute.", supersedes=original)}
    claims = {one.offer("We use MySQL.", claim=("db", "mysql")), two.offer("We use SQLite.", claim=("db", "sqlite"))}
    one.sync(target.address)
    assert two.sync(target.address).conflicted == 2
    one.sync(target.address)
    assert one.state() == two.state()
    assert one.state()[1] == {frozenset(edits), frozenset(claims)}


def test_opposite_verdicts_leave_the_conflict_open_until_someone_has_seen_both(machine, folder):
    one, two = machine("one"), machine("two")
    first, second = one.offer("We use MySQL.", claim=("db", "a")), two.offer("We use SQLite.", claim=("db", "b"))
    settle(folder, one, two)
    one.resolve(first)
    two.resolve(second)
    settle(folder, one, two)
    assert one.state()[1] == two.state()[1] == {frozenset({first, second})}
    two.resolve(first)
    settle(folder, one, two)
    assert one.texts() == two.texts() == ["We use MySQL."]


def test_adding_a_tag_beats_a_later_removal_that_had_not_seen_it(machine, folder):
    one, two = machine("one"), machine("two")
    shared = one.offer(PITFALL, tags=["csv", "old"])
    settle(folder, one, two)
    one.write_raw(shared, "memory.changed", {"add_tags": ["csv"]})
    with two._home.change() as change:
        change.add(two.show(shared), "memory.changed", remove_tags=["csv", "old"])
    settle(folder, one, two)
    assert one.show(shared).tags == two.show(shared).tags == ("csv",)


@pytest.mark.parametrize("eraser", ["author", "reader"])
def test_an_erasure_reaches_the_target_and_every_replica_and_stays(machine, target, eraser):
    machines = {name: machine(name) for name in ("author", "reader", "old", "new")}
    author, reader, old, new = machines.values()
    shared = author.offer(PITFALL)
    author.offer("Another note stays.")
    settle(target, author, reader, old)
    old.ingest(old.user.talk(("assistant", f"Careful. {PITFALL}")))
    old.offer(PITFALL, cues=["zanzibar again"])
    machines[eraser].forget(shared, erase=True)
    machines[eraser].sync(target.address)
    assert not target.holds("zanzibar")
    settle(target, old, author, reader, new)
    assert not target.holds("zanzibar")
    for one in machines.values():
        assert one.texts() == ["Another note stays."]
        assert one.user.files_holding("zanzibar") == []
        assert one.verify().ok


def test_an_erasure_is_passed_to_targets_that_its_own_stream_may_not_reach(machine, target, tmp_path):
    laptop, server, mate = machine("laptop"), machine("server"), machine("mate")
    drive, mine = SharedFolder(tmp_path / "drive"), SharedFolder(tmp_path / "mine")
    shared = laptop.offer(PITFALL)
    settle(target, laptop)
    settle(drive, laptop, mate)
    settle(mine, laptop, server, personal=True)
    mate.forget(shared, erase=True)
    settle(drive, mate, laptop)
    settle(target, laptop)
    settle(mine, laptop, server, personal=True)
    assert not any(place.holds("zanzibar") for place in (target, drive, mine))
    assert server.user.files_holding("zanzibar") == []


def test_an_erasure_on_one_machine_clears_the_quotes_on_another(machine, folder):
    laptop, server = machine("laptop"), machine("server")
    private = laptop.keep(PITFALL)
    server.ingest(server.user.talk(("assistant", f"Check the totals by hand. {PITFALL}"), cwd=server.folder))
    laptop.forget(private, erase=True)
    laptop.sync(folder.address, personal=True)
    settle(folder, server, laptop, personal=True)
    assert server.recall("totals", project=server.folder)[0].text == "Check the totals by hand. [erased]."
    assert server.user.files_holding("zanzibar") == []
    assert not folder.holds("zanzibar")


def test_an_erasure_beats_an_edit_that_it_did_not_know_and_spares_one_that_it_did(machine, target):
    one, two = machine("one"), machine("two")
    raced, corrected = one.offer(PITFALL), one.offer("Ask the quokka for access to staging.")
    one.edit(corrected, "Ask the platform team for access to staging.", project=one.folder)
    settle(target, one, two)
    two.edit(two.edit(raced, f"{PITFALL} Really.", project=two.folder).id, f"{PITFALL} Truly.", project=two.folder)
    one.forget(raced, erase=True, also=[corrected])
    settle(target, two, one, two)
    assert one.texts() == two.texts() == ["Ask the platform team for access to staging."]
    assert not target.holds("zanzibar")
    assert one.user.files_holding("zanzibar") == two.user.files_holding("zanzibar") == []


def test_a_version_that_was_kept_survives_being_redacted_later(machine, folder):
    one = machine("one")
    old = one.keep("Ask the quokka about ACME-5.")
    one.edit(old, "Ask the platform team about ACME-5.", project=one.folder)
    one.forget(old, erase=True)
    one.sync(folder.address, personal=True)
    one.set_config("privacy.redact", [r"ACME-\d"])
    one.rescan()
    one.sync(folder.address, personal=True)
    assert one.texts() == ["Ask the platform team about [redacted]."]


@pytest.mark.parametrize("has_left", [False, True])
def test_a_redaction_reaches_other_machines_with_the_history(machine, target, has_left):
    one, two = machine("one"), machine("two")
    one.edit(one.offer("Shard ACME-5 by region."), "Do not shard.", project=one.folder)
    if has_left:
        settle(target, one, two)
    one.set_config("privacy.redact", [r"ACME-\d"])
    one.rescan()
    settle(target, one, two)
    for each in (one, two):
        [current] = each.memories(project=each.folder)
        assert [(old.text, old.status) for old in each.show(current.id).versions if old.text] == [
            ("Shard [redacted] by region.", "superseded")
        ]
        assert (each.user.files_holding("ACME-5"), each.verify().ok) == ([], True)
    assert not target.holds("ACME-5")


def test_events_from_a_newer_version_are_kept_and_passed_on(machine, target, tmp_path, monkeypatch):
    newer, middle, last = machine("newer"), machine("middle"), machine("last")
    shared = newer.offer(PITFALL)
    newer.write_raw(shared, "memory.starred", {"stars": 5})
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "EVENT_VERSION", 2)
        newer.write_raw(shared, "memory.forgotten", {"until": "spring"})
    settle(target, newer, middle)
    settle(SharedFolder(tmp_path / "onward"), middle, last)
    assert last.texts() == [PITFALL]
    assert [entry.id for entry in last.log()] == [entry.id for entry in newer.log()]


@pytest.mark.parametrize("how", ["copied", "restored", "rewound"])
def test_a_copied_or_restored_home_goes_on_as_a_new_replica(machine, target, tmp_path, how):
    one, copy, reader = machine("one"), machine("copy"), machine("reader")
    one.offer("First.")
    one.sync(target.address)
    one.close()
    shutil.copytree(one.user.store, tmp_path / "backup")
    one.open()
    one.offer("Second.")
    one.sync(target.address)
    second = copy if how == "copied" else one
    second.close()
    if how == "restored":
        shutil.copyfile(tmp_path / "backup/memory.db", second.user.store / "memory.db")
    else:
        # Over the same files, like a disk image: nothing on the machine shows that it happened.
        shutil.copytree(tmp_path / "backup", second.user.store, dirs_exist_ok=True)
    second.open()
    second.offer("Third.")
    settle(target, second, one, reader)
    for each in (second, one, reader):
        assert each.texts() == ["First.", "Second.", "Third."]
        assert each.verify().ok


def test_projects_without_a_remote_meet_under_a_name(machine, target):
    one, two = machine("one", remote=None), machine("two", remote=None)
    shared = one.offer(PITFALL)
    one.sync(target.address, name="notes")
    assert any("notes" in note and "--as" in note for note in two.sync(target.address).notes)
    assert two.texts() == []
    two.sync(target.address, name="notes")
    assert two.texts() == [PITFALL]
    two.forget(shared, erase=True)
    settle(target, two, one)
    assert one.texts() == []


def test_what_was_shared_before_the_project_had_a_remote_follows_it(machine, target):
    one, two = machine("one", remote=None), machine("two")
    one.offer(PITFALL)
    one.sync(target.address)
    one.user.git("-C", one.folder, "remote", "add", "origin", f"https://{PROJECT}")
    settle(target, one, two)
    assert two.texts() == [PITFALL]
