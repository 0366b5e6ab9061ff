"""Points in nested boxes, so that a search can skip every box whose best corner is not enough.

This keeps scoring far below quadratic where most units are efficient and the columns are few.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from eatlab._runtime import kernel

_LEAF = 12
DEEPEST = 64
NONE_BARRED = np.empty((0, 0), bool)


def nesting(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows, and the edges of its runs, from cutting in half again and again."""
    edges, rows = np.array([0, len(points)]), np.arange(len(points))
    if len(points) <= 4 * _LEAF:
        return rows, edges
    # In ranks, a column counts for how well it tells the points apart, whatever its scale.
    ranks = np.column_stack(
        [np.searchsorted(np.sort(values), values) for values in points.T]
    ) / len(points)
    while edges[1] > _LEAF:
        sizes, values = np.diff(edges), ranks[rows]
        sums, squares = (np.add.reduceat(v, edges[:-1]) for v in (values, values**2))
        widest = (squares - sums**2 / sizes[:, None]).argmax(axis=1)
        box = np.repeat(np.arange(len(sizes)), sizes)
        rows = rows[np.argsort(box + values[np.arange(len(rows)), widest[box]])]
        edges = np.insert(edges, range(1, len(edges)), edges[:-1] + sizes // 2)
    return rows, edges


class Index(NamedTuple):
    """Box k holds boxes 2k and 2k + 1. The j-th leaf holds the points `edges[j]` to `edges[j + 1]`.

    `lows` has each box's least values and then the points themselves, so one formula serves both.
    `rows` says which row each point was.
    """

    edges: np.ndarray
    lows: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray) -> Index:
        rows, edges = nesting(points)
        levels = [np.ascontiguousarray(points[rows], float)]
        levels.append(np.minimum.reduceat(levels[0], edges[:-1]))
        while len(levels[-1]) > 1:
            levels.append(np.minimum(levels[-1][::2], levels[-1][1::2]))
        return cls(edges, np.concatenate([levels[-1], *levels[::-1]]), rows)

    def farthest(self, is_barred: np.ndarray, origin: np.ndarray, step: np.ndarray) -> np.ndarray:
        """For each unit: the largest t with point + t·step ≤ origin, that point or −1, and a 1."""
        return self._search(True, 0.0, is_barred, origin, step, step, step)

    def best(self, start: float, is_barred: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        """The same for the value of `BestPoint`, given its origin, limit, gain and divisor."""
        return self._search(False, start, is_barred, *arrays)

    def _search(
        self, is_ray: bool, start: float, is_barred: np.ndarray, *arrays: np.ndarray
    ) -> np.ndarray:
        """Less is better in every column. `is_barred` has a row for each unit, or no rows."""
        origin, limit, gain, divisor = (np.require(a, float, "CW") for a in arrays)
        stack, found = np.empty((DEEPEST, 2)), np.ones((len(origin), 3))
        _best(*self, is_barred, origin, limit, gain, divisor, is_ray, start, stack, found)
        return found


@kernel
def _best(
    edges: np.ndarray,
    lows: np.ndarray,
    rows: np.ndarray,
    is_barred: np.ndarray,
    origin: np.ndarray,
    limit: np.ndarray,
    gain: np.ndarray,
    divisor: np.ndarray,
    is_ray: bool,
    start: float,
    stack: np.ndarray,
    found: np.ndarray,
) -> None:
    """Depth first, the more promising box first."""
    n_leaves = len(edges) - 1
    for i in range(len(origin)):
        best, winner, size = -math.inf, -1, 1
        stack[0, 0], stack[0, 1] = 1, math.inf
        while size:
            size -= 1
            box, promise = int(stack[size, 0]), stack[size, 1]
            if promise <= best:
                continue
            first, last = 2 * box, 2 * box + 2
            if box >= n_leaves:
                first, last = (
                    2 * n_leaves + edges[box - n_leaves],
                    2 * n_leaves + edges[box - n_leaves + 1],
                )
            for j in range(first, last):
                value, above, below, n_beyond = math.inf, start, 1.0, 0
                if is_ray:
                    for k in range(lows.shape[1]):
                        room = origin[i, k] - lows[j, k]
                        if limit[i, k] > 0:
                            value = min(value, room / limit[i, k])
                        else:
                            n_beyond += room < 0
                else:
                    for k in range(lows.shape[1]):
                        n_beyond += lows[j, k] > limit[i, k]
                    for k in range(0 if n_beyond else lows.shape[1]):
                        above += gain[i, k] * (lows[j, k] - origin[i, k])
                        below += divisor[i, k] * (lows[j, k] - origin[i, k])
                    value = above / below
                if n_beyond or value <= best:
                    continue
                if box < n_leaves:
                    stack[size, 0], stack[size, 1] = j, value
                    if (
                        j > first
                        and size
                        and stack[size - 1, 0] == first
                        and stack[size - 1, 1] >= value
                    ):
                        stack[size, 0], stack[size, 1] = first, stack[size - 1, 1]
                        stack[size - 1, 0], stack[size - 1, 1] = j, value
                    size += 1
                elif not (len(is_barred) and is_barred[i, rows[j - 2 * n_leaves]]):
                    best, winner = value, rows[j - 2 * n_leaves]
        found[i, 0], found[i, 1] = best, winner
