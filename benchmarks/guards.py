"""What do 100 guards cost the tool hook, in start-ups of this Python? Exits 1 above 1.5.

uv run python benchmarks/guards.py
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from afterword import Afterword, background
from afterword.hosts.launch import hook_command

ROUNDS = 100
MOST = 1.5
# All but the path guards name the program that is run, which is the worst case.
CALLS = {
    "a command that passes": ("Bash", {"command": "cd api && git add . && git commit -m 'Fix' 2>&1 | tail"}, False),
    "a command that is refused": ("Bash", {"command": "git push origin branch-7"}, True),
    "an edit that passes": ("Edit", {"file_path": "src/api.py"}, False),
}


def timed(command, payload=b""):
    start = time.perf_counter()
    output = subprocess.run(command, input=payload, capture_output=True, check=True).stdout
    return time.perf_counter() - start, output


def measure(home, project):
    hook, times = hook_command(home, "claude", "PreToolUse"), {name: [] for name in ("floor", *CALLS)}
    for _ in range(ROUNDS):
        times["floor"].append(timed([sys.executable, "-c", "pass"])[0])
        for name, (tool, given, is_refused) in CALLS.items():
            payload = {"session_id": "one", "cwd": str(project), "tool_name": tool, "tool_input": given}
            taken, output = timed(hook, json.dumps(payload).encode())
            if (b'"deny"' in output) != is_refused:
                sys.exit(f"The hook gave the wrong answer to {name}, so its time means nothing.")
            times[name].append(taken)
    floor = statistics.median(times.pop("floor"))
    return {name: statistics.median(taken) / floor for name, taken in times.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        home, project = Path(folder, "home"), Path(folder, "project")
        for made in (home, project):
            made.mkdir(0o700)
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=os.defpath, AFTERWORD_HOME=str(home))
        (home / "config.toml").write_text('models.embedder = "none"\nmodels.reranker = "none"\n')
        with Afterword(home) as memory:
            for number in range(80):
                memory.add_guard(f"git push origin branch-{number}", project=project)
            for number in range(20):
                memory.add_guard(paths=f"generated-{number}/*", project=project)
        try:
            subprocess.run([sys.executable, "-m", "afterword", "worker", "wait"], capture_output=True, check=True)
            ratios = measure(home, project)
        finally:
            background.stop(home)
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:.2f} start-ups")
    sys.exit(max(ratios.values()) > MOST)


if __name__ == "__main__":
    main()
