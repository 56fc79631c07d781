"""Do the planner and the completion gate grow linearly? Exits 1 if not.

uv run python benchmarks/judgement.py
"""

import sys
import tempfile
import time
import tracemalloc

from afterword import Afterword

BUDGETS = (25_000, 50_000, 100_000, 200_000)
# Linear growth gives 1. A dictionary doubles in steps, and quadratic growth would give 8 or more.
MOST_GROWTH = 2.0
AWKWARD = (
    "Done. ",
    "Done, the test is not a stub but ",
    "a",
    "`",
    '"',
    "' ",
    "all the ",
    "todo ",
    "x.",
    "\n",
    "<private",
)


def seconds(work, inputs, rounds):
    """The best time for each input. They take turns, so that a busy spell does not fall on one size alone."""
    best = [float("inf")] * len(inputs)
    for _ in range(rounds):
        for position, given in enumerate(inputs):
            start = time.process_time()
            work(given)
            best[position] = min(best[position], time.process_time() - start)
    return best


def planner(memory):
    """Twenty choices of two ways, so that every budget meets the same branching, and a goal that none reaches."""
    actions = [
        {"name": f"{way} {n}", "requires": [f"at {n}"], "removes": [f"at {n}"], "adds": [f"at {n + 1}", f"{way} {n}"]}
        for n in range(20)
        for way in ("left", "right")
    ]
    problems = [
        {"initial": ["at 0"], "goal": ["never"], "actions": actions, "max_depth": 64, "max_states": budget}
        for budget in BUDGETS
    ]
    costs = []
    for problem, taken in zip(problems, seconds(memory.plan, problems, 5), strict=True):
        tracemalloc.start()
        explored = memory.plan(problem).explored
        costs.append((taken / explored, tracemalloc.get_traced_memory()[1] / explored))
        tracemalloc.stop()
        print(f"plan: {explored:>7,} states, {costs[-1][0] * 1e6:.1f} µs and {costs[-1][1]:.0f} bytes each")
    return {"planner time": costs[-1][0] / costs[0][0], "planner memory": costs[-1][1] / costs[0][1]}


def gate(memory):
    sizes = (4_000, 32_000, 1_000_000)
    slowest = []
    for size in sizes:
        payloads = [{"last_assistant_message": f"Done. {piece * (size // len(piece))}"} for piece in AWKWARD]
        slowest.append(max(seconds(memory.explain_gate, payloads, 2)))
    for size, taken in zip(sizes, slowest, strict=True):
        print(f"gate: {size:>9,} characters, {taken * 1000:.0f} ms at worst")
    return {
        "gate time": max(taken / size for size, taken in zip(sizes, slowest, strict=True)) / (slowest[0] / sizes[0])
    }


def main():
    with tempfile.TemporaryDirectory() as home, Afterword(home) as memory:
        memory.plan({"goal": ["imported"]})
        growth = planner(memory) | gate(memory)
    for name, ratio in growth.items():
        print(f"{name}: the cost of a unit grows {ratio:.2f} times (at most {MOST_GROWTH})")
    sys.exit(max(growth.values()) > MOST_GROWTH)


if __name__ == "__main__":
    main()
