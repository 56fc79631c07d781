"""Time, memory and disk as the archive grows, and each host's hooks against starting Python. Linux only.

    uv run python benchmarks/scale.py [PASSAGES...]

The archive is invented: distinct turns of 25 words drawn by Zipf's law. Embedding a million would take hours, so each
turn's vector is the sum of its words' real vectors, written straight to the store. Distilling, which finds nothing in such text,
is off. All else is the public interface with the shipped defaults, in a temporary HOME.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from afterword import Afterword
from afterword.search import embedding
from afterword.store import index

COMMAND = str(Path(sys.executable).with_name("afterword"))
DATA = json.loads(Path(__file__).with_name("data").joinpath("prompts.json").read_text(encoding="utf-8"))
REAL = list(dict.fromkeys(re.findall(r"[a-z]{4,}", " ".join(note["text"] for note in DATA["memories"]))))
WORDS = np.array([*REAL, *(f"{REAL[at % len(REAL)]}x{at}" for at in range(50_000))])
ODDS = 1 / np.arange(10, len(WORDS) + 10)
CHANCE = np.random.default_rng(0)
RUNS = 30


def sentences(count, length):
    return [" ".join(row) for row in WORDS[CHANCE.choice(len(WORDS), (count, length), p=ODDS / ODDS.sum())].tolist()]


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def grow(memory, root, start, stop):
    """Returns the seconds that reading the new turns took."""
    with (path := root / "chat.jsonl").open("a") as file:
        for first in range(start, stop, 10_000):
            for at, text in enumerate(sentences(min(10_000, stop - first), 25), first):
                file.write(json.dumps({"conversation": at // 100, "id": at, "role": "assistant", "text": text}) + "\n")
    memory.set_config("models.embedder", "none")
    took = seconds(memory.ingest, path, project=root)
    memory.set_config("models.embedder", "english")
    home = memory._home
    real, place = home.embedder().embed(REAL), {word: at % len(REAL) for at, word in enumerate(WORDS.tolist())}
    for tier in index.TIERS[1:]:
        while rows := index.unembedded(home.db, tier, embedding.embedder_number(home), 10_000):
            vectors = {text: (real[[place[word] for word in text.split()]] - real.mean(0)).sum(0) for _, text in rows}
            with home.db.write():
                embedding.keep(home, vectors)
                index.note_embedded(home.db, tier, embedding.embedder_number(home), rows[-1][0])
    return took


def megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def hook_ratios(root):
    """Start, prompt and stop hooks, in interpreter start-ups."""
    places = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
    times = {}
    for run, prompt in enumerate(DATA["prompts"][:RUNS]):
        times.setdefault("floor", []).append(
            seconds(subprocess.run, [sys.executable, "-c", "pass"], capture_output=True)
        )
        for host, place in places.items():
            hooks = json.loads((root / place).read_text())["hooks"]
            for event in (
                ("SessionStart", "BeforeAgent", "AfterAgent")
                if host == "gemini"
                else ("SessionStart", "UserPromptSubmit", "Stop")
            ):
                hook = hooks[event][0]["hooks"][0]
                command = [hook["command"], *hook["args"]] if "args" in hook else hook["command"]
                payload = json.dumps(
                    {"session_id": f"{host}{run}", "cwd": str(root), "prompt": prompt["text"]}
                ).encode()
                took = seconds(subprocess.run, command, shell="args" not in hook, input=payload, capture_output=True)
                times.setdefault((host, event), []).append(took)
    floor = median(times.pop("floor"))
    return "; ".join(
        f"{host} " + " ".join(f"{median(t) / floor:.2f}" for (h, _), t in times.items() if h == host) for host in places
    )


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


def measure(memory, root):
    queries = sentences(RUNS, 7)
    quick, full = (
        median(seconds(memory.recall, query, project=root, rerank=rerank) for query in queries)
        for rerank in (False, True)
    )
    worker = json.loads(subprocess.run([COMMAND, "worker", "wait", "--json"], capture_output=True, check=True).stdout)[
        "process"
    ]
    hooks, server = hook_ratios(root), server_megabytes(root, queries[:8])
    return (
        f"recall {1000 * full:.0f} ms, without the reranker {1000 * quick:.0f} ms; worker {megabytes(worker):.0f} MB, "
        f"MCP server {server:.0f} MB; disk {memory.status().disk['store'] / 1e6:.0f} MB\n  hooks (start, prompt, stop): {hooks}"
    )


def main(sizes):
    with tempfile.TemporaryDirectory() as scratch:
        root, models = Path(scratch), os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ.clear()
        os.environ.update(HOME=scratch, HF_HOME=models, PATH=os.defpath, LANG="C.UTF-8")
        with Afterword() as memory:
            memory.set_config("learning.enabled", False)
            for note in DATA["memories"]:
                memory.remember(note["text"], cues=note["cues"], project=root)
            memory.setup(["claude", "codex", "gemini"])
            for start, stop in zip([0, *sizes], sizes, strict=False):
                subprocess.run([COMMAND, "worker", "wait"], capture_output=True, check=True)
                subprocess.run([COMMAND, "worker", "stop"], capture_output=True, check=True)
                took = grow(memory, root, start, stop)
                print(
                    f"{stop:,} passages: ingest {1e6 * took / (stop - start):.0f} µs each; {measure(memory, root)}",
                    flush=True,
                )
            subprocess.run([COMMAND, "worker", "stop"], capture_output=True, check=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000, 1_000_000])
