"""Time, memory and disk as the archive grows, and the hooks against starting Python. Linux only.

    uv run python benchmarks/scale.py HISTORY [TURNS...] [--stores DIR]

HISTORY is a folder of one project's Claude Code transcripts, from which `grown_archive.py` makes the archive. The store also
has 120 memories and 100 guards. Learning is off, since every copy would repeat every request. All else is the public interface
with the shipped defaults, in a temporary HOME. With `--stores`, a second run measures without growing them again.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from grown_archive import Grower
from histories import lines_of

from afterword import Afterword
from afterword.hosts.launch import hook_command

COMMAND = str(Path(sys.executable).with_name("afterword"))
NOTES = json.loads(Path(__file__).with_name("data").joinpath("prompts.json").read_text(encoding="utf-8"))["memories"]
RUNS = 30


def timed(action, *arguments, **options):
    start = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - start, result


def megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def hook_ratios(home, root, prompts, files):
    """Each in interpreter start-ups, with how many of its runs answered. A hook that never does has been timed idle."""
    times, answered = defaultdict(list), defaultdict(int)
    for prompt, file in zip(prompts, files, strict=True):
        times["floor"].append(timed(subprocess.run, [sys.executable, "-c", "pass"], capture_output=True)[0])
        session = {"session_id": f"{time.time_ns()}", "cwd": str(root)}
        moments = {
            "hand-over": ("SessionStart", {"source": "startup"}),
            "prompt": ("UserPromptSubmit", {"prompt": prompt}),
            "file": ("PreToolUse", {"tool_name": "Read", "tool_input": {"file_path": str(root / file)}}),
            "guard": ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "git push origin branch-7"}}),
            "stop": ("Stop", {"last_assistant_message": "Done."}),
        }
        for name, (event, fields) in moments.items():
            command, payload = hook_command(home, "claude", event), json.dumps(session | fields).encode()
            took, done = timed(subprocess.run, command, input=payload, capture_output=True)
            times[name].append(took)
            answered[name] += bool(done.stdout)
    floor = median(times.pop("floor"))
    return ", ".join(f"{name} {median(taken) / floor:.2f} ({answered[name]})" for name, taken in times.items())


def server_megabytes(root, queries):
    greeting = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    }
    requests = [("initialize", greeting)] + [
        ("tools/call", {"name": "recall", "arguments": {"query": query}}) for query in queries
    ]
    with subprocess.Popen(
        [COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root, text=True
    ) as server:
        for number, (method, params) in enumerate(requests):
            print(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            server.stdout.readline()
        return megabytes(server.pid)


def measure(home, root, prompts):
    with Afterword(home) as memory:
        status = memory.status()
        search = median(timed(memory.recall, prompt, project=root, record=False)[0] for prompt in prompts)
        latest = [memory.show(one.id) for one in memory.conversations(project=root, limit=200)]
    files = random.Random(0).choices([file for one in latest for file in one.files], k=RUNS)
    waited = subprocess.run([COMMAND, "worker", "wait", "--json"], capture_output=True, check=True)
    try:
        hooks, server = hook_ratios(home, root, prompts, files), server_megabytes(root, prompts[:8])
        worker = megabytes(json.loads(waited.stdout)["process"])
    finally:
        subprocess.run([COMMAND, "worker", "stop"], capture_output=True, check=True)
    return (
        f"{status.turns:,} turns, {status.passages:,} passages, {status.conversations:,} conversations: "
        f"recall {1000 * search:.0f} ms, worker {worker:.0f} MB, MCP server {server:.0f} MB, "
        f"disk {status.disk['store'] / 1e6:.0f} MB\n  hooks (and answers of {RUNS}): {hooks}"
    )


def grown(home, smaller, grower, turns):
    scratch, root = home.with_name("growing"), grower.root
    shutil.rmtree(scratch, ignore_errors=True)
    if smaller:
        shutil.copytree(smaller, scratch)
    with Afterword(scratch) as memory:
        if not smaller:
            memory.set_config("learning.enabled", False)
            for note in NOTES:
                memory.remember(note["text"], cues=note["cues"], project=root)
            for number in range(100):
                memory.add_guard(f"git push origin branch-{number}", project=root)
        grower.grow(memory, turns)
    scratch.rename(home)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("turns", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--stores", type=Path)
    options = parser.parse_args()
    lines = lines_of(options.history)
    typed = [line.prompt for line in lines if line.is_message and 20 < len(line.prompt) < 500]
    if not typed:
        parser.error(f"{options.history} holds no Claude Code transcripts.")
    with tempfile.TemporaryDirectory() as scratch:
        stores = (options.stores or Path(scratch)).resolve()
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ.clear()
        os.environ.update(HOME=scratch, HF_HOME=models, PATH=os.defpath, LANG="C.UTF-8")
        root, smaller = stores / "project", None
        subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
        for turns in options.turns:
            os.environ["AFTERWORD_HOME"] = str(home := stores / str(turns))
            if not home.exists():
                grown(home, smaller, Grower(lines, root), turns)
            print(measure(smaller := home, root, random.Random(0).choices(typed, k=RUNS)), flush=True)


if __name__ == "__main__":
    main()
