"""On Windows, or under Wine through `wine.py`: set Afterword up as a throwaway user, and use each of its processes."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

ROOT = Path(tempfile.mkdtemp())
USER = ROOT / "Some Üser"
STORE, PROJECT = USER / ".afterword", USER / "my shop"
TRANSCRIPT = USER / ".claude/projects/shop/one.jsonl"
ENVIRONMENT = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATH", "TEMP")}
ENVIRONMENT |= {"USERPROFILE": str(USER), "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1", "AFTERWORD_DEBUG": "1"}
ENVIRONMENT |= {name: value for name, value in os.environ.items() if name.startswith("WINE")}
NOTE = "Invoices for Đà Nẵng → 重要 are rounded half up."


def run(command, given=b"", **options):
    done = subprocess.run(
        command, input=given, capture_output=True, cwd=PROJECT, timeout=180, **{"env": ENVIRONMENT} | options
    )
    assert done.returncode == 0 and (not done.stderr or "setup" in command), done.stderr.decode(errors="replace")
    return done.stdout.decode()


def ask(*arguments):
    return json.loads(run([sys.executable, "-m", "afterword", *map(str, arguments), "--json"]))


def fire(event, settings=".claude/settings.json", session="one", **fields):
    [hook] = json.loads((USER / settings).read_text(encoding="utf-8"))["hooks"][event][0]["hooks"]
    command = [hook["command"], *hook["args"]] if "args" in hook else hook["command"]
    payload = {"session_id": session, "cwd": str(PROJECT), "transcript_path": str(TRANSCRIPT), **fields}
    return run(command, json.dumps(payload).encode(), shell=isinstance(command, str))


def talk(path, *texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"type": "user", "sessionId": path.stem, "cwd": str(PROJECT), "timestamp": "2026-06-01T09:00:00Z"}
    records = (common | {"uuid": f"{path.stem}-{text}", "message": {"role": "user", "content": text}} for text in texts)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def setup():
    for host in (".claude", ".codex"):
        (USER / host).mkdir(parents=True)
    (PROJECT / "src").mkdir(parents=True)
    (PROJECT / "src/money.py").write_text("CENTS = 100\n")
    # ONNX Runtime does not load under Wine.
    ask("config", "set", "models.embedder", "none")
    assert ask("setup", "--host", "claude", "--host", "codex", "--yes")["hosts"] == ["claude", "codex"]


def one_worker_answers():
    first = ask("worker", "wait")["process"]
    subprocess.run([sys.executable, "-m", "afterword.worker", STORE], env=ENVIRONMENT, capture_output=True, timeout=60)
    assert ask("status")["worker"] == ask("worker", "wait")["process"] == first


def only_its_user_may_open_the_pipe():
    security, kernel = ctypes.WinDLL("advapi32"), ctypes.WinDLL("kernel32")
    kernel.CreateFileW.restype = ctypes.c_void_p
    with (STORE / "worker.sock").open("rb", buffering=0) as file:
        name = file.read(64).decode().strip()
    read_control, kernel_object, rules = 0x20000, 6, 4
    pipe, descriptor, text = (
        ctypes.c_void_p(kernel.CreateFileW(name, read_control, 0, None, 3, 0, None)),
        ctypes.c_void_p(),
        ctypes.c_wchar_p(),
    )
    assert security.GetSecurityInfo(pipe, kernel_object, rules, None, None, None, None, ctypes.byref(descriptor)) == 0
    security.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, rules, ctypes.byref(text), None)
    kernel.CloseHandle(pipe)
    assert text.value.count("(") == 1 and (";S-1-5-21-" in text.value or text.value.endswith(";LA)")), text.value


def remember_and_recall():
    ask("remember", NOTE, "--pin", "--kind", "constraint")
    ask("remember", "Money is kept in cents.", "--file", PROJECT / "src/money.py")
    assert [hit["text"] for hit in ask("recall", "invoices rounded", "--limit", 1)] == [NOTE]
    assert ask("list", "--project", str(PROJECT).replace("\\", "/").swapcase()[:2] + str(PROJECT)[2:])[0]["files"] == [
        "src/money.py"
    ]


def each_hook():
    talk(TRANSCRIPT, "The walrus job needs a lock.")
    ask("guard", "add", "git push --force")
    assert NOTE in fire("SessionStart", source="startup")
    assert "kept in cents" in fire("UserPromptSubmit", session="two", prompt="is money kept in cents?")
    assert NOTE in fire("SubagentStart", agent_id="a1", agent_type="Explore")
    read = {"file_path": str(PROJECT / "src/money.py")}
    assert "kept in cents" in fire("PreToolUse", session="three", tool_name="Read", tool_input=read)
    assert '"deny"' in fire("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"})
    fire("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error="make: *** No rule " * 9000)
    for event in ("PreCompact", "Stop", "SessionEnd"):
        assert fire(event) == ""
    ask("worker", "wait")
    assert "walrus job" in ask("recall", "walrus")[0]["text"]
    assert any(entry["shown"] for entry in ask("why"))


def a_hook_through_the_shell():
    assert NOTE in fire("SessionStart", ".codex/hooks.json", session="four", source="startup")


def ingest():
    talk(path := ROOT / "elsewhere/five.jsonl", "The narwhal queue drains at night.")
    assert ask("ingest", path)["turns"] == 1
    assert "narwhal queue" in ask("recall", "narwhal")[0]["text"]


def mcp_server():
    server = json.loads((USER / ".claude.json").read_text(encoding="utf-8"))["mcpServers"]["afterword"]
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "trial", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "invoices"}}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages).encode()
    for options in ([], ["--tools", "all"]):
        replies = run([server["command"], *server["args"], *options], lines, env=ENVIRONMENT | server["env"])
        assert NOTE in json.loads(replies.splitlines()[-1])["result"]["content"][0]["text"]


def a_killed_worker_is_replaced_by_the_next_hook():
    killed = ask("worker", "wait")["process"]
    os.kill(killed, 15)
    # A hook that runs out of time is silent, as the first ones may be on a busy machine.
    assert any(NOTE in fire("SessionStart", session=f"later-{number}", source="startup") for number in range(30))
    assert any(ask("status")["worker"] not in (None, killed) for _ in range(30))


def the_deadline_holds_in_a_slow_pattern():
    ask("worker", "stop")
    ask("config", "set", "privacy.redact", json.dumps([r"(\w+\.?)+@acme\.com"]))
    assert (
        fire("PostToolUseFailure", tool_name="Bash", tool_input={"command": "git show"}, error="0123456789" * 9) == ""
    )
    ask("config", "set", "privacy.redact", "[]")


def uninstall():
    ask("worker", "wait")
    assert not (STORE / "errors.log").exists(), (STORE / "errors.log").read_text(encoding="utf-8")
    ask("uninstall", "--purge", "--yes")
    assert not STORE.exists()


STEPS = (
    setup, one_worker_answers, only_its_user_may_open_the_pipe, remember_and_recall, each_hook, a_hook_through_the_shell,
    ingest, mcp_server, a_killed_worker_is_replaced_by_the_next_hook, the_deadline_holds_in_a_slow_pattern, uninstall,
)  # fmt: skip

if __name__ == "__main__":
    failures = 0
    for step in STEPS:
        try:
            step()
            print(f"ok      {step.__name__.replace('_', ' ')}")
        except Exception:  # noqa: BLE001 - the other steps are still worth knowing
            failures += 1
            print(f"FAILED  {step.__name__.replace('_', ' ')}\n{traceback.format_exc()}")
    if STORE.exists():
        ask("worker", "stop")
    shutil.rmtree(ROOT, ignore_errors=True)
    sys.exit(bool(failures))
