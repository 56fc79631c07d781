"""Trials with the real programs. docs/hosts.md gives the command."""

import shutil
from pathlib import Path

import pytest
from agent_programs import Program
from people import COMMAND

pytestmark = pytest.mark.real_host

SAVED = "Money is stored as integer cents, never floats, because rounding broke invoices."
SAID = "The nightly invoice job deadlocked because it took the ledger lock before the account lock."
PROMPT = "add a discount amount to orders"
TOOLS = {"claude": "mcp__afterword__{}", "codex": "mcp__afterword.{}", "gemini": "mcp_afterword_{}"}


def assert_captured(user, host):
    user.ask("worker", "wait")
    turns = [hit for hit in user.ask("recall", "invoice job deadlocked", "--limit", 20) if hit["type"] == "turn"]
    assert [hit["source"]["host"] for hit in turns if hit["text"] == SAID] == [host]
    assert not any("integer cents" in hit["text"] for hit in turns)


@pytest.mark.parametrize(("saving", "receiving"), [("claude", "codex"), ("codex", "gemini"), ("gemini", "claude")])
def test_what_one_host_saved_another_is_told(user, saving, receiving):
    programs = {name: Program(user, name) for name in (saving, receiving)}
    user.ask("setup", "--host", saving, "--host", receiving)
    user.ask("worker", "wait")
    if "codex" in programs:
        programs["codex"].approve_hooks()

    save = (TOOLS[saving].format("remember"), {"text": SAVED, "cues": ["add a price or amount field"]})
    assert "Saved as" in programs[saving].talk("keep that in mind", save, "Saved.")[-1]
    user.ask("worker", "wait")
    first = programs[receiving].talk(PROMPT, SAID)[0]

    assert "integer cents" in first
    assert "afterword-saving" in first
    assert_captured(user, receiving)
    assert [check for check in user.ask("doctor")["checks"] if check["state"] != "ok"] == []


@pytest.fixture
def checkout(user):
    """What a clone holds of the plugins, with the command installed where `uv tool install` puts it."""
    here, copy = Path(__file__).parent.parent, user.root / "checkout"
    for part in (".claude-plugin", ".agents", "plugins"):
        shutil.copytree(here / part, copy / part)
    (user.home / ".local/bin").mkdir(parents=True)
    (user.home / ".local/bin/afterword").symlink_to(COMMAND)
    return copy


def install_plugin(program, checkout):
    if program.name == "claude":
        for part in (checkout, checkout / "plugins/claude"):
            assert program.run("plugin", "validate", part).strip().endswith("Validation passed")
        program.run("plugin", "marketplace", "add", checkout)
        program.run("plugin", "install", "afterword@afterword")
        # Otherwise the first turn may begin before the plugin's server has answered.
        program.env["MCP_CONNECTION_NONBLOCKING"] = "0"
    elif program.name == "codex":
        program.run("plugin", "marketplace", "add", checkout)
        program.run("plugin", "add", "afterword@afterword")
        # The other trial is the one that holds the server to Codex's usual second.
        config = program.user.home / ".codex/config.toml"
        config.write_text(f"mcp_optional_startup_grace_ms = 20000\n{config.read_text()}")
        program.approve_hooks()
    else:
        program.run("extensions", "validate", checkout / "plugins/gemini")
        program.run("extensions", "install", checkout / "plugins/gemini", "--consent", stdin="y\n")


@pytest.mark.parametrize("host", TOOLS)
def test_the_plugin_works_alone_and_stands_back_beside_setup(user, checkout, host):
    program = Program(user, host)
    program.env["PATH"] += f":{user.home / '.local/bin'}"
    install_plugin(program, checkout)
    user.ask("remember", SAVED, "--cue", "add a price or amount field")
    user.ask("worker", "wait")

    alone = program.talk(PROMPT, SAID)[0]
    assert "integer cents" in alone
    assert "afterword-saving" in alone
    assert "long-term memory: saved notes" in alone
    assert_captured(user, host)
    assert user.ask("doctor")["ok"]

    user.ask("setup", "--host", host)
    if host == "codex":
        program.approve_hooks()
    both = program.talk(PROMPT)[0]
    for text in ("integer cents", "long-term memory: saved notes", "afterword-saving"):
        assert both.count(text) == alone.count(text), text


