"""Fit the ranking weights, cross-validated by conversation, and show what each signal is worth.

    uv run python benchmarks/fit_weights.py --stores DIR CORPUS... [--write]

The loss is a softmax over each question's candidates, with no weight
below zero. This reads the package's internals.
"""

import argparse
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import corpora
import numpy as np

from afterword.search import rerank, weights
from afterword.search.candidates import gather, understand
from afterword.search.signals import SIGNALS, measure
from afterword.store import archive
from afterword.store.memories import Scope

FOLDS = 5
RIDGE = 2e-4
# How much more the order of the best few counts, which a user sees, than the choice of those few.
SECOND_PASS = 12
# A corpus counts as the fourth root of its size: a large one is surer, and must not drown the others.
SIZE_DISCOUNT = 0.75
# Words and vectors are all that a memory has, so they keep a weight even where context could stand in for them.
FLOORS = {"words": 0.5, "vectors": 2.0}
# No label names a summary or a commit's message, though they often hold the answer. A free fit would bury them.
CEILINGS = {"firsthand": 1.0}


@dataclass
class Example:
    corpus: str
    case: corpora.Case
    question: dict
    fold: int
    turns: list[str]
    signals: np.ndarray
    right: np.ndarray
    excerpts: list[str]


def collect(folder, stores, every):
    found = corpora.cases(folder, every)
    for number, case in enumerate(found):
        with corpora.opened(case, stores) as (memory, _):
            home = memory._home
            for question in case.questions:
                (candidates,) = gather(home, understand(home, question["question"]), Scope(), ("turn",))
                owners = candidates.layout.owner[candidates.slots].tolist()
                said = [*map(archive.turns_by_number(home.db, owners).get, owners)]
                right = np.array([turn.source.turn in question["evidence"] for turn in said])
                conversation = said[int(right.argmax())].source.conversation
                fold = number if len(found) >= FOLDS else zlib.crc32(conversation.encode())
                signals = np.stack([*measure([candidates])[0].values()], axis=1)
                excerpts = [rerank.excerpt(candidates, at) for at in range(len(said))]
                turns = [turn.source.turn for turn in said]
                yield Example(folder.name, case, question, fold % FOLDS, turns, signals, right, excerpts)


def fit(examples, tables, rights, names):
    """Projected Newton steps on the softmax loss."""
    floors = np.array([FLOORS.get(name, 0) for name in names])
    ceilings = np.array([CEILINGS.get(name, np.inf) for name in names])
    corpus_sizes = {corpus: sum(e.corpus == corpus for e in examples) for corpus in {e.corpus for e in examples}}
    usable = [at for at, right in enumerate(rights) if right.any()]
    table, sizes = np.concatenate([tables[at] for at in usable]), np.array([len(tables[at]) for at in usable])
    target = np.concatenate([rights[at] / rights[at].sum() for at in usable]).astype(np.float32)
    worth = np.array([corpus_sizes[examples[at].corpus] ** -SIZE_DISCOUNT for at in usable], dtype=np.float32)
    worth *= len(corpus_sizes) / worth.sum()
    starts, row_worth, fitted = np.cumsum(sizes) - sizes, np.repeat(worth, sizes), floors.astype(np.float32)
    for step in range(12):
        logits = table @ fitted
        chance = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
        chance /= np.repeat(np.add.reduceat(chance, starts), sizes)
        slope = table.T @ (row_worth * (chance - target)) + RIDGE * fitted
        weighted = table * chance[:, None]
        means = np.add.reduceat(weighted, starts)
        curve = (
            (weighted * row_worth[:, None]).T @ table - (means * worth[:, None]).T @ means + RIDGE * np.eye(len(fitted))
        )
        free = np.where(slope < 0, fitted < ceilings, fitted > floors)
        fitted[free] -= np.linalg.solve(curve[np.ix_(free, free)], slope[free]) * (0.5 if step < 4 else 1)
        fitted = np.clip(fitted, floors, ceilings).astype(np.float32)
    return fitted


