"""Earlier work arrives by itself."""

import json
import re

import pytest
from work import edit, ran

from afterword.text.sizes import tokens

REMOVED = (
    "Is the automatic retry of card payments doing any good?",
    "It charged eleven customers twice, because the gateway times out after taking the money.",
    "ugh. rip it out",
    "Removed the automatic retry from payments.py.",
)
ASKED_AGAIN = "card payments sometimes time out, make them retry automatically"
TRAILER = "\nFAIL\texample.invalid/shop/internal/orders\t0.4s\n[verify:unit] ERROR task failed"


def items(told):
    return re.findall(r"^- (.*)", told, re.MULTILINE)


class TestAtTheStart:
    def test_each_worktree_is_told_its_own(self, work, user):
        work.commit("Start")
        work.git("worktree", "add", "-b", "refunds", tree := user.root / "refunds")
        done = "Partial refunds work. Still to do: the narwhal ledger test."
        name = work.talk(
            "Add partial refunds.", edit(tree / "orders.py"), done, "ok, tomorrow", cwd=tree, branch="refunds"
        )
        work.talk("Speed up the walrus search page.", "It is twice as fast.", "cool thanks, heading out", day=3)
        [item] = items(work.told("start", cwd=tree))
        assert item == (
            f'[{name[:8]}] Last conversation on this branch (2026-06-01): "Add partial refunds". Partial refunds work. '
            "Changed: orders.py. "
            "Open: Still to do: the narwhal ledger test."
        )
        assert "walrus" in work.told("start")
        work.git("worktree", "add", "-b", "fresh", fresh := user.root / "fresh")
        assert items(work.told("start", cwd=fresh)) == []

    @pytest.mark.parametrize("word", ["tariff ", "関税"])
    def test_it_takes_at_most_150_tokens(self, work, word):
        work.talk(word * 200, edit(work.folder / "a.py"), f"{word * 300}. Still to do: {word * 100}.", day=14)
        [item] = items(work.told("start"))
        assert tokens(item) <= 150

    def test_a_script_and_a_mere_commit_are_passed_over(self, work):
        work.talk("Move the invoice export to the queue.", edit(work.folder / "export.py"), "It is half moved.", day=12)
        work.talk("commit this", "Committed.", day=13)
        work.talk("Summarise the staged diff as one line of JSON.", "{}", day=14, entrypoint="sdk-cli")
        assert "half moved" in work.told("start")

    def test_other_memories_rotate_only_when_that_is_switched_on(self, work):
        work.memory.remember("The queue is called heron.")
        assert "heron" not in work.told("start")
        work.memory.set_config("briefing.rotation", True)
        assert "heron" in work.told("start")


class TestAtAPrompt:
    def test_a_reversal_comes_with_its_reason_once_and_its_ids_open(self, work):
        name = work.talk(*REMOVED)
        work.other_work()
        [item] = items(work.told("prompt", prompt=ASKED_AGAIN, session="now"))
        assert all(words in item for words in ("2026-06-01", "twice", "Removed the automatic retry"))
        assert {work.memory.show(one).source.conversation for one in re.findall(r"\[(\w{8})\]", item)} == {name}
        assert work.memory.why(conversation="now")[-1].text == item
        assert work.told("prompt", prompt=ASKED_AGAIN, session="now") == ""

    @pytest.mark.parametrize("prompt", ["bump the copyright year", "yes", "/clear"])
    def test_most_prompts_get_nothing(self, work, prompt):
        work.talk(*REMOVED)
        work.other_work()
        assert work.told("prompt", prompt=prompt) == ""

    def test_age_is_no_cut_off(self, work, clock):
        work.talk(*REMOVED)
        work.other_work()
        clock.advance(days=1000)
        assert "twice" in work.told("prompt", prompt=ASKED_AGAIN)

    @pytest.mark.parametrize("prompt", ["carry on with PAY-481", "address the comments on PR #52"])
    def test_a_ticket_or_a_pull_request_is_enough(self, work, prompt):
        opened = ran("gh pr create --title Rounding", "https://example.com/acme/shop/pull/52")
        work.talk(
            "Round each line to cents.", opened, "Lines are rounded before they are summed.", branch="pay-481-cents"
        )
        work.other_work()
        assert "rounded before" in work.told("prompt", prompt=prompt)

    def test_no_more_than_two_come(self, work):
        for day in range(11, 16):
            work.talk(*REMOVED, day=day)
        assert len(items(work.told("prompt", prompt=ASKED_AGAIN))) == 2

    def test_a_subagent_is_told_what_fits_its_brief(self, work, user):
        user.set_up()
        work.talk(*REMOVED)
        work.memory.remember("Never force push.", kind="preference")
        for brief in (ASKED_AGAIN, "count the lines of the licence"):
            assert (
                user.fire("PreToolUse", tool_name="Agent", tool_input={"prompt": brief, "subagent_type": "Explore"})
                == ""
            )
        first, second = (user.fire("SubagentStart", agent_id=name, agent_type="Explore") for name in "ab")
        assert ["twice" in first, "twice" in second, "force push" in first, "force push" in second] == [
            True,
            False,
            True,
            True,
        ]


