"""What each associative signal does to recall.  Usage: associations.py STORES CORPUS...

Every signal is measured against the same search without it, in the same run, with the reranker off. Each question is
recorded once, after all its searches, so that the signals that learn from use see the earlier questions and not this one.
See corpora.py for what a corpus is.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

from corpora import cases, figures, opened

SIGNALS = ("pagerank", "spreading", "hopfield", "roles", "working-set", "time", "navigation")


def measure(corpus, stores):
    rows, seconds = defaultdict(list), defaultdict(float)
    for case in cases(corpus):
        with opened(case, stores) as (memory, project):
            memory.graph(project=project)
            memory.recall("warm up", project=project, rerank=False, record=False)
            for question in case.questions:
                options = {"project": project, "limit": 20, "rerank": False}
                for using in ((), *((signal,) for signal in SIGNALS)):
                    start = time.process_time()
                    hits = memory.recall(question["question"], using=using, record=False, **options)
                    seconds[using] += time.process_time() - start
                    rows[using].append(figures(case, question, [hit.source.turn or hit.id for hit in hits]))
                memory.recall(question["question"], **options)
    return rows, seconds


def change(rows, baseline, column):
    """The mean difference, with the half-width of its 95% interval."""
    differences = [row[column] - base[column] for row, base in zip(rows, baseline, strict=True)]
    return f"{fmean(differences):+.3f} ±{1.96 * stdev(differences) / len(differences) ** 0.5:.3f}"


def main(stores, corpora):
    for corpus in corpora:
        rows, seconds = measure(corpus, stores)
        baseline = rows.pop(())
        recall, mrr = (fmean(row[column] for row in baseline) for column in (0, 2))
        print(f"{corpus.name}: {len(baseline)} questions, recall@10 {recall:.3f}, mrr {mrr:.3f}")
        for using, found in rows.items():
            cost = seconds[using] / seconds[()]
            print(
                f"  {using[0]:12} recall@10 {change(found, baseline, 0)}  mrr {change(found, baseline, 2)}  time x{cost:.1f}"
            )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
