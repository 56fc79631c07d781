"""Listing, opening, resuming and filtering conversations."""

import json
import shlex
from datetime import timedelta

import pytest
from work import edit, ran

from afterword.store import jobs as queue


@pytest.fixture
def jobs(work):
    made = ran("git commit -am 'Wait longer'", "[ops/OPS-77-lock 9f8e7d6c] Wait longer\n 1 file changed")
    steps = (
        "Why is the narwhal job late?",
        edit(work.folder / "src/jobs.py"),
        made,
        "It waited for a lock, and now waits longer.",
    )
    name = work.talk(*steps, branch="ops/OPS-77-lock", day=2)
    work.other_work()
    return name


@pytest.mark.parametrize("option", [("--branch", "ops/OPS-77-lock"), ("--file", "src"), ("--until", "2026-06-02")])
def test_a_filter_finds_the_conversation_and_needs_no_query(user, jobs, option):
    assert [one["id"] for one in user.ask("conversations", *option)] == [jobs]
    assert {hit["source"]["conversation"] for hit in user.ask("recall", *option)} == {jobs}


def test_it_is_opened_read_and_resumed_by_its_short_id(user, jobs):
    assert user.ask("show", jobs[:8])["type"] == "conversation"
    assert "Outcome: It waited for a lock" in user.run("show", jobs[:8]).stdout
    assert "> Edit src/jobs.py" in user.run("show", jobs[:8], "--read").stdout
    assert shlex.split(user.run("resume", jobs[:8]).stdout) == [
        "cd",
        str(user.folder),
        "&&",
        "claude",
        "--resume",
        jobs,
    ]


def test_an_id_that_is_wrong_or_too_short_gets_the_nearest(work, user, jobs):
    assert jobs[:8] in user.refused("show", f"{jobs[:7]}z")
    for ending in "ab":
        work.talk(
            "Fix the menu.", edit(work.folder / "menu.html"), "It is fixed.", session=f"0199aabb-{ending}000", day=20
        )
    assert "0199aabb-a000, 0199aabb-b000" in user.refused("resume", "0199aabb")
    assert "[0199aabb-" in work.told("start")


@pytest.mark.parametrize("query", ["9f8e7d6", "9f8e7d6c5b4a39281706f5e4d3c2b1a098765432", "OPS-77", "ops-77"])
def test_recall_finds_a_commit_at_any_length_and_a_ticket_in_a_branch(work, jobs, query):
    assert work.memory.recall(query)[0].source.conversation == jobs


def test_the_default_tools_reach_conversations(user, jobs):
    with user.mcp() as client:
        assert jobs[:8] in client.call("conversations", branch="ops/OPS-77-lock")
        assert "claude --resume" in client.call("show", id=jobs[:8])
        assert "turns 1 to 3 of 3" in client.call("show", id=jobs[:8], page=1)
        assert "has 1 page" in client.call("show", id=jobs[:8], page=2, fails=True)
        assert "narwhal" in client.call("recall", day="2026-06-02")
        assert jobs[:8] in client.call("blame", place="9f8e7d6")


def test_an_agent_does_not_find_the_prompt_that_it_is_answering(work, user, jobs):
    work.talk("The narwhal job is late once more.", session="live", day=14)
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "live"}
    assert "live" in [hit["source"]["conversation"] for hit in user.ask("recall", "narwhal job late")]
    assert {hit["source"]["conversation"] for hit in user.ask("recall", "narwhal job late", env=agent)} == {jobs}


def test_days_are_local_and_json_is_utc(user, plain):
    rows = [
        {
            "conversation": cause,
            "id": "1",
            "role": "user",
            "text": f"It stalled on a {cause}.",
            "time": f"2026-11-0{day}T18:30-08:00",
        }
        for day, cause in ((1, "lock"), (2, "disk"), (3, "quota"))
    ]
    (chat := user.root / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    plain.ingest(chat, project=user.folder)
    user.ask("worker", "wait")
    zone = {"TZ": "PST8"}
    [hit] = user.ask("recall", "--day", "2026-11-02", env=zone)
    assert (hit["text"], hit["source"]["time"]) == ("It stalled on a disk.", "2026-11-03T02:30:00Z")
    assert "2026-11-02 18:30" in user.run("conversations", "--since", "2026-11-02", env=zone).stdout


def test_yesterday_is_a_day(work):
    name = work.talk("Why is the narwhal job late?", "It waits.", day=14)
    work.talk("Fix the footer.", "Fixed.", day=15)
    assert [one.id for one in work.memory.conversations(since="yesterday", until="yesterday")] == [name]


def test_a_word_after_an_apostrophe_is_found(plain):
    saved = plain.remember("Il faut relancer l'authentification chaque nuit.")
    assert [hit.id for hit in plain.recall("authentification")] == [saved.id]


@pytest.mark.parametrize("command", [("conversations",), ("recall", "narwhal")])
def test_an_empty_answer_says_when_the_import_is_still_running(user, work, command):
    assert "import" not in user.run(*command).stdout
    home = work.memory._home
    with home.db.write():
        queue.request(home.db, "backfill", home.now() + timedelta(minutes=30), "unread.jsonl")
    assert "The import is still running, with 1 transcript to go." in user.run(*command).stdout
