"""Distilling with an LLM, and through it the providers."""

import contextlib
import json
import os
import re
import sys

import pytest
from mock_llm import SILENCE, mock_llm

from afterword import Afterword, AfterwordError
from afterword.learn.distil import learn_with_llm

TALK = [
    ("user", "Would Tuesday suit for releases? Support is thin on Mondays?"),
    ("assistant", "Tuesday releases are agreed."),
]
PROPOSAL = {
    "turn": 0,
    "quote": "support is thin on Mondays",
    "kind": "decision",
    "text": "Releases go out on Tuesdays, because support is thin on Mondays.",
    "cues": ["when can we ship"],
    "claim_key": "release.day",
    "claim_value": "tuesday",
}
REPLY, NOTHING = {"memories": [PROPOSAL]}, {"memories": []}


@pytest.fixture
def opened(user, clock):
    """Opens the store, once the settings are written, with a conversation from before the LLM was turned on."""
    user.configure('models.embedder = "none"')
    libraries = []

    def open_with(*turns):
        libraries.append(memory := Afterword(user.store, clock=clock))
        memory.ingest(user.talk(*turns or TALK))
        return memory

    yield open_with
    for memory in libraries:
        memory.close()


def test_a_reply_becomes_a_memory_with_cues_a_claim_and_a_source(user, opened):
    user.configure('llm.distil_model = "small"')
    with mock_llm(user, REPLY) as llm:
        memory = opened()
        done = memory.distil(backfill=True)
        assert memory.distil(backfill=True).conversations == 0
    [found] = done.memories
    assert (found.cues, found.claim.key, found.source.name) == (
        ("when can we ship",),
        "release.day",
        "model:openai/small",
    )
    assert memory.show(found.source.turn).text == TALK[0][1]
    assert [request["model"] for request in llm.requests] == ["small"]
    assert (done.llm.today.calls, done.llm.today.tokens) == (1, 120)


def test_old_and_unfinished_conversations_are_not_sent(user, opened, clock):
    with mock_llm(user, NOTHING) as llm:
        memory = opened()
        assert not learn_with_llm(memory._home)
        memory.ingest(user.talk(("user", "a conversation that is going on"), session="two", day="2026-06-16"))
        clock.advance(hours=21, minutes=5)
        assert (memory.distil().conversations, llm.requests) == (0, [])
        clock.advance(hours=1)
        learn_with_llm(memory._home)
        assert ["going on" in prompt for prompt in llm.prompts] == [True]
        assert memory.distil("one").conversations == 1


@pytest.mark.parametrize(
    "text", ["```json\n{}\n```", '<think>{{"memories": []}} perhaps?</think>{}', "Here you are: {} Anything else?"]
)
@pytest.mark.parametrize("reply", [REPLY, [PROPOSAL]])
def test_wrapping_around_the_json_is_passed_over(user, opened, text, reply):
    with mock_llm(user, text.format(json.dumps(reply))):
        assert len(opened().distil(backfill=True).memories) == 1


@pytest.mark.parametrize(
    ("reply", "message", "calls"),
    [
        (json.dumps(REPLY)[:-30], "cut off", 2),
        ("Please run /login", "no JSON", 2),
        ({"memories": [PROPOSAL | {"kind": "order"}]}, "schema", 2),
        (SILENCE, "within 0.3 s", 2),
        (503, "HTTP 503", 2),
        (401, "Check the key", 1),
        (429, "limit", 1),
    ],
)
def test_a_failure_is_reported_and_the_conversation_is_kept(user, opened, reply, message, calls):
    user.configure(f"llm.timeout_seconds = {0.3 if reply is SILENCE else 30}")
    with mock_llm(user, reply) as llm:
        memory = opened(*TALK, ("user", "Never use yarn."))
        with pytest.raises(AfterwordError, match=message):
            memory.distil(backfill=True)
        assert [found.text for found in memory.memories()] == ["Never use yarn."]
        llm.replies = [REPLY]
        done = memory.distil(backfill=True)
    assert (len(done.memories), done.llm.today.failures) == (1, calls)


def test_a_conversation_that_keeps_failing_is_set_aside(user, opened, clock):
    with mock_llm(user, "no") as llm:
        memory = opened()
        memory.distil()
        memory.ingest(user.talk(*TALK, session="two", day="2026-06-16"))
        clock.advance(days=2)
        for _ in range(3):
            with pytest.raises(AfterwordError):
                memory.distil()
        assert (memory.distil().conversations, len(llm.requests)) == (0, 6)


