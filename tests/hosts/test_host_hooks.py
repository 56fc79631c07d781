"""What the hosts send to a hook, what they get back, and the plugins' way to the same hooks."""

import json
import runpy
import subprocess
from pathlib import Path

import pytest
from people import COMMAND

from afterword.hosts.moment import PROBE, Response
from afterword.hosts.registry import HOSTS
from afterword.session.hook import answer

ROOT = Path(__file__).parents[2]
PAYLOADS = json.loads((ROOT / "tests/samples/hook-payloads.json").read_text())
MONEY = ("/home/dev/shop/src/money.py",)
TYPED = "We decided to store money as integer cents, never floats. Update total()."


@pytest.fixture(autouse=True)
def _without_models(user):
    user.do_without_models()


def moment(host, name, **changes):
    return HOSTS[host].moment(name.partition(".")[0], PAYLOADS[host][name] | changes)


@pytest.mark.parametrize(
    ("host", "name", "expected"),
    [
        ("codex", "SessionStart.compact", {"kind": "start", "source": "compact"}),
        ("codex", "UserPromptSubmit", {"kind": "prompt", "prompt": "Remember: all timestamps are UTC."}),
        ("codex", "PreToolUse.apply_patch", {"kind": "before_tool", "files": MONEY, "command": ""}),
        ("codex", "PreToolUse.Bash", {"command": "python3 -m unittest -q", "error": None}),
        ("codex", "PostToolUse.Bash", {"kind": "after_tool", "error": None}),
        ("codex", "Stop", {"kind": "stop", "last_message": "Noted: UTC everywhere."}),
        ("gemini", "BeforeAgent", {"kind": "prompt", "prompt": TYPED}),
        ("gemini", "AfterTool.replace", {"kind": "after_tool", "files": MONEY, "error": None}),
        ("gemini", "AfterTool.run_shell_command", {"tool": "Bash", "error": None}),
        ("gemini", "AfterAgent", {"kind": "stop", "prompt": "", "sent_back": False}),
    ],
)
def test_a_payload_becomes_a_moment(host, name, expected):
    assert {field: getattr(moment(host, name), field) for field in expected} == expected


def test_a_failure_is_told_though_neither_host_flags_it():
    assert "No module named" in moment("codex", "PostToolUse.Bash.failed").error
    assert "untrusted_context" not in moment("gemini", "AfterTool.run_shell_command.failed").error
    quiet = {"tool_input": {"command": "make"}, "tool_response": "Stopped.", "tool_use_id": "call_f4b219527ea1"}
    assert moment("codex", "PostToolUse.Bash", **quiet).error is None
    recorded = str(ROOT / "tests/samples/codex.jsonl")
    assert moment("codex", "PostToolUse.Bash", **quiet, transcript_path=recorded).error == "Stopped."


def test_geminis_compression_check_before_each_request_is_no_compaction():
    assert moment("gemini", "PreCompress.auto") is None


@pytest.mark.parametrize("junk", [None, 3, [], {"a": []}, "\0"])
def test_a_field_of_the_wrong_type_never_raises(junk):
    for host, payloads in PAYLOADS.items():
        for name, payload in payloads.items():
            for field in payload:
                found = moment(host, name, **{field: junk})
                assert found is None or found.host == host


def test_context_is_never_given_at_a_stop_where_it_would_fail_or_force_a_turn():
    assert HOSTS["codex"].reply("Stop", Response(context="x")) == {}
    assert HOSTS["gemini"].reply("AfterAgent", Response(send_back="x")) == {"decision": "block", "reason": "x"}


@pytest.mark.parametrize(
    ("host", "file", "prompt", "stop"),
    [("codex", "hooks.json", "UserPromptSubmit", "Stop"), ("gemini", "settings.json", "BeforeAgent", "AfterAgent")],
)
def test_the_registered_hooks_recall_and_capture(user, memory, host, file, prompt, stop):
    def fire(event, **fields):
        [[hook]] = [g["hooks"] for g in json.loads((user.home / f".{host}" / file).read_text())["hooks"][event]]
        payload = json.dumps(PAYLOADS[host][event] | {"cwd": str(user.folder)} | fields).encode()
        return subprocess.run(hook["command"], shell=True, input=payload, capture_output=True, check=True).stdout

    memory.remember("Invoices round discount amounts down.", cues=["add a discount amount to invoices"])
    memory.setup([host])
    user.ask("worker", "wait")

    given = json.loads(fire(prompt, prompt="add a discount amount to invoices"))["hookSpecificOutput"]
    assert fire(stop, transcript_path=str(ROOT / f"tests/samples/{host}.jsonl")) == b""
    user.ask("worker", "wait")

    assert (given["hookEventName"], "amounts down" in given["additionalContext"]) == (prompt, True)
    assert memory.recall("pip", all_projects=True)[0].source.host == host


