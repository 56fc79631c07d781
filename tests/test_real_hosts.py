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
