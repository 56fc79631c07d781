"""What the wiki costs: one more conversation against a full compile, and ten times the memories against one.

    python benchmarks/wiki.py [--memories 100] [--conversations 200]

The project is generated from a fixed seed. Times are this process's CPU time. Exits 1 if a ratio misses its target.
"""

import argparse
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
import tracemalloc
from datetime import UTC, datetime, timedelta
from pathlib import Path

from afterword import Afterword

RUNS = 3
TURNS = 40
KINDS = ("fact", "decision", "pitfall", "procedure")


class Project:
    """Notes and conversations on many subjects, each with words and a file of its own."""

    def __init__(self, root, subjects):
        self.folder, self.home, self.random, self.chats = root / "project", root / "home", random.Random(1), 0
        self.folder.mkdir(parents=True)
        self.common = [self.word() for _ in range(300)]
        self.subjects = [[self.word() for _ in range(12)] for _ in range(subjects)]
        self.scripts = [
            [" ".join(map(self.sentence, [s] * (1 + turn % 4))) for turn in range(TURNS)] for s in self.subjects[:10]
        ]

    def word(self):
        return "".join(self.random.choice("bdfgklmnprstvz") + self.random.choice("aeiou") for _ in range(3))

    def sentence(self, subject):
        words = self.random.sample(subject, 5) + self.random.sample(self.common, 7)
        file = self.random.choice([subject, subject, self.random.choice(self.subjects)])[0]
        return f"{' '.join(self.random.sample(words, len(words))).capitalize()} in src/{file}.py."

    def remember(self, memory, count):
        for _ in range(count):
            text = self.sentence(self.random.choice(self.subjects))
            memory.remember(text, project=self.folder, kind=self.random.choice(KINDS))

    def talk(self, memory, count):
        """Those on one subject repeat its turns, so that embedding them does not take the whole run."""
        path, lines = self.folder / f"chat-{self.chats}.jsonl", []
        for number in range(self.chats, self.chats + count):
            start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=4 * number)
            for turn, text in enumerate(self.scripts[number % len(self.scripts)]):
                role, when = "assistant" if turn % 8 else "user", start + timedelta(minutes=turn)
                record = {"conversation": f"c{number}", "id": str(turn), "role": role, "text": text}
                lines.append(json.dumps(record | {"time": when.isoformat()}))
        path.write_text("\n".join(lines) + "\n")
        memory.ingest(path, project=self.folder)
        self.chats += count

    def compile(self, memory):
        start = time.process_time()
        compiled = memory.compile_wiki(project=self.folder)
        assert compiled.written and not compiled.problems
        return time.process_time() - start

    def first_compile(self, *, traced=False):
        """On a copy of the home, so that each run starts with no wiki. Seconds, or with `traced` peak bytes."""
        copy = shutil.copytree(self.home, self.home.with_name("copy"))
        with Afterword(copy) as memory:
            if traced:
                tracemalloc.start()
            seconds = self.compile(memory)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        shutil.rmtree(copy)
        return peak if traced else seconds

    def full_seconds(self):
        return statistics.median(self.first_compile() for _ in range(RUNS))


def one_more_conversation(root, memories, conversations):
    project = Project(root, memories // 10)
    with Afterword(project.home) as memory:
        project.remember(memory, memories)
        project.talk(memory, conversations)
    full, added = project.full_seconds(), []
    with Afterword(project.home) as memory:
        project.compile(memory)
        for _ in range(RUNS):
            project.talk(memory, 1)
            project.remember(memory, max(1, memories // conversations))
            added.append(project.compile(memory))
    return full, statistics.median(added)


def cost_of(root, memories):
    project = Project(root, memories // 10)
    with Afterword(project.home) as memory:
        project.remember(memory, memories)
    return project.full_seconds(), project.first_compile(traced=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=100)
    parser.add_argument("--conversations", type=int, default=200)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        full, added = one_more_conversation(Path(scratch, "mixed"), sizes.memories, sizes.conversations)
        small, large = (cost_of(Path(scratch, str(times)), times * sizes.memories) for times in (1, 10))
    rows = [
        ("One more conversation, against a full compile (s)", added, full, 0.1),
        ("Ten times the memories, time (s)", large[0], small[0], 15),
        ("Ten times the memories, peak memory (MB)", large[1] / 1e6, small[1] / 1e6, 15),
    ]
    for name, measured, base, target in rows:
        print(f"{name}: {measured:.3f} / {base:.3f} = {measured / base:.3f} (target: under {target})")
    return any(measured / base >= target for _, measured, base, target in rows)


if __name__ == "__main__":
    sys.exit(main())