def test_gemini_is_told_how_to_read_the_signs_that_it_escapes():
    def given(item):
        block = f"<afterword>\nRecalled.\n- {item}\n</afterword>"
        return HOSTS["gemini"].reply("BeforeAgent", Response(block))["hookSpecificOutput"]["additionalContext"]

    assert "2>&1\nIn this block &lt; and &gt; stand for" in given("Run make 2>&1")
    assert "&gt;" not in given("Run make")


def test_guards_hold_in_the_new_hosts_and_in_powershell_but_not_for_a_foreign_payload(user, memory):
    def fire(host, **payload):
        given = json.dumps({"cwd": str(user.folder)} | payload).encode()
        return json.loads(answer(memory._home, host, "PreToolUse", [], given) or "{}")

    user.ask("guard", "add", "git push", "--path", "*.lock")
    push, patch = {"command": "git push"}, "*** Begin Patch\n*** Add File: a.lock\n+x\n*** End Patch"
    for tool, given in (("bash", push), ("powershell", json.dumps(push)), ("apply_patch", patch)):
        assert fire("copilot", sessionId="c", toolName=tool, toolArgs=given)["permissionDecision"] == "deny"
    for tool, given in (("bash", push), ("apply_patch", {"patchText": patch})):
        assert "forbids" in fire("opencode", session_id="o", tool_name=tool, tool_input=given)["refusal"]
    claude = {"session_id": "s", "tool_name": "PowerShell", "tool_input": push}
    assert "forbids" in str(fire("claude", **claude))
    assert fire("claude", **claude, cursor_version="3.1") == fire("copilot", **claude) == {}


def test_a_notice_is_not_used_up_where_no_person_would_see_it(user, memory):
    memory.setup(["claude"])
    user.ask("worker", "wait")
    memory.ingest(
        user.talk(("user", "From now on, always use uv instead of pip in this project."), ("assistant", "OK."))
    )
    copilot = json.dumps({"sessionId": "c", "cwd": str(user.folder)}).encode()

    assert b"Afterword learned" not in answer(memory._home, "copilot", "SessionStart", [], copilot)
    assert "systemMessage" not in user.fire_raw("SessionStart", session="a", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert "Afterword learned" in user.fire_raw("SessionStart", session="b")["systemMessage"]


def test_what_a_host_loads_by_itself_is_told_only_to_the_others(user, memory):
    (user.folder / "AGENTS.md").write_text("- Invoices round discount amounts down.")
    (user.folder / "CLAUDE.md").touch()
    memory.import_from("AGENTS.md")
    told = []
    for name, host in HOSTS.items():
        [event] = [event for event, one in host.events.items() if one.kind == "prompt"]
        payload = {"session_id": name, "sessionId": name, "cwd": str(user.folder)}
        payload["prompt"] = "how do invoices round discount amounts?"
        told += [name] if b"amounts down" in answer(memory._home, name, event, [], json.dumps(payload).encode()) else []
    assert told == ["claude", "gemini"]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_the_plugins_are_as_their_generator_writes_them(host):
    folder = ROOT / "plugins" / host
    found = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}
    assert found == runpy.run_path(ROOT / "plugins/generate.py")["files"](host), "Run plugins/generate.py."


def test_a_plugin_asks_for_the_command_then_uses_it_and_stands_back_beside_setup(user, memory):
    def launch(event, message):
        command = ["sh", ROOT / "plugins/launch", "claude", event]
        return subprocess.run(command, input=json.dumps(message), capture_output=True, text=True, check=True).stdout

    start = {"session_id": PROBE, "cwd": str(user.folder)}
    listing = {"id": 1, "method": "tools/list"}
    listing["params"] = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
    assert "needs the afterword command" in json.loads(launch("SessionStart", start))["systemMessage"]

    (user.home / ".local/bin").mkdir(parents=True)
    (user.home / ".local/bin/afterword").symlink_to(COMMAND)
    memory.setup(["claude"])
    user.ask("worker", "wait")
    assert launch("SessionStart", start) == ""
    assert json.loads(launch("mcp", listing))["result"]["tools"] == []

    (user.home / ".claude/settings.json").unlink()
    assert PROBE in launch("SessionStart", start)
    assert '"recall"' in launch("mcp", listing)