def fit_first_pass(examples, names):
    columns = [list(SIGNALS).index(name) for name in names]
    fitted = np.zeros(len(SIGNALS), dtype=np.float32)
    fitted[columns] = fit(examples, [e.signals[:, columns] for e in examples], [e.right for e in examples], names)
    return fitted


def held_out_scores(examples, names):
    fits = [fit_first_pass([e for e in examples if e.fold != fold], names) for fold in range(FOLDS)]
    return [e.signals @ fits[e.fold] for e in examples]


def loss(examples, scores):
    by_corpus = {}
    for example, logits in zip(examples, scores, strict=True):
        if example.right.any():
            by_corpus.setdefault(example.corpus, []).append(np.log(np.exp(logits).sum()) - logits[example.right].mean())
    return np.mean([np.mean(losses) for losses in by_corpus.values()])


def report(label, examples, orders):
    for corpus in dict.fromkeys(e.corpus for e in examples):
        ranked = [(e, [e.turns[at] for at in order[:20]]) for e, order in zip(examples, orders, strict=True)]
        rows = [corpora.figures(e.case, e.question, turns) for e, turns in ranked if e.corpus == corpus]
        print(f"{label:<12}{corpus:<10}{corpora.summary(rows)}", flush=True)


def fit_with_reranker(examples, scores, reranker):
    """The shipped weights: one set for both passes. As in a search, the reranker reads plain chats only."""
    tops = [
        np.argsort(-logits)[: rerank.RERANKED if e.case.pairs else None]
        for e, logits in zip(examples, scores, strict=True)
    ]
    read = [
        np.column_stack([e.signals[top], reranked(e, top, reranker)]) for e, top in zip(examples, tops, strict=True)
    ]
    best = slice(rerank.RERANKED)
    rows = [(e, table[best], e.right[top][best]) for e, table, top in zip(examples, read, tops, strict=True)]
    rows *= SECOND_PASS
    rows += [(e, np.pad(e.signals, ((0, 0), (0, 1))), e.right) for e in examples]

    def fit_without(fold):
        return fit(*zip(*(row for row in rows if row[0].fold != fold), strict=True), (*SIGNALS, "reranker"))

    fits = [fit_without(fold) for fold in range(FOLDS)]
    report(
        "both passes",
        examples,
        [top[np.argsort(-table @ fits[e.fold])] for e, top, table in zip(examples, tops, read, strict=True)],
    )
    return dict(zip((*SIGNALS, "reranker"), fit_without(None).tolist(), strict=True))


def reranked(example, top, reranker):
    if not example.case.pairs:
        return np.zeros(len(top), dtype=np.float32)
    return rerank.fit(reranker, example.question["question"], [example.excerpts[at] for at in top])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--stores", type=Path, required=True, help="where to keep the embedded stores")
    parser.add_argument("--every", type=int, default=1, help="use every Nth question")
    parser.add_argument("--ablate", action="store_true", help="show the held-out loss without each signal")
    parser.add_argument("--write", action="store_true", help="write the weights into the package")
    options = parser.parse_args()
    examples = [example for folder in options.corpora for example in collect(folder, options.stores, options.every)]
    scores = held_out_scores(examples, SIGNALS)
    report("first pass", examples, [np.argsort(-logits) for logits in scores])
    for name in SIGNALS if options.ablate else ():
        without = held_out_scores(examples, [other for other in SIGNALS if other != name])
        print(f"without {name:<22}loss {loss(examples, without) - loss(examples, scores):+.4f}", flush=True)
    with corpora.opened(examples[0].case, options.stores) as (memory, _):
        fitted = fit_with_reranker(examples, scores, memory._home.reranker())
    table = "".join(f'    "{name}": {weight / sum(fitted.values()):.4f},\n' for name, weight in fitted.items())
    print(table)
    if options.write:
        path = Path(weights.__file__)
        path.write_text(re.sub(r"(?m)^WEIGHTS = {[^}]*}", f"WEIGHTS = {{\n{table}}}", path.read_text()))


if __name__ == "__main__":
    main()
