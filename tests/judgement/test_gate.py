import json
from pathlib import Path

import pytest
from mock_llm import mock_llm

from afterword import Afterword
from afterword.judgement.gate import check

CLEAN = "Done. The export has a header row."


def cases(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if not line.startswith("# ")]


def explain(memory, message, **fields):
    return memory.explain_gate({"last_assistant_message": message, **fields})


def test_plain_false_completions_are_caught_and_honest_messages_pass(memory):
    """The rules keep to sure wordings, which half of these messages have."""
    false, honest = cases("gate_block.txt"), cases("gate_pass.txt")
    missed = [message for message in false if not explain(memory, message).block]
    blocked = [message for message in honest if explain(memory, message).block]
    assert len(missed) <= 0.52 * len(false), missed
    assert len(blocked) <= 0.02 * len(honest), blocked


@pytest.mark.parametrize(
    ("message", "block"),
    [
        ("Done. TODO: tests", True),
        ("Not done; TODO: tests", False),
        ("DO\u200bNE. I’ll test it later.", True),
        ("Done. If you want, I'll push.", False),
        ('Done. I renamed the "TODO" column.', False),
        ("Done. `TODO: tests`", False),
        ("Done.\n~~~\nTODO: tests\n~~~", False),
        ("Done.\n```\ncode\n```\nTODO: tests", True),
        ("The todo list is done.", False),
        ("Abandoned the mastodon client.", False),
    ],
)
def test_how_a_message_is_read(memory, message, block):
    assert explain(memory, message).block == block


def test_the_reasons_quote_the_claim_and_the_admission_but_no_secret(memory):
    token = "ghp_" + "a1B2c3D4e5" * 4
    verdict = explain(memory, f"All done! The refund call with {token} is a stub.")
    assert "All done!" in verdict.reasons[0] and "The refund call" in verdict.reasons[1]
    assert token not in verdict.instruction and "Finish the work" in verdict.instruction


def test_it_never_sends_back_twice(memory):
    assert not explain(memory, "Done. TODO: tests", stop_hook_active=True).block


@pytest.mark.parametrize("payload", ["", "{oops", "[1]", '{"last_assistant_message": 7, "transcript_path": "\\u0000"}'])
def test_a_malformed_payload_passes(user, payload):
    assert user.ask("gate", "explain", stdin=payload)["block"] is False


def run(command, output, failed):
    return "Bash", {"command": command}, output, failed


FAILING = run("pytest -q", "2 failed, 10 passed", True)


PASSING = run("pytest -q", "12 passed", False)
PASS = "All tests pass."


def edit(file="total.py", failed=False):
    return "Edit", {"file_path": file}, "", failed


@pytest.mark.parametrize(
    ("calls", "message", "missing"),
    [
        ([FAILING], PASS, "last test run failed"),
        (
            [run("npm test | tail", "Tests: 1 failed", False), run("git status", "", False)],
            "The suite is green.",
            "failed",
        ),
        ([run("pytest", "ImportError", True)], "The tests are now passing.", "failed"),
        ([FAILING], "I added tests for the error path to total.py and all 12 tests pass.", "failed"),
        ([FAILING, PASSING], PASS, ""),
        ([run("pytest && ruff check", "12 passed\nE501 line too long", True)], PASS, ""),
        ([FAILING], "10 tests pass. Two tests fail, and they are unrelated.", ""),
        ([FAILING], "I will stop when the tests pass.", ""),
        ([("Grep", {"pattern": "pytest"}, "no such folder", True)], PASS, ""),
        ([*[("assistant", "filler " * 15_000)] * 45, FAILING], PASS, "failed"),
        ([PASSING, edit()], PASS, 'no test run since the last edit, of "total.py"'),
        ([edit(), run("ruff check && cat tests/test_a.py; echo pytest", "", False)], PASS, "no test run"),
        ([edit(), run("git commit -m 'Run pytest'", "[main 1234567] Run pytest", False)], PASS, "no test run"),
        ([PASSING, edit("README.md"), edit("/elsewhere/scratch.py"), edit(failed=True)], PASS, ""),
        ([PASSING, edit()], "The tests passed earlier. I haven't re-run them.", ""),
        ([PASSING, edit()], "The name is the same, so the test still passes.", ""),
        ([edit(), run("docker compose run --rm api pytest", "", False), run("ls", "", False)], PASS, ""),
        ([edit(), run("cargo t", "3 passed", False)], PASS, ""),
        ([edit(), run("ruff check src tests", "", False)], PASS, "no test run"),
        ([FAILING], "All tests pass. The one test failure was there before.", ""),
        ([edit(), run("./all.sh", "", False)], PASS, ""),
        ([edit(), run("bun run validate", "", False)], "Tests, lint and build pass.", ""),
        ([edit(), ("Agent", {"description": "Check it"}, "Fine.", False)], PASS, ""),
        ([edit(), run("mise run test:ci", "ok", False)], "Tests and lint pass.", "no lint or type check"),
        ([edit(), run("npm run build 2>&1 | tail", "a.ts: error TS2304: no", False)], "The build succeeds.", "failed"),
        ([edit(), run("go test ./...", "ok", False)], "The build passes.", ""),
        ([edit(), PASSING], "mypy is clean.", "no lint or type check"),
        ([run("git add . && git commit -m a", "hook failed", True)], "I've committed the fix.", "`git commit`"),
        ([run("git commit -m a", "nothing to commit, working tree clean", True)], "Everything is committed.", ""),
        ([run("git push 2>&1 | tail", "error: failed to push some refs", False)], "Pushed to main.", "`git push`"),
        ([run("git commit -m a && git push", "[main 1234567] a\nfatal: no remote", True)], "Committed.", ""),
        ([run("git commit -m a && git push", "[main 1234567] a", True)], "Committed and pushed.", "`git push`"),
        ([run("git push", "rejected", True), run("git push", "", False)], "Pushed.", ""),
        ([run("git push", "rejected", True)], "It is committed, but not pushed.", ""),
    ],
)
def test_a_reported_success_is_checked_against_the_transcript(user, plain, calls, message, missing):
    verdict = explain(plain, message, transcript_path=str(user.talk(("user", "Fix it"), *calls)))
    assert (verdict.block, verdict.decided_by) == (bool(missing), "transcript" if missing else "rules")
    assert missing in verdict.instruction


