"""How topics and the graph scale, as ratios of CPU time and of peak memory. It exits 1 if one is over its limit."""

import json
import random
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import fmean, median

from afterword import Afterword

FEW, MANY, CONVERSATIONS = 200, 2000, 150
_random = random.Random(1)


def word():
    return "".join(_random.choice("bdfgklmnprstvz") + _random.choice("aeiou") for _ in range(3))


THEMES = [[word() for _ in range(30)] for _ in range(60)]


def sentence():
    theme = _random.choice(THEMES)
    first, second, *words = _random.sample(theme, 12)
    return f"In src/{first}.py, {second}_{theme[0]}() handles the {' '.join(words)} for {word()}."


def cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def peak(work):
    tracemalloc.start()
    work()
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def topics(root):
    with Afterword(root / "few") as few, Afterword(root / "many") as many:
        for memory, total in ((few, FEW), (many, MANY)):
            while missing := total - len(memory.memories(project=root)):
                for _ in range(missing):
                    memory.remember(sentence(), project=root)
        small, large = partial(few.topics, project=root), partial(many.topics, project=root)
        small(), large()
        # In turn and for equally long, so that a busy machine slows both alike.
        ratios = [cpu(large) / fmean(cpu(small) for _ in range(MANY // FEW)) for _ in range(5)]
        yield f"topics, {MANY} memories against {FEW}: time", median(ratios), 15
        yield f"topics, {MANY} memories against {FEW}: memory", peak(large) / peak(small), 15


def graph(root):
    def talk(memory, name, numbers):
        turns = [
            {"conversation": str(number), "id": str(at), "role": ("user", "assistant")[at % 2], "text": sentence()}
            for number in numbers
            for at in range(40)
        ]
        (root / name).write_text("".join(json.dumps(turn) + "\n" for turn in turns))
        memory.ingest(root / name, project=root)
        return cpu(lambda: memory.graph(project=root))

    with Afterword(root / "talk") as memory:
        memory.set_config("models.embedder", "none")  # the graph reads no vectors
        full = talk(memory, "all.jsonl", range(CONVERSATIONS))
        added = talk(memory, "one.jsonl", [CONVERSATIONS])
    yield f"graph after one more conversation, against building it from {CONVERSATIONS}: time", added / full, 0.5


def main():
    with tempfile.TemporaryDirectory() as folder:
        results = [*topics(Path(folder)), *graph(Path(folder))]
    for name, ratio, limit in results:
        print(f"{name} x{ratio:.2f} (at most {limit})")
    sys.exit(any(ratio > limit for _, ratio, limit in results))


if __name__ == "__main__":
    main()
