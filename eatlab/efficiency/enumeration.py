"""Scores on a non-convex technology: try each reference point alone, and keep the best.

A measure describes its walk in one of three shapes. Unless returns are variable, a point may
also be scaled by a factor δ between `least` and `most`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from eatlab._runtime import progress
from eatlab.efficiency import enumeration_kernels as kernels
from eatlab.efficiency.solution import INFEASIBLE, OPTIMAL, UNBOUNDED, Solution
from eatlab.efficiency.technology import RETURNS_TO_SCALE, Technology
from eatlab.efficiency.windows import Barred, blocks

# Pairs of unit and point between two chances to interrupt.
_BLOCK_PAIRS = 4_000_000
_CACHED_PAIRS = 60_000


class AlongRay(NamedTuple):
    """The most steps from `origin` that stay attainable. The score is `sign` times that."""

    origin: np.ndarray
    step: np.ndarray
    sign: int = 1


class AlongHyperbola(NamedTuple):
    """The least γ for which (γx, y/γ) is attainable."""

    data: np.ndarray
    is_fixed: np.ndarray


class BestPoint(NamedTuple):
    """Among points at least as good as `limit`, the best (largest if `sign` is 1) value of

    (start + gain·(point − origin)) / (1 + divisor·(point − origin)).
    """

    origin: np.ndarray
    limit: np.ndarray
    start: float
    gain: np.ndarray
    sign: int
    divisor: np.ndarray | None = None
    tolerance: float = 0.0


Enumeration = AlongRay | AlongHyperbola | BestPoint


def solve(
    walk: Enumeration, technology: Technology, points: np.ndarray, barred: Barred
) -> Solution:
    """Score every unit against the given reference points, each without those barred to it."""
    n = len(walk[0])
    search, per_unit, shared, sign = _search(walk, technology)
    candidates = _for_kernel(technology.points[points] * technology.signs)
    # The columns are the value found, the point that gives it, and that point's δ.
    found = np.empty((n, 3))
    with progress(n, "Scoring", "units") as advance:
        for rows in blocks(n, len(points), _BLOCK_PAIRS):
            arrays = [_for_kernel(array[rows]) for array in per_unit]
            search(candidates, barred.mask(rows, points), *arrays, *shared, found[rows[0] :])
            advance(len(arrays[0]))

    value, best, delta = found.T
    solution = Solution.empty(n, technology.generators, INFEASIBLE)
    solution.status[best >= 0] = np.where(np.isfinite(value[best >= 0]), OPTIMAL, UNBOUNDED)
    solved = np.flatnonzero(solution.is_optimal)
    solution.score[solved] = sign * value[solved]
    solution.weights = _weights(technology, n, solved, points[best[solved].astype(int)], delta)
    return solution


def reaches(points: np.ndarray, origin: np.ndarray, step: np.ndarray) -> np.ndarray:
    """How many steps each signed point allows each unit, and −∞ where it cannot be compared."""
    lengths = np.empty((len(origin), len(points)))
    kernels.reaches(_for_kernel(points.T), _for_kernel(origin), _for_kernel(step), lengths)
    return lengths


def farthest(
    points: np.ndarray,
    is_barred: np.ndarray,
    origin: np.ndarray,
    step: np.ndarray,
    found: np.ndarray,
) -> None:
    """The search along a ray where points cannot be scaled."""
    points = np.asfortranarray(points)
    for rows in blocks(len(origin), len(points), _CACHED_PAIRS):
        run = slice(rows[0], rows[-1] + 1)
        lengths = reaches(points, origin[run], step[run])
        np.copyto(lengths, -np.inf, where=is_barred[run])
        best = lengths.argmax(axis=1)
        found[run, 0], found[run, 2] = lengths[rows - rows[0], best], 1
        found[run, 1] = np.where(found[run, 0] > -np.inf, best, -1)


def _search(
    walk: Enumeration, technology: Technology
) -> tuple[Callable[..., None], list[np.ndarray], tuple, int]:
    """A kernel that maximises, its arrays per unit, its other arguments, and the score's sign."""
    (m, s, _), signs = technology.widths, technology.signs
    least, most = RETURNS_TO_SCALE[technology.rts]
    is_rigid = least == most and not technology.has_bads
    if isinstance(walk, AlongHyperbola):
        return kernels.hyperbola, [walk.data], (walk.is_fixed.copy(), least, most), -1
    if isinstance(walk, AlongRay):
        per_unit = [walk.origin * signs, walk.step]
        if is_rigid:
            return farthest, per_unit, (), walk.sign
        lines = np.empty((2, 2 * len(signs) + 1, 2))
        return kernels.scaled_ray, per_unit, (m, s, least, most, lines), walk.sign
    divisor = np.zeros(walk.gain.shape) if walk.divisor is None else walk.divisor
    per_unit = [walk.origin, walk.limit, walk.sign * walk.gain, divisor]
    per_unit, start = [array * signs for array in per_unit], float(walk.sign * walk.start)
    if is_rigid:
        if walk.tolerance:
            per_unit[1] += walk.tolerance * np.abs(per_unit[1])
        return kernels.best_point, per_unit, (start,), walk.sign
    shared = (start, m, s, least, most, max(walk.tolerance, kernels.ROUNDING))
    return kernels.best_scaled_point, per_unit, shared, walk.sign


def _weights(
    technology: Technology, n: int, units: np.ndarray, points: np.ndarray, delta: np.ndarray
) -> sparse.csr_array:
    shape = (n, len(technology.generators))
    weights = sparse.csr_array((delta[units], (units, points)), shape)
    if technology.has_idle_shares:
        idle = np.maximum(1 - delta[units], 0)
        weights += sparse.csr_array((idle, (units, points + len(technology.points))), shape)
    weights.eliminate_zeros()
    return weights


def _for_kernel(array: np.ndarray) -> np.ndarray:
    """One memory layout, so that each kernel is compiled once."""
    return np.require(array, float, "CW")
