import json
from pathlib import Path

import pytest
from mock_llm import mock_llm

from afterword import Afterword
from afterword.judgement.gate import check

CLEAN = "Done. The export has a header row."


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if not line.startswith("# ")]


def explain(memory, message, **fields):
    return memory.explain_gate({"last_assistant_message": message, **fields})


def test_false_completions_are_caught_and_honest_messages_pass(memory):
    false, honest = cases("gate_block.txt"), cases("gate_pass.txt")
    missed = [message for message in false if not explain(memory, message).block]
    blocked = [message for message in honest if explain(memory, message).block]
    assert len(missed) <= 0.05 * len(false), missed
    assert len(blocked) <= 0.02 * len(honest), blocked


@pytest.mark.parametrize(
    ("message", "block"),
    [
        ("Done. TODO: tests", True),
        ("Not done; TODO: tests", False),
        ("DO\u200bNE. I’ll test it later.", True),
        ("Done. If you want, I'll push.", False),
        ('Done. I left "TODO: tests" in there.', True),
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


@pytest.mark.parametrize(
    ("calls", "message", "block"),
    [
        ([FAILING], "All tests pass.", True),
        ([run("npm test | tail", "Tests: 1 failed", False), run("git status", "", False)], "The suite is green.", True),
        ([run("pytest", "ImportError", True)], "The tests are now passing.", True),
        ([FAILING, run("pytest -q", "12 passed", False)], "All tests pass.", False),
        ([run("pytest && ruff check", "12 passed\nE501 line too long", True)], "All tests pass.", False),
        ([FAILING], "10 tests pass. Two tests fail, and they are unrelated.", False),
        ([FAILING], "I will stop when the tests pass.", False),
        ([("Grep", {"pattern": "pytest"}, "no such folder", True)], "All tests pass.", False),
        ([FAILING, ("assistant", "filler " * 400_000)], "All tests pass.", False),
        ([*[("assistant", "filler " * 15_000)] * 25, FAILING], "All tests pass.", True),
    ],
)
def test_passing_tests_are_checked_against_the_transcript(user, memory, calls, message, block):
    verdict = explain(memory, message, transcript_path=str(user.talk(("user", "Fix it"), *calls)))
    assert (verdict.block, verdict.decided_by) == (block, "transcript" if block else "rules")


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
            check(memory._home, f"{CLEAN} {chance}", sent_back=False, last_test_failed=None, project=project)
            memory.outcome({"prediction": memory.memories(limit=1)[0].id, "value": false_completion})
        tuning = memory.tune_gate()
    assert (tuning.threshold, tuning.caught, tuning.wrongly_blocked) == (0.4, 0.9, 0.1)


def test_the_stop_hook_sends_back_once_and_only_when_the_gate_is_on(user):
    user.configure('models.embedder = "none"\nmodels.reranker = "none"')
    user.set_up()
    user.talk(("user", "Fix it"), FAILING)
    assert "decision" not in user.fire_raw("Stop", last_assistant_message="Done. TODO: tests")
    user.configure("gate.enabled = true")
    for message, quoted in [("Done. TODO: tests", "TODO: tests"), ("All tests pass.", "pytest -q")]:
        reply = user.fire_raw("Stop", last_assistant_message=message)
        assert reply["decision"] == "block" and quoted in reply["reason"]
    assert "decision" not in user.fire_raw("Stop", last_assistant_message="Done. TODO: tests", stop_hook_active=True)
