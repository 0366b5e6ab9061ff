"""Bandwidths, as given or by least-squares cross-validation (Li, Lin and Racine 2013)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from eatlab._runtime import blocks, one_blas_thread, progress
from eatlab.data.table import Table
from eatlab.data.text import counted, listed, quoted
from eatlab.frontiers.pools import Pools

MAX_POOLS = 20_000
SHARES = tuple(k / 20 for k in range(21))
_MAX_POINTS = 1000
_TIE = 1e-10

Loss = Callable[[np.ndarray], float]


def choose(
    name: str,
    value: Any,
    environment: Table,
    loss: Callable[[Pools], Loss],
    shares: tuple[float, ...] = SHARES,
) -> np.ndarray:
    """A bandwidth for each column: the given ones, or for "cv" those with the least loss.

    `shares` are the values of λ to try. If there is only one, it also replaces any given λ.
    """
    if not isinstance(value, str):
        return checked(name, value, environment, shares)
    if value != "cv":
        raise ValueError(f"{name} must be 'cv' or numbers, not {quoted(value)}.")
    if len(pools := Pools.of(environment)) > MAX_POOLS:
        raise ValueError(
            f"{name}='cv' compares at most {MAX_POOLS:,} kinds of unit, and the categories of "
            f"{listed(environment.columns[list(environment.categories)])} make {len(pools):,}. "
            "Merge some categories, or cross-validate on a sample and pass the result."
        )
    grids = [_grid(environment, k, shares) for k in range(environment.width)]
    return _search(grids, loss(pools))


def checked(
    name: str, value: Any, environment: Table, shares: tuple[float, ...] = SHARES
) -> np.ndarray:
    columns = environment.columns
    if isinstance(value, Mapping | pd.Series):
        by_position = {environment.position(key): item for key, item in value.items()}
        value = [by_position[k] for k in sorted(by_position)]
    values = list(value) if types.is_list_like(value) else [value] * len(columns)
    if len(values) != len(columns):
        raise ValueError(
            f"{name} has {counted(len(values), 'value')}. Give one for each of {listed(columns)}."
        )
    if len(shares) == 1:
        values = [shares[0] if k in environment.categories else v for k, v in enumerate(values)]
    for k, item in enumerate(values):
        is_number = isinstance(item, Real) and not isinstance(item, bool)
        is_share = k in environment.categories
        if not is_number or not (0 <= item <= 1 if is_share else item > 0):
            wanted = "from 0 to 1, since it is categorical" if is_share else "above 0"
            raise ValueError(
                f"{name} for {quoted(columns[k])} is {quoted(item)}. It must be a number {wanted}."
                " A mapping by name gives each column its own."
            )
    return np.array(values, float)


def _grid(environment: Table, column: int, shares: tuple[float, ...]) -> np.ndarray:
    """The values to try, rising."""
    if column in environment.categories:
        return np.array(shares)
    values = environment.values[:, column]
    if not np.ptp(values):
        return np.array([math.inf])
    return np.append(values.std(ddof=1) * 2 ** (np.arange(-12, 13) / 4), math.inf)


@one_blas_thread()
def _search(grids: list[np.ndarray], loss: Loss) -> np.ndarray:
    """One column at a time, from h = sd and λ = 0.5, until nothing changes."""
    best, seen = tuple(grid[(len(grid) - 1) // 2] for grid in grids), set()
    with progress(None, "Choosing bandwidths", "trials") as advance:

        @cache
        def loss_at(bandwidths: tuple[float, ...]) -> float:
            advance(1)
            return loss(np.array(bandwidths))

        while best not in seen:
            seen.add(best)
            for k, grid in enumerate(grids):
                trials = [(*best[:k], value, *best[k + 1 :]) for value in grid]
                losses = np.array([loss_at(trial) for trial in trials])
                best = trials[np.flatnonzero(losses <= losses.min() * (1 + _TIE) + 1e-28)[-1]]
    return np.array(best)


class DistributionLoss:
    """The leave-one-out error of estimating, given the environment, who is at most whom.

    `signed` has a row per unit, in which less is better in every column.
    """

    def __init__(self, signed: np.ndarray, pools: Pools, kernel: str) -> None:
        n, self.pools, self.kernel = len(signed), pools, kernel
        order = np.lexsort([*signed.T[::-1], pools.labels])
        points = order[np.linspace(0, n - 1, min(n, _MAX_POINTS)).round().astype(int)]
        self.point_pools = pools.labels[points]
        # For each pool and point, the share of the pool's units that are at most that point.
        self.shares = np.empty((len(pools), len(points)))
        for run in blocks(len(points), n):
            is_at_most = np.ones((n, len(run)), bool)
            for values in signed.T:
                is_at_most &= values[:, None] <= values[points[run]]
            self.shares[:, run] = pools.means(is_at_most)
        self.within = pools.counts * (self.shares * (1 - self.shares)).sum(axis=1)

    def __call__(self, bandwidths: np.ndarray) -> float:
        n, total = len(self.pools.labels), 0.0
        if n < 2:
            return total
        for rows, weights in self.pools.neighbours(bandwidths, self.kernel):
            # Pools are sorted, so a narrow window is a short run of them.
            used, mass = np.flatnonzero(weights.any(axis=0)), weights.sum(axis=1)
            band = slice(used[0], used[-1] + 1)
            gaps = (weights[:, band] / mass[:, None]) @ self.shares[band]
            gaps -= self.shares[rows[0] : rows[-1] + 1]
            # Leaving a unit out moves its pool's share away from it.
            stretch = 1 + 1 / np.maximum(mass, 1)
            total += self.pools.counts[rows] @ np.vecdot(gaps, gaps)
            total += self.within[rows] @ stretch**2
            # A unit is not judged at its own point.
            points = np.flatnonzero((self.point_pools >= rows[0]) & (self.point_pools <= rows[-1]))
            own = self.point_pools[points] - rows[0]
            errors = (1 - self.shares[rows[own], points]) * stretch[own] - gaps[own, points]
            total -= errors @ errors
        return max(float(total), 0.0) / (len(self.point_pools) * (n - 1))
