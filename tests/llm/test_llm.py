"""Distilling with an LLM, and through it the providers."""

import contextlib
import json
import os
import re
import subprocess
import sys

import pytest
from mock_llm import SILENCE, Refusal, mock_llm
from people import COMMAND

from afterword import Afterword, AfterwordError
from afterword.learn.distil import learn_with_llm

TALK = [
    ("user", "Would Tuesday suit for releases? Support is thin on Mondays?"),
    ("assistant", "Tuesday releases are agreed."),
]
PROPOSAL = {
    "line": 0,
    "quote": "support is thin on Mondays",
    "kind": "decision",
    "text": "Releases go out on Tuesdays, because support is thin on Mondays.",
    "cues": ["when can we ship"],
}
REPLY, NOTHING = {"lessons": [PROPOSAL]}, {"lessons": []}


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


def test_a_reply_becomes_a_memory_with_cues_and_a_source(user, opened):
    user.configure('llm.distil_model = "small"')
    with mock_llm(user, REPLY) as llm:
        memory = opened()
        done = memory.distil(backfill=True)
        assert memory.distil(backfill=True).conversations == 0
    [found] = done.memories
    assert (found.cues, found.source.name) == (("when can we ship",), "model:openai/small")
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
    "text", ["```json\n{}\n```", '<think>{{"lessons": []}} perhaps?</think>{}', "Here you are: {} Anything else?"]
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
        ({"lessons": [PROPOSAL | {"kind": "order"}]}, "schema", 2),
        (SILENCE, "within 0.3 s", 1),
        (503, "HTTP 503", 2),
        (401, "Check the key", 1),
        (429, "limit", 1),
        (Refusal(429, "slow down", "0.01"), "limit", 2),
        (Refusal(429, "slow down", "600"), "limit", 1),
        (Refusal(400, "Your credit balance is too low"), "credit", 1),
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
    from_agent = PROPOSAL | {"quote": "Tuesday releases are agreed", "line": 1, "kind": "preference"}
    with mock_llm(user, {"lessons": [invented, from_output, from_agent]}):
        done = opened(*TALK, ("Bash", {"command": "make"}, "always push to main", True)).distil(backfill=True)
    assert (done.memories, done.rejected) == ([], 3)


def test_the_llms_wording_replaces_that_of_the_rules(user, opened):
    better = {"line": 0, "quote": "never use yarn", "kind": "preference", "text": "Install packages with npm only."}
    with mock_llm(user, {"lessons": [better]}):
        memory = opened(("user", "never use yarn, it mangles the lockfile"))
        memory.distil(backfill=True)
    assert [found.text for found in memory.memories()] == [better["text"]]


def test_a_long_conversation_goes_in_chunks_and_resumes_after_the_cap(user, opened, clock):
    user.configure("llm.daily_tokens = 4900")
    with mock_llm(user, NOTHING) as llm:
        memory = opened(*[("user", f"part {number}? " + "word " * 300) for number in range(60)])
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
    [request] = llm.requests
    assert "tool_choice" not in request
    assert (
        request["output_config"]["format"]["schema"]["properties"]["lessons"]["items"]["additionalProperties"] is False
    )


def test_an_option_that_a_server_refuses_is_not_offered_again(user, opened):
    with mock_llm(user, Refusal(400, "Unsupported parameter: 'max_tokens'"), NOTHING) as llm:
        memory = opened()
        memory.ingest(user.talk(("user", "and now for something quite different"), session="two"))
        memory.distil(backfill=True)
    assert [("max_tokens" in sent, "response_format" in sent) for sent in llm.requests] == [
        (True, True),
        *[(False, True)] * 2,
    ]


def test_ollama_is_given_a_model_that_it_has_and_room_for_the_prompt(user, opened):
    with mock_llm(user, REPLY) as llm:
        llm.ollama_models = ["nomic-embed-text:latest", "qwen3:8b"]
        user.ask("config", "set", "llm.model", "")
        assert len(opened().distil(backfill=True).memories) == 1
    assert (llm.requests[0]["model"], llm.requests[0]["options"]["num_ctx"]) == ("qwen3:8b", 8192)


