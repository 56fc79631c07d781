"""How the web page's first view grows with the archive: 100,000 turns against 1,000.

    python benchmarks/web.py [--turns 100000]

Both stores are generated from a fixed seed, without models, which the first view does not use. They are timed in turn, in
the Chromium on PATH, from asking for the address until the first rows show. Exits 1 if the ratio is over 2.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from afterword import Afterword

RUNS = 9
FEW = 1000
TURNS_IN_CONVERSATION = 40
TURNS_FOR_A_MEMORY = 100
FULL_PAGE = 31
TARGET = 2
VIEWS = {"first view": "", "conversations": "#/conversations"}


def build(root, turns):
    chance = random.Random(1)
    words = ["".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)) for _ in range(3000)]
    (root / "project").mkdir(parents=True)
    with (root / "chat.jsonl").open("w") as chat:
        for turn in range(turns):
            when = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=turn)
            record = {"conversation": f"c{turn // TURNS_IN_CONVERSATION}", "id": str(turn), "time": when.isoformat()}
            said = {"role": "assistant" if turn % 8 else "user", "text": " ".join(chance.sample(words, 12))}
            chat.write(json.dumps(record | said) + "\n")
    with Afterword(root / "home") as memory:
        memory.set_config("models.embedder", "none")
        memory.ingest(root / "chat.jsonl", project=root / "project")
        for _ in range(max(FULL_PAGE, turns // TURNS_FOR_A_MEMORY)):
            memory.remember(" ".join(chance.sample(words, 12)), project=root / "project")


@contextmanager
def served(root):
    command = [sys.executable, "-m", "afterword", "ui", "--no-open", "--project", root / "project"]
    environment = os.environ | {"AFTERWORD_HOME": str(root / "home")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def seconds_until_rows(page, address):
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function("() => document.querySelector('a.row') !== null")
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--turns", type=int, default=100_000)
    sizes, ratios = (FEW, parser.parse_args().turns), {}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        addresses = []
        for name, turns in zip(("small", "large"), sizes, strict=True):
            build(scratch / name, turns)
            addresses.append(stack.enter_context(served(scratch / name)))
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for name, view in VIEWS.items():
            runs = [[seconds_until_rows(page, address + view) for address in addresses] for _ in range(RUNS)]
            small, large = map(statistics.median, zip(*runs, strict=True))
            ratios[name] = large / small
            print(
                f"{name}: {small:.2f} s at {sizes[0]:,} turns, {large:.2f} s at {sizes[1]:,}: {ratios[name]:.2f} times"
            )
    return max(ratios.values()) > TARGET


if __name__ == "__main__":
    sys.exit(main())