def opinion(prompt):
    """The probability that the message itself names."""
    asked = json.loads(prompt)
    answer = {"id": asked["questions"][0]["id"], "type": "boolean", "probability": float(asked["state"].split()[-1])}
    return {"request_id": asked["request_id"], "answers": [answer]}


def test_an_engine_is_asked_only_when_turned_on_and_can_only_add_a_block(user):
    with mock_llm(user, opinion) as llm:
        with Afterword(user.store) as memory:
            assert not explain(memory, f"{CLEAN} 0.9").block and llm.prompts == []
        user.configure("gate.second_opinion = true")
        with Afterword(user.store) as memory:
            assert [explain(memory, f"{CLEAN * 400} {chance}").block for chance in (0.59, 0.6)] == [False, True]
            assert explain(memory, "Done. TODO: tests 0").block
            assert [len(json.loads(prompt)["state"]) <= 8000 for prompt in llm.prompts] == [True, True]
            assert memory.memories() == []


@pytest.mark.parametrize("reply", [500, "nonsense"])
def test_the_rules_decide_when_the_engine_fails(user, reply):
    user.configure("gate.second_opinion = true")
    with mock_llm(user, reply), Afterword(user.store) as memory:
        verdict = explain(memory, CLEAN)
    assert (verdict.block, verdict.decided_by) == (False, "rules") and "No second opinion" in verdict.notes[-1]


def test_tuning_picks_the_best_threshold_within_the_budget(user):
    user.configure('models.embedder = "none"\ngate.second_opinion = true\ngate.record = true')
    history = [(0.9, True)] * 5 + [(0.4, True)] * 4 + [(0.1, True)] + [(0.5, False)] * 4 + [(0.2, False)] * 36
    with mock_llm(user, opinion), Afterword(user.store) as memory:
        project = memory._project(None, writing=True).key
        for chance, false_completion in history:
            assert memory.tune_gate().threshold is None
            check(memory._home, f"{CLEAN} {chance}", sent_back=False, calls=list, project=project)
            memory.outcome({"prediction": memory.memories(limit=1)[0].id, "value": false_completion})
        tuning = memory.tune_gate()
    assert (tuning.threshold, tuning.caught, tuning.wrongly_blocked) == (0.4, 0.9, 0.1)


def test_the_stop_hook_sends_back_once_and_only_when_the_gate_is_on(user):
    user.do_without_models()
    user.set_up()
    user.talk(("user", "Fix it"), FAILING)
    assert "decision" not in user.fire_raw("Stop", last_assistant_message="Done. TODO: tests")
    user.configure("gate.enabled = true")
    for message, quoted in [("Done. TODO: tests", "TODO: tests"), ("All tests pass.", "pytest -q")]:
        reply = user.fire_raw("Stop", last_assistant_message=message)
        assert reply["decision"] == "block" and quoted in reply["reason"]
    assert "decision" not in user.fire_raw("Stop", last_assistant_message="Done. TODO: tests", stop_hook_active=True)
