"""Recall quality with the shipped defaults, beside plain FTS5 BM25 over the same turns.

    uv run python benchmarks/recall.py CORPUS [--stores DIR] [--every N]

`corpora.py` describes a corpus folder, and `convert.py` makes one from your copy of LoCoMo or BEAM.
"""

import argparse
import re
import sqlite3
import statistics
import tempfile
import time
from pathlib import Path

import corpora


def plain_bm25(memory, _):
    """One row for each turn, Porter stemming, and the question's words joined by OR."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5 (text, id UNINDEXED, tokenize = 'porter unicode61')")
    db.executemany("INSERT INTO turns VALUES (?, ?)", corpora.turns(memory))

    def search(question):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        return [
            turn for (turn,) in db.execute("SELECT id FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 20", [query])
        ]

    return search


def afterword(memory, project, **options):
    return lambda question: [hit.source.turn for hit in memory.recall(question, project=project, limit=20, **options)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--stores", type=Path, help="keep the embedded stores here for the next run")
    parser.add_argument("--every", type=int, default=1, help="use every Nth question")
    options = parser.parse_args()
    rows, seconds = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for case in corpora.cases(options.corpus, options.every):
            with corpora.opened(case, options.stores or Path(scratch)) as opened:
                rankers = {
                    "FTS5 BM25": plain_bm25(*opened),
                    "no reranker": afterword(*opened, rerank=False),
                    "Afterword": afterword(*opened),
                }
                for name, ranker in rankers.items():
                    for question in case.questions:
                        start = time.perf_counter()
                        turns = ranker(question["question"])
                        seconds.setdefault(name, []).append(time.perf_counter() - start)
                        rows.setdefault(name, []).append(corpora.figures(case, question, turns))
    for name, scored in rows.items():
        print(f"{name:<13}{corpora.summary(scored)}  median {1000 * statistics.median(seconds[name]):.0f} ms")


if __name__ == "__main__":
    main()
