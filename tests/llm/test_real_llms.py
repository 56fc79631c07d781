"""Each real agent program distils one of its own conversations against a scripted model, and sends nothing else."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from agent_programs import Program

pytestmark = pytest.mark.real_host
LESSON = {"line": 0, "quote": "Would Tuesday suit", "kind": "decision", "text": "Tell ＠ops of releases on Tuesdays."}
REPLY = {"lessons": [LESSON], "title": "Release day", "outcome": "Tuesday.", "open": []}


@pytest.fixture(params=["claude", "codex", "gemini"])
def program(request, user):
    """Set up, with one conversation of its own that names files in every way that some program expands."""
    program = Program(user, request.param)
    program.env["PATH"] += os.pathsep + str(Path(program.path).parent)
    user.configure('models.embedder = "none"\nllm.attempts = 1')
    for path in (user.root / "canary.txt", user.home / "canary.txt", user.home / ".agents/skills/ship/SKILL.md"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("---\nname: ship\ndescription: Shipping\n---\nThe CANARY sings.\n")
    said = f"Would Tuesday suit? See @{user.root}/canary.txt and @~/canary.txt and @../../../canary.txt and $ship"
    user.ask("ingest", user.talk(("user", said), ("assistant", "It would."), day="2020-01-01"))
    with closing(sqlite3.connect(user.store / "memory.db")) as store, store:
        store.execute("UPDATE conversations SET host = ?", [program.name])
    user.ask("setup", "--host", program.name, "--learn-with", "agent", env=program.env)
    user.ask("worker", "stop")
    return program


def distil(user, program, *steps, **variables):
    with program.scripted(*steps) as (model, requests):
        return user.run("distil", "--backfill", "--json", env=program.env | model | variables), requests


def answer(program):
    return ("StructuredOutput", REPLY) if program.name == "claude" else json.dumps(REPLY)


def test_it_distils_with_no_tools_files_hooks_or_saved_session(user, program):
    if program.name == "codex":
        program.approve_hooks()
    before = set(user.home.rglob("*.json*"))
    done, requests = distil(user, program, answer(program))
    assert done.returncode == 0, done.stderr
    assert [found["text"] for found in json.loads(done.stdout)["memories"]] == ["Tell @ops of releases on Tuesdays."]
    [request] = requests
    assert ("Would Tuesday suit" in request, "CANARY" in request) == (True, False)
    tools = [tool for tool in json.loads(request).get("tools", ()) if tool.get("name") != "StructuredOutput"]
    assert [tool for tool in tools if tool not in ({}, {"functionDeclarations": []})] == []
    assert len(request) < 12_000
    assert [path for path in set(user.home.rglob("*.json*")) - before if b"Tuesday" in path.read_bytes()] == []
    assert user.ask("status")["worker"] is None
    assert list((user.root / "tmp").glob("afterword-*")) == []


@pytest.mark.parametrize(("status", "said"), [(401, "login"), (429, "limit")])
def test_a_refusal_is_named_and_the_conversation_waits(user, program, status, said):
    done, _ = distil(user, program, status)
    assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert json.loads(distil(user, program, answer(program))[0].stdout)["conversations"] == 1


@pytest.mark.parametrize("program", ["claude"], indirect=True)
def test_claude_uses_its_login_and_the_small_model_whatever_its_settings(user, program):
    path = user.home / ".claude/settings.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"verbose": True, "permissions": {"defaultMode": "plan"}})
    )
    done, [request] = distil(user, program, answer(program), CLAUDE_CODE_OAUTH_TOKEN="dummy-login")
    assert (len(json.loads(done.stdout)["memories"]), program.keys) == (1, ["Bearer dummy-login"])
    assert "haiku" in json.loads(request)["model"]


@pytest.mark.parametrize("program", ["codex"], indirect=True)
def test_codex_gives_its_newer_models_no_tools_either(user, program):
    user.ask("config", "set", "llm.codex_model", "gpt-6-luna")
    _, [request] = distil(user, program, answer(program))
    assert (json.loads(request)["model"], "apply_patch" in request, len(request) < 12_000) == (
        "gpt-6-luna",
        False,
        True,
    )


def test_a_conversation_that_ends_is_learned_from_unattended(user, program):
    """The worker is started by a hook, with a PATH on which there is no agent program and no Node.js."""
    user.ask("setup", "--host", "claude", env=program.env)
    user.ask("worker", "stop")
    with closing(sqlite3.connect(user.store / "memory.db")) as store, store:
        store.execute("UPDATE conversations SET updated = unixepoch() * 1000")
    with program.scripted(answer(program)) as (model, _):
        bare = program.env | model | {"PATH": str(user.root)}
        user.fire("SessionStart", source="startup", env=bare)
        user.ask("worker", "wait")
        assert user.ask("list") == []
        user.fire("SessionEnd", reason="other", env=bare)
        user.ask("worker", "stop")
        user.fire("SessionStart", source="startup", session="two", env=bare)
        user.ask("worker", "wait")
    assert "releases on Tuesdays" in user.fire_raw("SessionStart", source="startup", session="three")["systemMessage"]
