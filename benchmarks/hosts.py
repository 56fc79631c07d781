"""Each host's hooks against Claude Code's, and how soon the MCP server answers: `uv run python benchmarks/hosts.py`."""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

ROUNDS = 40
# Each host's settings file, and its names for a start, a prompt and a stop.
HOSTS = {
    "claude": (".claude/settings.json", "SessionStart", "UserPromptSubmit", "Stop"),
    "codex": (".codex/hooks.json", "SessionStart", "UserPromptSubmit", "Stop"),
    "gemini": (".gemini/settings.json", "SessionStart", "BeforeAgent", "AfterAgent"),
}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def run(command: list[str] | str, given: str, env: dict[str, str]) -> tuple[float, float]:
    """Its wall time and its CPU time, in milliseconds."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    options = {"shell": isinstance(command, str), "cwd": env["HOME"], "env": env}
    subprocess.run(command, input=given.encode(), stdout=subprocess.DEVNULL, check=True, **options)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * wall, 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def hooks(env: dict[str, str]) -> None:
    """The hosts take turns, so that a busy machine slows them alike."""
    times = defaultdict(list)
    for number in range(ROUNDS):
        for host, (file, *events) in HOSTS.items():
            registered = json.loads(Path(env["HOME"], file).read_text())["hooks"]
            payload = {"session_id": f"{host}{number}", "cwd": env["HOME"], "prompt": "add a discount to orders"}
            for moment, event in zip(("start", "prompt", "stop"), events, strict=True):
                hook = registered[event][0]["hooks"][0]
                command = [hook["command"], *hook["args"]] if "args" in hook else hook["command"]
                times[moment, host].append(run(command, json.dumps(payload), env))
    medians = {key: [median(column) for column in zip(*found, strict=True)] for key, found in times.items()}
    for (moment, host), (wall, cpu) in sorted(medians.items()):
        base_wall, base_cpu = medians[moment, "claude"]
        print(
            f"{moment:7}{host:7}wall {wall:5.0f} ms ({wall / base_wall:.2f}x)  CPU {cpu:4.1f} ms ({cpu / base_cpu:.2f}x)"
        )


def server(command: list[str], env: dict[str, str]) -> None:
    for name, method in (("tools listed", "tools/list"), ("SDK loaded", "ping")):
        messages = [{"id": 1, "method": "initialize", "params": HELLO}, {"id": 2, "method": method}]
        given = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
        print(f"MCP server, {name}: CPU {median(run(command, given, env)[1] for _ in range(3)):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        env = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_CERT"))}
        env = {"HF_HOME": str(Path.home() / ".cache/huggingface")} | env | {"HOME": home, "PATH": os.defpath}
        afterword = [sys.executable, "-m", "afterword"]
        try:
            run([*afterword, "setup", *(f"--host={host}" for host in HOSTS)], "", env)
            run([*afterword, "remember", "Money is kept in cents.", "--cue", "add a discount or a price"], "", env)
            run([*afterword, "worker", "wait"], "", env)
            hooks(env)
            entry = json.loads(Path(home, ".claude.json").read_text())["mcpServers"]["afterword"]
            server([entry["command"], *entry["args"]], env)
        finally:
            run([*afterword, "worker", "stop"], "", env)


if __name__ == "__main__":
    main()