SHELLS = {"claude": ("Bash", "command"), "codex": ("exec_command", "cmd"), "gemini": ("run_shell_command", "command")}


def guarded_program(user, host):
    """One that may run anything in its own throwaway folder, so that only a guard can stop it."""
    user.configure('models.embedder = "none"\nmodels.reranker = "none"')
    program = Program(user, host)
    user.ask("setup", "--host", host)
    if host == "codex":
        program.approve_hooks()
    # Only Claude Code is given arguments by `talk`.
    run, allowing = program.run, {"codex": ["--sandbox", "workspace-write"], "gemini": ["--approval-mode", "yolo"]}
    program.run = lambda *arguments, **options: run(*arguments, *allowing.get(host, ()), **options)
    return lambda *steps: program.talk("go on", *steps, arguments=["--allowedTools", "Bash,Write,Agent"])


def shell(host, line):
    return SHELLS[host][0], {SHELLS[host][1]: line}


def write(host, path):
    if host == "codex":
        return shell(host, f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch\nEOF")
    return "Write" if host == "claude" else "write_file", {"file_path": str(path), "content": "text"}


def made(user):
    return sorted(path.name for path in user.folder.iterdir() if path.name != ".git")


@pytest.mark.parametrize("host", SHELLS)
def test_a_guarded_call_is_not_run_and_the_model_is_told_why(user, host):
    talk = guarded_program(user, host)
    user.ask("guard", "add", "touch forbidden", "--path", "*.lock", "--say", "The walrus sleeps there.")
    user.ask("guard", "add", "touch asked", "--ask")

    steps = [shell(host, "touch allowed"), shell(host, "true && touch forbidden"), write(host, user.folder / "a.lock")]
    requests = talk(*steps, shell(host, "touch asked"))

    assert made(user) == ["allowed"]
    assert [request.count("The walrus sleeps there.") > 0 for request in requests[1:3]] == [False, True]


@pytest.mark.parametrize("host", SHELLS)
def test_a_guard_sees_what_was_run_and_edited_a_moment_ago(user, host):
    talk = guarded_program(user, host)
    user.ask("guard", "add", "touch", "--after", "ls a.py")
    user.ask("worker", "wait")
    check, edit = shell(host, "ls a.py"), write(host, user.folder / "a.py")

    steps = [check, shell(host, "touch failed"), edit, check, shell(host, "touch passed")]
    talk(*steps, write(host, user.folder / "b.py"), shell(host, "touch edited"))

    assert made(user) == ["a.py", "b.py", "passed"]


def test_a_subagent_is_held_to_the_guards(user):
    talk = guarded_program(user, "claude")
    user.ask("guard", "add", "touch", "--after", "ls", "--say", "The walrus sleeps there.")
    brief = {"description": "a", "prompt": "do it", "subagent_type": "general-purpose", "run_in_background": False}

    requests = talk(("Agent", brief), *(shell("claude", line) for line in ("touch early", "ls", "touch late")), "Done.")

    assert made(user) == ["late"] and "The walrus sleeps there." in requests[2]
    assert "a guard refused the call" in user.run("why").stdout


@pytest.mark.parametrize("host", SHELLS)
def test_the_gate_sends_an_untested_claim_back_once(user, host):
    user.configure("gate.enabled = true")
    talk = guarded_program(user, host)

    requests = talk(write(host, user.folder / "a.py"), "All tests pass.", "All tests pass.")

    assert ["no test run since the last edit" in request for request in requests] == [False, False, True]
