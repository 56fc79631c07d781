"""Fit the decision to speak at a prompt, cross-validated by prompt, in small and in crowded projects.

    uv run python benchmarks/fit_prompts.py --stores DIR --filler FILE [--write]

`data` holds model-written, model-labelled notes, with tasks and with direct questions. FILE has one unrelated note on each line, to
crowd a project with. This reads the package's internals.
"""

import argparse
import contextlib
import json
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from afterword.home import Home
from afterword.records import Memory, new_id
from afterword.search import embedding, relevance, weights
from afterword.store import memories

FOLDS = 5
RIDGE = 0.05
# How much each size of project counts. The small ones are three samples of the same notes.
WORTH = {"small": 0.15, "medium": 1.0, "crowded": 0.4, "asked": 0.5, "tiny": 0.3}


@dataclass
class Example:
    size: str
    cued: bool
    fold: int
    needs_one: bool
    features: dict
    relevant: np.ndarray
    acceptable: np.ndarray


def collect(folder, size, notes, filler, prompts, *, cued, models):
    with contextlib.closing(Home(folder)) as home:
        if not memories.count_active(home.db, "project"):
            rows = [(new_id(), text, ()) for text in filler] + [
                (n["id"], n["text"], n["cues"] if cued else ()) for n in notes
            ]
            with home.change() as change:
                for identifier, text, cues in rows:
                    change.save(
                        Memory(id=identifier, text=text, cues=tuple(cues), created=home.now(), project="project")
                    )
        sum(embedding.embed_missing(home, all_cores=True))
        home.models = models
        for number, prompt in enumerate(prompts):
            found, features = relevance.evidence(home, memories.Scope(project="project"), prompt["text"])
            relevant, acceptable = (
                {note["id"] for note in notes} & set(prompt[label]) for label in ("relevant", "acceptable")
            )
            if relevant or not (acceptable and prompt["relevant"]):
                labels = (
                    np.array([one.id in ids for one in found], dtype=bool) for ids in (relevant, relevant | acceptable)
                )
                yield Example(size, cued, number % FOLDS, bool(relevant), features, *labels)


def fit(examples, names):
    """Logistic regression. A note that is acceptable and not needed counts neither way."""
    examples = [e for e in examples if e.features]
    table = np.concatenate([np.stack([e.features[name] for name in names], axis=1) for e in examples]).astype(float)
    target = np.concatenate([e.relevant for e in examples])
    worth = np.concatenate([(e.relevant | ~e.acceptable) * WORTH[e.size] for e in examples])
    fitted = np.zeros(len(names))
    for _ in range(15):
        chance = 1 / (1 + np.exp(-table @ fitted))
        curve = (table * (worth * chance * (1 - chance))[:, None]).T @ table + RIDGE * np.eye(len(names))
        fitted -= np.linalg.solve(curve, table.T @ (worth * (chance - target)) + RIDGE * fitted)
    return dict(zip(names, fitted.round(3).tolist(), strict=True))


def report(examples, fits, bar):
    for size, cued in dict.fromkeys((e.size, e.cued) for e in examples):
        found, silent, useful = [], [], []
        for e in (e for e in examples if (e.size, e.cued) == (size, cued)):
            logits = (
                sum(weight * e.features[name] for name, weight in fits[e.fold].items()) if e.features else np.zeros(0)
            )
            shown = [at for at in np.argsort(-logits)[:3] if logits[at] >= np.log(bar / (1 - bar))]
            useful += e.acceptable[shown].tolist()
            found.append(e.relevant[shown].any()) if e.needs_one else silent.append(not shown)
        figures = f"found {np.mean(found):.2f}  silent {np.mean(silent):.2f}  precision {np.mean(useful):.2f}"
        print(f"  {size:<8}{'cued' if cued else 'bare':<6}{figures}")


def make_projects(filler):
    """Size, notes, filler and prompts."""
    folder = Path(__file__).with_name("data")
    data, asked = (
        json.loads((folder / f"{name}.json").read_text(encoding="utf-8")) for name in ("prompts", "questions")
    )
    notes, prompts = data["memories"], data["prompts"]
    yield "medium", notes, [], prompts
    yield "crowded", notes, filler, prompts
    for seed in range(3):
        yield "small", random.Random(seed).sample(notes, 20), [], prompts
    facts = [note | {"cues": []} for note in asked["notes"]]
    questions = [{"text": note["question"], "relevant": [note["id"]], "acceptable": []} for note in facts]
    unrelated = [prompt for prompt in prompts if prompt["type"] in ("unrelated", "nearmiss")]
    yield "asked", facts, [], questions + unrelated
    for start in range(0, len(facts) - 2, 3):
        yield "tiny", facts[start : start + 3], [], questions[start : start + 9] + unrelated[start : start + 6]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=Path, required=True, help="where to keep the embedded stores")
    parser.add_argument("--filler", type=Path, required=True)
    parser.add_argument("--bar", type=float, action="append", help="report at this probability and not the shipped one")
    parser.add_argument("--write", action="store_true", help="write the weights into the package")
    options = parser.parse_args()
    projects = list(make_projects(options.filler.read_text(encoding="utf-8").splitlines()))
    fitted = {}
    for label, models in (("with vectors", "disk"), ("words only", "none")):
        examples = [
            example
            for number, project in enumerate(projects)
            for cued in ((True, False) if project[1][0]["cues"] else (False,))
            for example in collect(options.stores / f"{number}-{cued}", *project, cued=cued, models=models)
        ]
        names = list(next(e.features for e in examples if e.features))
        fits = [fit([e for e in examples if e.fold != fold], names) for fold in range(FOLDS)]
        for bar in options.bar or [relevance.SPEAK]:
            print(f"{label}, speaking from {bar}")
            report(examples, fits, bar)
        fitted[label] = fit(examples, names)
    print(fitted)
    if options.write:
        path = Path(weights.__file__)
        path.write_text(
            f"{path.read_text().partition('PROMPT_WEIGHTS =')[0]}PROMPT_WEIGHTS = {json.dumps(fitted, indent=4)}\n"
        )


if __name__ == "__main__":
    main()
