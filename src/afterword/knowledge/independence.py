"""The PC algorithm: which columns of a table depend on each other directly, and in which direction where it can tell."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, permutations
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
_ALPHA = 0.05
_LARGEST_CONDITION = 3


def discover(table: Matrix) -> dict[tuple[int, int], float]:
    """Each edge with its Pearson correlation. One whose direction is unknown appears both ways. No column may be constant."""
    correlation = np.atleast_2d(np.corrcoef(table, rowvar=False))
    near, separators = _skeleton(correlation, len(table))
    arrows: set[tuple[int, int]] = set()
    for middle, ends in near.items():
        for one, other in combinations(sorted(ends), 2):
            if other not in near[one] and middle not in separators[one, other]:
                arrows |= {(end, middle) for end in (one, other) if (middle, end) not in arrows}
    while arrow := next(_implied(near, arrows), None):
        arrows.add(arrow)
    return {(a, b): float(correlation[a, b]) for a in near for b in sorted(near[a]) if (b, a) not in arrows}


def _skeleton(correlation: Matrix, rows: int) -> tuple[dict[int, set[int]], dict[tuple[int, int], tuple[int, ...]]]:
    columns = range(len(correlation))
    near = {one: set(columns) - {one} for one in columns}
    separators = {}
    for size in range(_LARGEST_CONDITION + 1):
        # Fixed for the round, so that the order of the columns does not decide which edges go.
        before = {one: sorted(others) for one, others in near.items()}
        for one, other in permutations(columns, 2):
            for given in combinations([c for c in before[one] if c != other], size) if other in near[one] else ():
                if _independent(correlation, rows, (one, other, *given)):
                    near[one].remove(other)
                    near[other].remove(one)
                    separators[one, other] = separators[other, one] = given
                    break
    return near, separators


def _independent(correlation: Matrix, rows: int, columns: tuple[int, ...]) -> bool:
    """A t-test of the partial correlation of the first two columns, given the rest."""
    # The ridge keeps two columns that are always equal from making the matrix singular.
    precision = np.linalg.inv(correlation[np.ix_(columns, columns)] + 1e-6 * np.eye(len(columns)))
    partial = abs(precision[0, 1]) / math.sqrt(precision[0, 0] * precision[1, 1])
    freedom = rows - len(columns)
    return bool(partial * math.sqrt(freedom / max(1e-12, 1 - partial**2)) < _critical_t(freedom))


def _critical_t(freedom: int) -> float:
    """By the Cornish-Fisher expansion, which is within 1% from five degrees of freedom."""
    z = NormalDist().inv_cdf(1 - _ALPHA / 2)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _implied(near: dict[int, set[int]], arrows: set[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Meek's rules: the directions without which there would be a new collider or a cycle."""

    def undirected(one: int, other: int) -> bool:
        return other in near[one] and not {(one, other), (other, one)} & arrows

    for a, b in (pair for pair in permutations(near, 2) if undirected(*pair)):
        into_b = [c for c in near[b] if (c, b) in arrows]
        if (
            any((c, a) in arrows and c not in near[b] for c in near[a])
            or any((a, c) in arrows for c in into_b)
            or any(undirected(a, c) and undirected(a, d) and d not in near[c] for c, d in combinations(into_b, 2))
        ):
            yield a, b
