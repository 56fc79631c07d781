"""Folders as file-sync tools, git and accidents leave them."""

import json
import shutil
import stat

import pytest
from teams import SharedFolder

from afterword import AfterwordError, BadInput


@pytest.fixture
def writer(machine, folder):
    """Has sent three memories in one file."""
    one = machine("writer")
    for text in ("Alpha comes first.", "Beta comes second.", "Gamma comes third."):
        one.offer(text)
    one.sync(folder.address)
    return one


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def without_lines(data, *numbers):
    return b"".join(line for number, line in enumerate(data.splitlines(keepends=True)) if number not in numbers)


DAMAGE = {
    "altered text": lambda data: data.replace(b"Beta", b"Evil"),
    "altered header": lambda data: data.replace(b'"position":2,"clock":7', b'"position":2,"clock":6'),
    "half copied": lambda data: data[: data.index(b"Beta")],
    "cut at a line": lambda data: without_lines(data, 3, 4, 5, 6),
    "event removed": lambda data: without_lines(data, 3, 4),
    "binary tail": lambda data: data[: data.index(b"Beta")] + bytes(range(256)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_stream_is_named_while_others_sync_and_its_writer_mends_it(machine, folder, writer, damage):
    other, reader = machine("other"), machine("reader")
    [path] = folder.files()
    other.offer("Delta is elsewhere.")
    other.sync(folder.address)
    rewrite(path, DAMAGE[damage])
    [problem] = reader.sync(folder.address).set_aside
    assert "writer" in problem
    assert path.name in problem
    assert reader.texts() == ["Alpha comes first.", "Delta is elsewhere."]
    assert reader.sync_targets()[0].set_aside == [problem]
    assert writer.sync().sent == 2
    assert reader.sync().set_aside == []
    assert reader.state() == writer.state()
    assert reader.verify().ok


def test_text_that_was_removed_without_an_erasure_is_not_believed(machine, folder, writer):
    [path] = folder.files()
    rewrite(path, lambda data: data.replace(data.splitlines()[4], b'{"erased":true}'))
    reader = machine("reader")
    assert "no erasure" in reader.sync(folder.address).set_aside[0]
    assert reader.verify().ok


def test_a_file_that_comes_before_its_predecessor_waits(machine, folder, writer, tmp_path):
    writer.offer("Delta comes last.")
    writer.sync()
    first = folder.files()[0]
    first.rename(tmp_path / "late")
    reader = machine("reader")
    assert "events 1 to 3 are missing" in reader.sync(folder.address).set_aside[0]
    (tmp_path / "late").rename(first)
    assert reader.sync().received == 4


def test_duplicates_strays_and_windows_line_ends_do_no_harm_and_are_erased_too(machine, folder, writer):
    [path] = folder.files()
    rewrite(path, lambda data: data.replace(b"\n", b"\r\n"))
    shutil.copy(path, path.with_name(f"{path.stem} (conflicted copy 2026-06-01).jsonl"))
    path.with_name(f".{path.name}.part").write_bytes(path.read_bytes().partition(b" comes second")[0])
    path.with_name(".DS_Store").write_bytes(b"\0\1\2")
    path.with_name("loop").symlink_to(folder.path)
    reader = machine("reader")
    result = reader.sync(folder.address)
    assert (result.received, result.set_aside) == (3, [])
    reader.forget(reader.recall("Beta", project=reader.folder)[0].id, erase=True)
    assert reader.sync().set_aside == []
    assert not any(b"Beta" in file.read_bytes() for file in path.parent.iterdir() if file.is_file())


def test_a_restored_folder_loses_the_erased_text_again(folder, writer, tmp_path):
    shutil.copytree(folder.path, tmp_path / "backup")
    writer.forget(writer.recall("Beta", project=writer.folder)[0].id, erase=True)
    writer.sync()
    shutil.rmtree(folder.path)
    shutil.copytree(tmp_path / "backup", folder.path)
    writer.sync()
    assert (folder.holds("Alpha"), folder.holds("Beta")) == (True, False)


def test_files_are_readable_json_that_the_folders_users_can_open(machine, folder):
    folder.path.chmod(0o2770)
    one = machine("one")
    one.offer("Đà Nẵng → 重要 🎉")
    one.sync(folder.address)
    [path] = folder.files()
    assert len([json.loads(line) for line in path.read_text().splitlines()]) == 3
    assert folder.holds("Đà Nẵng → 重要 🎉")
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o660, 0o2770)


def test_git_merges_concurrent_writes_and_erasures_without_conflict(machine):
    one, two = machine("one"), machine("two")
    ids = [one.offer(f"The {word} service needs a restart.") for word in ("apple", "banana", "cherry", "damson")]
    places = {each: SharedFolder(each.folder / "memory") for each in (one, two)}

    def commit(each):
        assert each.sync(places[each].address).set_aside == []
        each.user.git("-C", each.folder, "add", "-A")
        each.user.git("-C", each.folder, "commit", "--allow-empty", "-m", "Sync")

    def pull(each, source):
        each.user.git("-C", each.folder, "pull", "--no-rebase", "--no-edit", source.folder, "HEAD")
        commit(each)

    commit(one)
    pull(two, one)
    for each, erased, text in ((one, ids[:2], "From one."), (two, ids[1:3], "From two.")):
        for identifier in erased:
            each.forget(identifier, erase=True)
        each.offer(text)
        commit(each)
    pull(one, two)
    pull(two, one)
    assert one.texts() == two.texts() == ["From one.", "From two.", "The damson service needs a restart."]
    assert not any(place.holds(word) for place in places.values() for word in ("apple", "banana", "cherry"))


def test_a_missing_folder_fails_without_holding_up_other_targets(folder, writer, tmp_path):
    second = SharedFolder(tmp_path / "second")
    writer.sync(second.address)
    folder.path.rename(tmp_path / "unmounted")
    writer.offer("Delta is written offline.")
    with pytest.raises(AfterwordError, match="does not exist"):
        writer.sync()
    assert second.holds("Delta")
    assert [(saved.waiting, bool(saved.error)) for saved in writer.sync_targets()] == [(1, True), (0, False)]
    (tmp_path / "unmounted").rename(folder.path)
    assert writer.sync().sent == 1
    assert writer.sync_targets()[0].error is None


def test_private_memories_are_kept_out_of_a_teams_folder(machine, folder, writer, tmp_path):
    for one in (writer, machine("newcomer")):
        with pytest.raises(BadInput, match="folder of their own"):
            one.sync(folder.address, personal=True)
    mine = SharedFolder(tmp_path / "mine")
    writer.sync(mine.address, personal=True)
    with pytest.raises(BadInput, match="--personal"):
        machine("server").sync(mine.address)


def test_a_cloud_drives_copies_of_whole_folders_are_no_damage_and_lose_erased_text(machine, folder):
    one = machine("one")
    saved = one.offer("The zanzibar vault opens at midnight.")
    one.sync(folder.address)
    for pattern in ("team/*/*", "team/*"):
        [original] = folder.path.glob(pattern)
        shutil.copytree(original, original.with_name(f"{original.name} (1)"))
    assert one.sync(folder.address).set_aside == []
    one.forget(saved, erase=True)
    one.sync(folder.address)
    assert not folder.holds("zanzibar")