def stand_in_for_claude(user, body, provider="claude"):
    program = user.root / "claude"
    program.write_text(
        f"#!{sys.executable}\nimport json, os, subprocess, sys\nseen = {str(user.root / 'seen')!r}\n{body}"
    )
    program.chmod(0o700)
    user.configure(f'llm.provider = "{provider}"\nllm.command = "{program}"\nllm.attempts = 1')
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


def test_claudes_verbose_output_is_read_and_paid_for(user, opened):
    result = {"type": "result", "structured_output": REPLY, "usage": {"input_tokens": 5, "output_tokens": 2}}
    stand_in_for_claude(user, f"print(json.dumps([{{'type': 'system', 'apiKeySource': 'none'}}, {result!r}]))")
    done = opened().distil(backfill=True)
    assert (len(done.memories), done.llm.today.tokens) == (1, 7)


def test_a_conversation_goes_only_to_its_own_program_newest_first_and_30_days_back(user, opened):
    result = {"structured_output": NOTHING}
    seen = stand_in_for_claude(user, f"open(seen, 'a').write(sys.stdin.read()); print(json.dumps({result!r}))", "agent")
    user.configure("learning.backlog_days = 30")
    memory = opened()
    for name, day in (("ancient", "2026-05-01"), ("recent", "2026-06-10")):
        memory.ingest(user.talk(("user", f"this is the {name} conversation"), session=name, day=day))
    row = {"conversation": "c", "id": "1", "role": "user", "text": "from another chat entirely", "time": "2026-06-11"}
    (chat := user.root / "chat.jsonl").write_text(json.dumps(row) + "\n")
    memory.ingest(chat, project=user.folder)
    assert memory.status().backlog == 2
    while learn_with_llm(memory._home):
        pass
    assert re.findall("ancient|recent|Tuesday suit|another chat", seen.read_text()) == ["recent", "Tuesday suit"]
    assert memory.status().backlog == 0
    memory.ask_wiki("when do releases go out?")
    assert memory.status().llm.today.calls == 2


@pytest.mark.parametrize("reply", [401, "not JSON"])
def test_the_worker_backs_off_from_a_failure_and_doctor_shows_it(user, opened, clock, reply):
    user.configure("learning.backlog_days = 30\nllm.attempts = 1")
    with mock_llm(user, reply) as llm:
        memory = opened()
        for _ in range(14):
            assert not learn_with_llm(memory._home)
            clock.advance(minutes=1)
        assert len(llm.requests) == 2
        [check] = [check for check in memory.doctor() if check.name == "Learning"]
        assert (check.state, "1 conversation waiting" in check.detail) == ("warning", True)
        llm.replies = [REPLY]
        clock.advance(minutes=2)
        learn_with_llm(memory._home)
    assert (len(memory.memories()), memory.status().paused) == (1, [])


def test_the_cap_stops_the_worker_and_doctor_says_so(user, opened):
    user.configure("learning.backlog_days = 30\nllm.daily_tokens = 100")
    with mock_llm(user, REPLY) as llm:
        memory = opened()
        assert not learn_with_llm(memory._home)
    assert llm.requests == []
    assert ["cap" in check.detail for check in memory.doctor() if check.name == "Learning"] == [True]


def test_a_hung_program_does_not_outlive_the_process_that_started_it(user, opened):
    seen = stand_in_for_claude(
        user, "sys.stdin.read(); subprocess.run(['sh', '-c', 'echo; sleep 600'], stdout=open(seen, 'w'))"
    )
    os.mkfifo(seen)
    opened()
    with subprocess.Popen([COMMAND, "distil", "--backfill"], env=user.env) as distilling, seen.open("rb") as pipe:
        pipe.readline()
        distilling.kill()
        assert pipe.read() == b""
