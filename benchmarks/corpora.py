"""Labelled histories for the recall benchmarks, and how a ranking of them is scored.

A corpus is a folder of cases. A case is `NAME.questions.jsonl`, whose lines are `{question, evidence: [turn ids]}`, beside
either `NAME.turns.jsonl` (plain chat) or a folder `NAME` of transcripts. `convert.py` writes such folders.
"""

import json
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from afterword import Afterword
from afterword.erase.bulk import turns_of
from afterword.store import archive

FIGURES = ("recall@10", "hit@10", "mrr", "pair hit@10", "pair mrr")


@dataclass
class Case:
    name: str
    source: Path
    questions: list[dict]
    pairs: dict[str, object]  # for a chat: each turn's pair of adjacent turns


def read_lines(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def cases(folder, every=1):
    found = []
    for path in sorted(folder.glob("*.questions.jsonl")):
        name = path.name.removesuffix(".questions.jsonl")
        chat, seen, pairs = folder / f"{name}.turns.jsonl", Counter(), {}
        for turn in read_lines(chat) if chat.exists() else ():
            pairs[turn["id"]] = (turn["conversation"], seen[turn["conversation"]] // 2)
            seen[turn["conversation"]] += 1
        found.append(Case(f"{folder.name}-{name}", chat if pairs else folder / name, read_lines(path)[::every], pairs))
    if not found:
        raise SystemExit(f"{folder} holds no NAME.questions.jsonl. See the top of {__file__}.")
    return found


@contextmanager
def opened(case, stores):
    """The case in a store of its own under `stores`, where a later run finds it embedded already."""
    project = stores / case.name / "project"
    project.mkdir(parents=True, exist_ok=True)
    with Afterword(stores / case.name / "home") as memory:
        memory.ingest(case.source, project=project)
        yield memory, project


def turns(memory):
    """The text and host's id of every turn that was read."""
    home = memory._home
    return [
        (turn.text, turn.source.turn) for talk in archive.conversations(home.db, None) for turn in turns_of(home, talk)
    ]


def _score(ranked, evidence):
    ranks = [rank for rank, found in enumerate(list(dict.fromkeys(ranked))[:10], 1) if found in evidence]
    return len(ranks) / len(evidence), float(bool(ranks)), 1 / ranks[0] if ranks else 0.0


def figures(case, question, ranked):
    """In the order of FIGURES. The pair figures rank pairs of adjacent turns, as some published results do."""
    evidence, pair = question["evidence"], lambda turn: case.pairs.get(turn, turn)
    return *_score(ranked, set(evidence)), *_score([*map(pair, ranked)], set(map(pair, evidence)))[1:]


def summary(rows):
    return "  ".join(
        f"{name} {sum(column) / len(rows):.3f}" for name, column in zip(FIGURES, zip(*rows, strict=True), strict=True)
    )
