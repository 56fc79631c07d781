"""Work is filed under the project that it was done in."""

import shutil

import pytest
from work import edit

STEPS = ("Why is the narwhal job late?", "It waits for a lock.")


def listed(work):
    return [one.id for one in work.memory.conversations(project=work.folder)]


@pytest.mark.parametrize(
    "place", ["shop.worktrees/issue-12", "tool/workspaces/shop/lisbon", "tool/worktrees/a1f3/shop"]
)
def test_a_folder_that_has_gone_is_known_by_its_name(work, user, place):
    work.talk("Hello there.", "Hello.")
    assert work.talk(*STEPS, cwd=user.root / place) in listed(work)


def test_a_worktree_that_git_still_lists(work, user):
    work.commit("Start")
    work.talk("Hello there.", "Hello.")
    work.git("worktree", "add", tree := user.root / "elsewhere")
    shutil.rmtree(tree)
    assert work.talk(*STEPS, cwd=tree) in listed(work)


def test_a_deleted_sibling_needs_more_than_its_name(work, user):
    work.commit("Start")
    work.git("branch", "refunds")
    own = work.talk(*STEPS, cwd=user.root / "shop-refunds", branch="refunds")
    work.talk(*STEPS, cwd=user.root / "shop-admin")
    assert listed(work) == [own]


def test_the_repository_may_become_known_later(work, user):
    early = work.talk(*STEPS, cwd=user.root / "tool/workspaces/shop/lisbon")
    work.talk("Hello there.", "Hello.")
    assert early in listed(work)


def test_a_pull_request_names_the_remote(work, user):
    work.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    work.talk("Hello there.", "Hello.")
    opened = ("Bash", {"command": "gh pr create --title Lock"}, "https://example.com/acme/shop/pull/3", False)
    assert work.talk(*STEPS, opened, cwd=user.root / "gone") in listed(work)


def test_a_repository_entered_from_its_parent_folder(work, user):
    blog = user.project("blog")
    name = work.talk(STEPS[0], edit(work.folder / "jobs.py"), STEPS[1], cwd=user.root)
    work.talk("Update both licences.", edit(work.folder / "LICENSE"), edit(blog / "LICENSE"), "Updated.", cwd=user.root)
    work.talk(("assistant", "And the test."), edit(work.folder / "test_jobs.py"), session=name, cwd=user.root)
    assert listed(work) == [name]
    assert work.memory.show(name).files == ["jobs.py", "test_jobs.py"]


@pytest.mark.parametrize("host", ["work", "github.com-personal", "ssh.github.com"])
def test_an_ssh_alias_is_its_host(work, user, host):
    (user.home / ".ssh").mkdir()
    (user.home / ".ssh/config").write_text("Include more\n")
    (user.home / ".ssh/more").write_text("Host work other\n  HostName github.com\n  User git\n")
    work.git("remote", "add", "origin", "https://github.com/acme/shop")
    assert work.talk(*STEPS, cwd=user.project("clone", f"git@{host}:acme/shop.git")) in listed(work)


def test_what_the_user_filed_is_mended_only_on_request(work, user):
    (tree := user.root / "shop.worktrees/fix").mkdir(parents=True)
    work.memory.ingest(user.talk(("user", STEPS[0]), cwd=tree), project=tree)
    work.memory.remember("The narwhal job takes a lock.", project=tree)
    tree.rmdir()
    work.talk("Hello there.", "Hello.")
    assert "1 conversation may be misfiled" in user.run("projects").stderr
    assert "add --yes" in user.refused("projects", "--mend")
    assert "one" not in listed(work)
    assert [moved["conversation"] for moved in user.ask("projects", "--mend", "--yes")] == ["one"]
    assert "one" in listed(work)
    assert work.texts() == ["The narwhal job takes a lock."]
