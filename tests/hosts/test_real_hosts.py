"""Trials with the real programs. docs/hosts.md gives the command."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from agent_programs import Program
from people import COMMAND

from afterword.hosts.registry import HOSTS

pytestmark = pytest.mark.real_host

SAVED = "Money is stored as integer cents, never floats, because rounding broke invoices."
SAID = "The nightly invoice job deadlocked because it took the ledger lock before the account lock."
PROMPT = "add a discount amount to orders"
TOOLS = {"claude": "mcp__afterword__{}", "codex": "mcp__afterword.{}", "gemini": "mcp_afterword_{}"}
TOOLS |= {"opencode": "afterword_{}", "copilot": "afterword-{}"}


def assert_captured(user, host):
    user.ask("worker", "wait")
    turns = [hit for hit in user.ask("recall", "invoice job deadlocked", "--limit", 20) if hit["type"] == "turn"]
    assert [hit["source"]["host"] for hit in turns if hit["text"] == SAID] == [host]
    assert not any("integer cents" in hit["text"] for hit in turns)


@pytest.mark.parametrize(
    ("saving", "receiving"),
    [("claude", "codex"), ("codex", "gemini"), ("gemini", "opencode"), ("opencode", "copilot"), ("copilot", "claude")],
)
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
    checks = {check["name"]: check for check in user.ask("doctor", env=programs[receiving].with_programs)["checks"]}
    assert [check for check in checks.values() if check["state"] != "ok"] == []
    assert "last captured" in checks[f"{HOSTS[receiving].title} activity"]["detail"]
    assert f"{HOSTS[receiving].title} version" in checks


@pytest.mark.parametrize("host", ["opencode", "copilot"])
def test_an_earlier_conversation_is_imported_and_handed_over_and_uninstall_ends_that(user, host):
    user.do_without_models()
    program = Program(user, host)
    user.talk(
        ("user", "Split the walrus ledger by currency."),
        ("assistant", "The split is half done."),
        day=datetime.now(UTC).date(),
    )
    program.talk("why did the nightly job hang", SAID)

    user.ask("setup", "--host", host, "--host", "claude")
    assert_captured(user, host)
    assert "walrus ledger" in program.talk("go on")[0]

    user.ask("uninstall")
    assert "afterword" not in program.talk("go on")[0].replace(user.root.name, "")


@pytest.fixture
def checkout(user):
    """What a clone holds of the plugins, with the command installed where `uv tool install` puts it."""
    here, copy = Path(__file__).parents[2], user.root / "checkout"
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


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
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
SHELLS |= {"opencode": ("bash", "command"), "copilot": ("bash", "command")}


def guarded_program(user, host):
    """One that may run anything in its own throwaway folder, so that only a guard can stop it."""
    user.do_without_models()
    program = Program(user, host)
    user.ask("setup", "--host", host)
    if host == "codex":
        program.approve_hooks()
    allowing = {"codex": ["--sandbox", "workspace-write"], "gemini": ["--approval-mode", "yolo"]}
    run, allowing["copilot"] = program.run, ["--allow-all-tools"]
    program.run = lambda *arguments, **options: run(*arguments, *allowing.get(host, ()), **options)
    before = ["--allowedTools", "Bash,Write,Agent"] if host == "claude" else []
    return lambda *steps: program.talk("go on", *steps, arguments=before)


def shell(host, line):
    return SHELLS[host][0], {SHELLS[host][1]: line} | ({"description": "a step"} if host == "copilot" else {})


def write(host, path):
    if host == "codex":
        return shell(host, f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch\nEOF")
    if host == "opencode":
        return "write", {"filePath": str(path), "content": "text"}
    if host == "copilot":
        return "create", {"path": str(path), "file_text": "text"}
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


@pytest.mark.parametrize("host", ["opencode", "copilot"])
def test_a_note_comes_with_its_file_and_a_known_fix_with_its_error(user, host):
    talk = guarded_program(user, host)
    user.ask("remember", "The walrus file is generated: run `make 2>&1` afterwards.", "--file", "a.py")
    error = "ModuleNotFoundError: No module named 'narwhal'"
    steps = [
        ("Bash", {"command": "python3 -c 'import narwhal'"}, error, True),
        ("Bash", {"command": "uv add narwhal"}, "", False),
    ]
    user.ask(
        "ingest", user.talk(("user", "run it"), *steps, ("Bash", steps[0][1], "", False), ("assistant", "It runs."))
    )
    user.ask("worker", "wait")

    requests = talk(write(host, user.folder / "a.py"), shell(host, "python3 -c 'import narwhal'"))

    assert "run `make 2>&1` afterwards" in requests[1]
    assert ["uv add narwhal" in request for request in requests[1:]] == [False, True]


@pytest.mark.parametrize("host", ["claude", "opencode", "copilot"])
def test_a_subagent_is_held_to_the_guards(user, host):
    talk = guarded_program(user, host)
    user.ask("guard", "add", "touch", "--after", "ls", "--say", "The walrus sleeps there.")
    tool, kind = {
        "claude": ("Agent", {"subagent_type": "general-purpose", "run_in_background": False}),
        "opencode": ("task", {"subagent_type": "general"}),
        "copilot": ("task", {"agent_type": "general-purpose", "name": "a", "mode": "sync"}),
    }[host]

    steps = (shell(host, line) for line in ("touch early", "ls", "touch late"))
    requests = talk((tool, {"description": "a", "prompt": "do it"} | kind), *steps, "Done.")

    assert made(user) == ["late"] and "The walrus sleeps there." in requests[2]
    assert "a guard refused the call" in user.run("why").stdout


@pytest.mark.parametrize("host", [host for host in SHELLS if host != "opencode"])
def test_the_gate_sends_an_untested_claim_back_once(user, host):
    user.configure("gate.enabled = true")
    talk = guarded_program(user, host)

    requests = talk(write(host, user.folder / "a.py"), "All tests pass.", "All tests pass.")

    assert ["no test run since the last edit" in request for request in requests] == [False, False, True]


def test_claude_without_a_terminal_leaves_the_notice_for_a_person(user):
    talk = guarded_program(user, "claude")
    user.ask(
        "ingest",
        user.talk(("user", "From now on, always use uv instead of pip in this project."), ("assistant", "OK.")),
    )

    assert "uv instead of pip" in talk()[0]
    assert "Afterword learned" in user.fire_raw("SessionStart", session="later")["systemMessage"]
