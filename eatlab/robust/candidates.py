"""Order-m and order-α: summaries of how far each other unit lets a unit go along its ray."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eatlab._runtime import kernel
from eatlab.efficiency import enumeration
from eatlab.efficiency.windows import NOTHING_BARRED, Barred, blocks

_NO_ORDER, _NO_WEIGHTS = np.empty((0, 0), np.int64), np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Candidates:
    """`points`, `origin` and `step` are signed, so that less is better in every column."""

    points: np.ndarray
    origin: np.ndarray
    step: np.ndarray
    barred: Barred = NOTHING_BARRED

    def take(self, rows: np.ndarray) -> Candidates:
        barred = self.barred.take(rows)
        return replace(self, origin=self.origin[rows], step=self.step[rows], barred=barred)

    def summarise(
        self,
        is_quantile: bool,
        settings: Any,
        draws: np.ndarray | None = None,
        advance: Callable[[int], None] = lambda _: None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The steps to the frontier by unit, row of `draws` and setting; and each unit's N.

        A row of `draws` weighs the points, as a resample does. An empty set gives NaN.
        """
        n, everyone = len(self.points), np.arange(len(self.points))
        points = np.asfortranarray(self.points)
        is_plain = draws is None and not self.barred
        draws = np.ones((1, n)) if draws is None else np.require(draws, float, "CW")
        lengths = np.empty((len(self.origin), len(draws), len(settings)))
        counts, settings = np.empty(len(self.origin), np.int64), np.array(settings, float)
        for rows in blocks(len(self.origin), n * (1 + len(draws) // 50), pairs=100_000):
            reaches = enumeration.reaches(points, self.origin[rows], self.step[rows])
            order, weights = _NO_ORDER, _NO_WEIGHTS
            if is_plain:
                reaches.sort(axis=1)
            else:
                weights = self.barred.weights(rows[:, None], everyone)
                reaches[weights == 0] = -math.inf
                order = reaches.argsort(axis=1)
                reaches = np.take_along_axis(reaches, order, axis=1)
            results = lengths[rows[0] :], counts[rows[0] :]
            _summarise(reaches, order, weights, draws, is_quantile, settings, np.ones(n), *results)
            advance(len(rows))
        return lengths, counts


@kernel
def _summarise(
    reaches: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    is_quantile: bool,
    settings: np.ndarray,
    mass: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Each row of `reaches` rises. With no `order`, all weights are 1."""
    n = reaches.shape[1]
    for i in range(len(reaches)):
        first = np.searchsorted(reaches[i], -math.inf, side="right")
        counts[i] = n - first
        for b in range(len(draws)):
            total, last = float(n - first), n
            if len(order):
                total, last = 0.0, first
                for k in range(first, n):
                    mass[k] = weights[i, order[i, k]] * draws[b, order[i, k]]
                    total += mass[k]
                    last = k + 1 if mass[k] > 0 else last
            values, masses = reaches[i, first:last], mass[first:last]
            for s in range(len(settings)):
                if total == 0:
                    lengths[i, b, s] = math.nan
                elif is_quantile:
                    lengths[i, b, s] = _quantile(values, masses, total, settings[s])
                else:
                    lengths[i, b, s] = _expected_best(values, masses, total, int(settings[s]))


@kernel
def _expected_best(values: np.ndarray, masses: np.ndarray, total: float, m: int) -> float:
    """The best value, less each gap times the chance that all m draws fall below it."""
    result, above = values[-1], 0.0
    for k in range(len(values) - 1, 0, -1):
        above += masses[k]
        chance = (1 - above / total) ** m
        if chance < 1e-20:
            break
        result -= (values[k] - values[k - 1]) * chance
    return result


@kernel
def _quantile(values: np.ndarray, masses: np.ndarray, total: float, alpha: float) -> float:
    above, lowest = 0.0, values[-1]
    for k in range(len(values) - 1, -1, -1):
        if masses[k] > 0:
            above, lowest = above + masses[k], values[k]
            # The margin makes 1 − 0.95 count as one twentieth.
            if alpha == 1 or above / total > 1 - alpha + 1e-12:
                break
    return lowest
