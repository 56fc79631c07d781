"""Fit the choice of earlier conversations at a prompt, testing on each history with weights from the others.

    uv run python benchmarks/fit_earlier.py --history TRANSCRIPTS LABELS --history … [--cache DIR] [--write]

LABELS is a folder with `moments.jsonl`; see `replay.py`. This reads the package's internals, and simulates only the start and the
prompts, so confirm the result with `replay.py`.
"""

import argparse
import json
import pickle
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from histories import lines_of, read_labels, replaying

from afterword import projects
from afterword.search import weights
from afterword.search.earlier import Evidence, chance
from afterword.session import earlier, handover
from afterword.session.scene import Scene

RIDGE = 1.0
MOST_POINTED = 4


def collect(transcripts, labels):
    """Each start, compaction and prompt of the labelled conversations, up to their last label."""
    lines, moments = lines_of(transcripts), {moment["turn"]: moment for moment in read_labels(labels, "moments")}
    waiting, started, steps = defaultdict(set), set(), []
    for line in lines:
        waiting[line.conversation] |= {line.turn} & moments.keys()
    with replaying(lines, models=False) as replay:
        home = replay.memory._home
        for line in map(replay.moved, lines):
            name = line.conversation
            if line.is_message and waiting[name]:
                if name not in started or line.prompt:
                    replay.catch_up()
                    scene = Scene(home, replay.moment(line, "UserPromptSubmit"))
                if name not in started or line.record.get("isCompactSummary"):
                    checkout = projects.checkout_of(str(replay.project))
                    last = name not in started and handover.last_here(home.db, scene.project.key, checkout, name)
                    steps.append({"conversation": name, "start": [last[0].id[:8]] if last else []})
                    started.add(name)
                if line.prompt:
                    evidence = Evidence(home.db, earlier.situation(scene, line.prompt))
                    found = {one.id[:8]: features for one, features in evidence.candidates()}
                    step = {"conversation": name, "first": evidence.is_first, "found": found}
                    steps.append(step | {"label": moments.get(line.turn)})
                waiting[name].discard(line.turn)
            replay.write(line)
    return steps


def fit(steps):
    """Two logistic regressions."""
    rows = [
        (name, features, step["label"])
        for step in steps
        if step.get("label")
        for name, features in step["found"].items()
    ]
    names, table = list(rows[0][1]), np.array([list(features.values()) for _, features, _ in rows], dtype=float)
    ridge = np.diag([0.001 if name == "bias" else RIDGE for name in names])
    fitted = {}
    for model, kinds in (("needed", ["needs"]), ("related", ["needs", "related"])):
        target, values = (
            np.array([any(name in label[k] for k in kinds) for name, _, label in rows]),
            np.zeros(len(names)),
        )
        for _ in range(12):
            guess = 1 / (1 + np.exp(-table @ values))
            curve = (table * (guess * (1 - guess))[:, None]).T @ table + ridge
            values -= np.linalg.solve(curve, table.T @ (guess - target) + ridge @ values)
        fitted[model] = dict(zip(names, values.round(2).tolist(), strict=True))
    return fitted


def simulate(steps, fitted, bars):
    results, told = defaultdict(list), {}
    for step in steps:
        if "start" in step:
            told[step["conversation"]] = list(step["start"])
            continue
        given = told[step["conversation"]]
        odds = {
            name: [chance(model, features) for model in fitted.values()] for name, features in step["found"].items()
        }
        likely = [
            name for name, (needed, related) in odds.items() if needed >= bars[not step["first"]] and related >= bars[2]
        ]
        items = sorted((name for name in likely if name not in given), key=lambda name: -odds[name][0])[:2]
        given += items
        results["items a prompt"].append(len(items))
        if label := step["label"]:
            good = [name in label["needs"] + label["related"] for name in items]
            results["precision"] += good
            if label["needs"]:
                results["found"].append(bool(set(given[:MOST_POINTED]) & set(label["needs"])))
            else:
                results["silent"].append(all(good))
    return results


def show(name, results):
    print(f"  {name:<10}" + "  ".join(f"{figure} {np.mean(values):.2f}" for figure, values in sorted(results.items())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--history", nargs=2, type=Path, action="append", required=True, metavar=("TRANSCRIPTS", "LABELS")
    )
    parser.add_argument("--cache", type=Path, help="where to keep the evidence between runs")
    parser.add_argument(
        "--bars", nargs=3, type=float, action="append", help="needed at first, needed later, and related"
    )
    parser.add_argument("--write", action="store_true", help="write the weights into the package")
    options, histories = parser.parse_args(), {}
    for transcripts, labels in options.history:
        kept = options.cache and options.cache / f"{labels.name}.pickle"
        histories[labels.name] = (
            pickle.loads(kept.read_bytes()) if kept and kept.exists() else collect(transcripts, labels)
        )
        if kept:
            kept.write_bytes(pickle.dumps(histories[labels.name]))
    others = {
        name: [step for other, steps in histories.items() if other != name for step in steps] for name in histories
    }
    fits = {name: fit(steps) for name, steps in others.items() if steps}
    for bars in options.bars or [(earlier.NEEDED_AT_FIRST, earlier.NEEDED_LATER, earlier.RELATED)]:
        print(f"Held out, speaking from {bars}")
        pooled = defaultdict(list)
        for name, fitted in fits.items():
            show(name, results := simulate(histories[name], fitted, bars))
            for figure, values in results.items():
                pooled[figure] += values
        show("all", pooled)
    fitted = json.dumps(fit([step for steps in histories.values() for step in steps]), indent=4)
    if options.write:
        path = Path(weights.__file__)
        text = re.sub(
            r"(?s)EARLIER_WEIGHTS.*?\n\n", lambda _: f"EARLIER_WEIGHTS = {fitted}\n\n", path.read_text(), count=1
        )
        path.write_text(text)


if __name__ == "__main__":
    main()
