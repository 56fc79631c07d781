"""Git as a source: commit messages, what became of work, and `blame`."""

import pytest
from work import edit

from afterword import BadInput

REASON = (
    "Wait 90 seconds for the lock\n\nThe timeout is this long because the nightly backup holds the lock for a minute."
)


def reading(work, file):
    return work.told("before_tool", tool="Read", files=(str(work.folder / file),))


def test_a_commit_that_gives_a_reason_arrives_with_its_file_and_with_a_prompt(work):
    name = work.commit(REASON, "jobs.py")
    work.commit("Tidy up\n\n- rename things\n- sort imports", "site.html")
    assert [seed.text for seed in work.memory.seed() if seed.name == "git history"] == [
        "1 commit with a reason in its message."
    ]
    assert f"[{name}" in reading(work, "jobs.py")
    assert "nightly backup" in work.told("prompt", prompt="the lock timeout of 90 seconds is too long, cut it")
    assert reading(work, "site.html") == ""
    assert work.memory.show(name).source.host == "git"
    assert work.memory.conversations() == []
    assert "git history" not in [seed.name for seed in work.memory.seed()]


def test_the_worker_reads_commits_after_a_conversation_starts(user, work):
    user.set_up()
    work.commit(REASON, "jobs.py")
    user.fire("SessionStart")
    user.ask("worker", "wait")
    assert "nightly backup" in user.fire(
        "PreToolUse", tool_name="Read", tool_input={"file_path": str(user.folder / "jobs.py")}
    )


def test_an_erased_commit_is_not_read_again(work, user):
    work.commit(REASON, "jobs.py")
    work.memory.seed()
    work.memory.forget(work.memory.recall("nightly backup", type="turn")[0].id, erase=True)
    work.commit("Next", "site.html")
    work.memory.seed()
    assert user.files_holding("nightly backup") == []


def test_an_item_says_what_became_of_the_work(work):
    work.commit("Start", "README")
    reverted, name = work.commit_in_talk("Retry card payments twice", "payments.py", day=2)
    work.git("revert", "--no-edit", name, day=3)
    changed, _ = work.commit_in_talk("Round the totals to cents", "totals.py", day=4)
    work.commit("Rewrite the totals", "totals.py", day=5)
    fates = {}
    for branch, day in (("squashed", 6), ("abandoned", 7)):
        work.git("switch", "-c", branch)
        fates[branch], _ = work.commit_in_talk(
            f"Try the {branch} cache for tariffs", f"{branch}.py", day=day, branch=branch
        )
        work.git("switch", "main")
    work.git("merge", "--squash", "squashed")
    work.git("commit", "-m", "Cache tariffs (#4)", day=8)
    work.memory.seed()
    assert work.memory.show(reverted).fate.startswith("reverted on 2026-06-03")
    assert work.memory.show(changed).fate == "its files have changed since"
    assert "merged" not in work.memory.show(fates["squashed"]).fate
    work.git("switch", "abandoned")
    assert "(not merged into main)" in work.told("start")


def test_a_shallow_clone_and_a_machine_without_git_are_fine(work, user, monkeypatch):
    work.commit("Start", "README")
    work.commit(REASON, "jobs.py")
    work.git("clone", "--depth=1", f"file://{work.folder}", clone := user.root / "clone")
    assert "git history" in [seed.name for seed in work.memory.seed(project=clone)]
    name = work.talk("Why is the job late?", edit(work.folder / "jobs.py"), "It waited for a lock.")
    monkeypatch.setenv("PATH", "")
    assert [one.conversation for one in work.memory.blame("jobs.py:1")] == [name]


def test_blame_goes_from_a_commit_a_line_or_a_file_to_the_conversation(work, user):
    first, name = work.commit_in_talk("Wait longer for the lock on the orders table", "jobs.py", day=2)
    (work.folder / "jobs.py").write_text((work.folder / "jobs.py").read_text() + "RETRIES = 3\n")
    second = work.talk("Retry the job three times.", edit(work.folder / "jobs.py"), "It retries now.", day=4)
    work.git("commit", "-am", "by hand", day=5)
    work.other_work()

    def likeliest(place):
        return user.ask("blame", place)[0]["conversation"]

    assert [likeliest(place) for place in (name, "jobs.py:1", "jobs.py:2", "HEAD", "jobs.py")] == [
        first,
        first,
        *[second] * 3,
    ]
    assert "It made this commit" in user.run("blame", name).stdout


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("job.py", "Nearest: jobs.py"),
        ("jobs.py:9", "has lines 1 to 1"),
        ("--all", "neither a commit nor a file"),
        (".", "a folder"),
    ],
)
def test_blame_names_what_is_wrong(work, place, message):
    work.commit("Start", "jobs.py")
    with pytest.raises(BadInput, match=message):
        work.memory.blame(place)