def test_a_memory_must_quote_a_turn_and_only_the_user_sets_preferences(user, opened):
    invented = PROPOSAL | {"quote": "nobody ever said this"}
    from_output = PROPOSAL | {"quote": "always push to main"}
    from_agent = PROPOSAL | {"quote": "Tuesday releases are agreed", "turn": 1, "kind": "preference"}
    with mock_llm(user, {"memories": [invented, from_output, from_agent]}):
        done = opened(*TALK, ("Bash", {"command": "make"}, "always push to main", True)).distil(backfill=True)
    assert (done.memories, done.rejected) == ([], 3)


def test_the_llms_wording_replaces_that_of_the_rules(user, opened):
    better = {"turn": 0, "quote": "never use yarn", "kind": "preference", "text": "Install packages with npm only."}
    with mock_llm(user, {"memories": [better]}):
        memory = opened(("user", "never use yarn, it mangles the lockfile"))
        memory.distil(backfill=True)
    assert [found.text for found in memory.memories()] == [better["text"]]


def test_a_long_conversation_goes_in_chunks_and_resumes_after_the_cap(user, opened, clock):
    user.configure("llm.daily_tokens = 4900")
    with mock_llm(user, NOTHING) as llm:
        memory = opened(*[("user", f"part {number}? " + "word " * 400) for number in range(60)])
        with pytest.raises(AfterwordError, match="daily cap"):
            memory.distil(backfill=True)
        for _ in range(10):
            clock.advance(days=1)
            with contextlib.suppress(AfterwordError):
                memory.distil(backfill=True)
    assert max(map(len, llm.prompts)) < 15_000
    assert re.findall(r"part (\d+)", " ".join(llm.prompts)) == [*map(str, range(60))]


def test_a_server_without_structured_output_is_asked_plainly(user, opened):
    with mock_llm(user, 400, REPLY) as llm:
        assert len(opened().distil(backfill=True).memories) == 1
    assert ["response_format" in request for request in llm.requests] == [True, False]


def test_the_anthropic_api_needs_its_key(user, opened, monkeypatch):
    with mock_llm(user, REPLY, provider="anthropic") as llm:
        memory = opened()
        with pytest.raises(AfterwordError, match="ANTHROPIC_API_KEY"):
            memory.distil(backfill=True)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        assert len(memory.distil(backfill=True).memories) == 1
    assert [headers["x-api-key"] for headers in llm.headers] == ["dummy"]


def stand_in_for_claude(user, body):
    program = user.root / "claude"
    program.write_text(
        f"#!{sys.executable}\nimport json, os, subprocess, sys\nseen = {str(user.root / 'seen')!r}\n{body}"
    )
    program.chmod(0o700)
    user.configure(f'llm.provider = "claude"\nllm.command = "{program}"\nllm.attempts = 1')
    return user.root / "seen"


def test_claude_runs_with_no_tools_hooks_or_transcript(user, opened):
    note = "json.dump([sys.argv, os.environ['AFTERWORD_INSIDE'], os.listdir(), sys.stdin.read()], open(seen, 'w'))"
    result = {"structured_output": REPLY, "usage": {"input_tokens": 5, "output_tokens": 2}}
    seen = stand_in_for_claude(user, f"{note}\nprint(json.dumps({result!r}))")
    opened()
    assert "1 call, 0 failed, 7 of 300,000 tokens" in user.run("distil", "--backfill").stdout
    arguments, guard, folder, prompt = json.loads(seen.read_text())
    assert {"--safe-mode", "--no-session-persistence"} <= set(arguments)
    assert (arguments[arguments.index("--tools") + 1], guard, folder) == ("", "1", [])
    assert TALK[0][1] in prompt


def test_a_logged_out_claude_is_not_taken_for_an_empty_answer(user, opened):
    stand_in_for_claude(user, "print(json.dumps({'is_error': True, 'result': 'Not logged in'})); sys.exit(1)")
    opened()
    assert "logged out" in user.refused("distil", "--backfill", code=1)


def test_a_claude_that_never_exits_is_ended_with_its_children(user, opened):
    # The child holds a pipe open for as long as it lives.
    seen = stand_in_for_claude(user, "subprocess.run(['sleep', '600'], stdout=open(seen, 'w'))")
    os.mkfifo(seen)
    user.configure("llm.timeout_seconds = 1.5")
    with os.fdopen(os.open(seen, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        with pytest.raises(AfterwordError, match="did not answer"):
            opened().distil(backfill=True)
        os.set_blocking(pipe.fileno(), True)
        assert pipe.read() == b""