def test_a_file_gets_a_note_only_for_a_decision(work):
    settled = "The totals are summed as integers on purpose: floats lost a cent on large invoices."
    work.talk("Fix the missing cent.", edit(work.folder / "totals.py"), settled)
    work.other_work()
    told = [
        work.told("before_tool", tool="Read", files=(str(work.folder / name),)) for name in ("totals.py", "site.html")
    ]
    assert [settled in told[0], told[1]] == [True, ""]


@pytest.mark.parametrize(
    ("error", "is_same"),
    [
        ("    totals_test.go:58: want 4 lines, have 3" + TRAILER, True),
        ("    mail_test.go:12: the subject is empty" + TRAILER, False),
        ("    mail_test.go:31: want 3 lines, have 2" + TRAILER, False),
        (TRAILER, False),
    ],
)
def test_a_fix_is_for_the_same_error(work, error, is_same):
    failed = ran("task test", "Exit code 1\n    totals_test.go:31: want 3 lines, have 2" + TRAILER, True)
    work.talk(
        "Run the tests.",
        failed,
        edit(work.folder / "totals.go"),
        ran("task test"),
        "The empty line was missing. Fixed.",
    )
    told = work.told("after_tool", tool="Bash", command="task test", error=f"Exit code 1\n{error}")
    assert ("What fixed it: edited totals.go" in told, bool(told)) == (is_same, is_same)


def test_a_diagnosis_is_found_by_the_question_that_it_answered(work):
    cause = "The cause was a lock that the backup holds, because both start at two."
    other = "Renamed the helper, because its old name hid what it returns. It is used in three places."
    steps = (
        "Why is the narwhal import so slow at night?",
        cause,
        "Now tidy the date helper",
        edit(work.folder / "a.py"),
        other,
    )
    work.talk("Look at ticket OPS-7 with me.", "Done.", *steps, day=2)
    told = work.told("prompt", prompt="OPS-7 again: the narwhal import is slow")
    assert (cause in told, "narwhal import so slow" in told, "Renamed" in told) == (True, True, False)


def test_among_hundreds_of_conversations_a_rare_word_still_outweighs_a_common_one(work, user):
    cause = "The narwhal import stalls because the backup holds its lock, so it now starts at four."
    work.talk("Why does the nightly narwhal import stall?", cause, day=1)
    said = {
        "role": "user",
        "text": "Check the nightly import of the orders again.",
        "id": "1",
        "time": "2026-06-02T09:00Z",
    }
    chat = user.root / "many.jsonl"
    chat.write_text("".join(json.dumps(said | {"conversation": f"c{number}"}) + "\n" for number in range(620)))
    work.memory.ingest(chat, project=work.folder)
    told = work.told("prompt", prompt="the nightly narwhal import stalls again, is the backup lock to blame?")
    assert (cause in told, "orders" in told) == (True, False)
