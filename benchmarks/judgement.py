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


def seconds(work, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def planner(memory):
    """Twenty switches and a goal that none reaches, so that every search spends its whole budget."""
    actions = [{"name": f"set {n}", "adds": [str(n)]} for n in range(20)]
    costs = []
    for budget in BUDGETS:
        problem = {"goal": ["never"], "actions": actions, "max_depth": 64, "max_states": budget}
        tracemalloc.start()
        explored = memory.plan(problem).explored
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        costs.append((seconds(memory.plan, problem) / explored, peak / explored))
        print(f"plan: {explored:>7,} states, {costs[-1][0] * 1e6:.1f} µs and {costs[-1][1]:.0f} bytes each")
    return {"planner time": costs[-1][0] / costs[0][0], "planner memory": costs[-1][1] / costs[0][1]}


def gate(memory):
    sizes = (4_000, 32_000, 1_000_000)
    slowest = [
        max(
            seconds(memory.explain_gate, {"last_assistant_message": f"Done. {piece * (size // len(piece))}"})
            for piece in AWKWARD
        )
        for size in sizes
    ]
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
