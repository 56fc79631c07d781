"""What is kept of a transcript, and the digest that is made of it."""

import json

import pytest
from work import edit, ran

OPTIONS = (
    "Three things would help:\n\n1. Cache the tariff table.\n2. Index the orders by date.\n3. Drop the audit join."
)
REPORT = """Done! All tests pass. Here's a summary:

The export was slow because every row fetched its tariff again. It now reads the table once.

```python
TARIFFS = load()
```

## Next steps
- Delete the old cron job.
"""


def test_a_digest_has_the_task_its_outcome_and_what_is_open(work):
    made = ran(
        "git commit -am 'Read tariffs once'", "[feature/PAY-12-export 1a2b3c4] Read tariffs once\n 1 file changed"
    )
    opened = ran("gh pr create --title 'Faster export' --body 'See PAY-12.'", "https://example.com/acme/shop/pull/7")
    steps = [
        "hey, can you speed up the nightly invoice export?",
        "Let me look at it.",
        edit(work.folder / "src/export.py"),
    ]
    name = work.talk(
        *steps, REPORT, "commit and open a PR", made, opened, "Committed.", "thanks", branch="feature/PAY-12-export"
    )
    found = work.memory.show(name[:8])
    assert found.title == "Speed up the nightly invoice export?"
    assert (
        found.outcome == "The export was slow because every row fetched its tariff again. It now reads the table once."
    )
    assert found.open == ["Delete the old cron job."]
    assert (found.branch, found.files, found.commits) == ("feature/PAY-12-export", ["src/export.py"], ["1a2b3c4"])
    assert (found.tickets, found.pull_requests) == (["PAY-12", "#7"], ["https://example.com/acme/shop/pull/7"])
    assert [point.kind for point in found.points] == ["finding"]


@pytest.mark.parametrize(
    ("reply", "prompt", "task"),
    [
        (OPTIONS, "do 1 and 3", "Cache the tariff table; Drop the audit join"),
        ("It is the join. Want me to rewrite the audit query?", "yes", "rewrite the audit query"),
    ],
)
def test_the_checkpoints_task_is_what_a_short_answer_points_at(work, reply, prompt, task):
    name = work.talk(
        "Why is the invoice export so slow?", reply, prompt, edit(work.folder / "export.py"), "Half way.", "ok"
    )
    assert work.memory.restore(conversation=name).checkpoints[0].task == task


def test_a_plan_gives_the_title(work):
    name = work.talk(
        "Implement the following plan:\n\n# Plan: Sessions in the database\n\nCookies are too small.", "Done."
    )
    assert work.memory.show(name).title == "Sessions in the database"


def test_a_title_that_the_host_wrote_into_another_file_goes_to_its_own_conversation(work, user):
    first = work.talk("Why is the walrus cache slow?", "It rebuilds its index.")
    leaf = work.memory.transcript(first).steps[-1].turn.source.turn
    second = work.talk(
        "Rename the logger in every module.",
        "Renamed.",
        change=lambda records: records.insert(0, {"type": "summary", "summary": "Slow walrus cache", "leafUuid": leaf}),
    )
    titles = {one.id: one.title for one in work.memory.conversations()}
    assert titles == {first: "Slow walrus cache", second: "Rename the logger in every module."}


def test_a_reversal_outranks_what_it_reversed(work):
    decided = "We decided to cache sessions in Redis, instead of the database."
    reverted = "Reverted the Redis cache for sessions, because the database was faster after all."
    name = work.talk("Speed up the session lookups.", decided, "it got slower, undo it", reverted)
    found = work.memory.show(name)
    assert [(point.kind, point.taken_back) for point in found.points] == [("decision", True), ("reversal", False)]
    assert found.outcome == reverted


def test_it_follows_the_conversation_and_comes_back_the_same_from_a_rebuild(work):
    name = work.talk(
        "Move the invoice export to the queue.", ran("pytest", "FAILED test_export.py - KeyError: 'rate'", True)
    )
    assert work.memory.show(name).open[0] == "Unfinished: Move the invoice export to the queue."
    work.talk(
        ("assistant", "The export runs on the queue, with its rates."),
        ran("pytest"),
        "The rates were missing.",
        session=name,
    )
    grown = work.memory.show(name)
    assert grown.open == []
    work.memory.rebuild()
    assert work.memory.show(name) == grown


def test_erasing_reaches_the_digest_and_what_was_injected(work, user):
    name = work.talk("Why is the export late?", "It was late because the quokka gateway holds a lock all night.")
    assert "quokka" in work.told("start")
    assert "quokka" in work.memory.why()[0].text
    work.memory.forget(work.memory.show(name).points[0].turn, erase=True)
    assert user.files_holding("quokka") == []
    assert "quokka" not in work.told("start")


def test_what_is_not_a_persons_words_is_kept_under_its_own_role(work):
    asked = {"questions": [{"question": "Which broker?"}]}
    note = {
        "file_path": "/home/x/.claude/projects/shop/memory/MEMORY.md",
        "content": "The staging queue is called heron.",
    }
    name = work.talk(
        "<system_instruction>You work inside a wrapper.</system_instruction>\nSet up the order events.",
        (
            "AskUserQuestion",
            asked,
            'Your questions have been answered: "Which broker?"="SQS". You can now continue.',
            False,
        ),
        ("ExitPlanMode", {"plan": "# Events\nUse one queue."}, "User has approved your plan.", False),
        ("Write", note, "ok", False),
        ("user", "<command-name>/fix-bug</command-name>\n<command-args>refunds count twice</command-args>"),
        ("user", "We got as far as the queue."),
        change=lambda records: records[-1].update(isCompactSummary=True),
    )
    assert [(step.turn.role, step.turn.text) for step in work.memory.transcript(name).steps] == [
        ("user", "Set up the order events."),
        ("user", '"Which broker?"="SQS"'),
        ("plan", "# Events\nUse one queue."),
        ("note", "The staging queue is called heron."),
        ("user", "/fix-bug refunds count twice"),
        ("summary", "We got as far as the queue."),
    ]


def test_a_file_that_is_passed_over_is_named(user):
    (folder := user.root / "export").mkdir()
    (folder / "conversations.json").write_text(json.dumps([{"uuid": "c1", "chat_messages": []}]))
    assert "conversations.json" in user.run("ingest", folder).stderr


def test_a_last_word_that_says_nothing_leaves_the_outcome(work):
    cause = "The writer was never flushed, because the upload began first. It now closes the file before uploading."
    name = work.talk("Why does the nightly export drop the last row?", cause, "Skip the review.", "Understood, I will.")
    assert "never flushed" in work.memory.show(name).outcome
    [hit, *_] = work.memory.recall("skip the review")
    work.memory.forget(hit.id, erase=True)
    assert "never flushed" in work.memory.show(name).outcome
