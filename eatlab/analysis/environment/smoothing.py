"""Local linear regression with a Gaussian kernel, and weights for categories."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from eatlab._runtime import blocks
from eatlab.core.windows import Windows
from eatlab.data.table import Table
from eatlab.frontiers import bandwidths
from eatlab.frontiers.pools import Pools

_SINGULAR = 1e-10


class LocalLinear:
    """`numeric` lists the regressors that have a slope."""

    def __init__(self, regressors: Table, response: np.ndarray, smoothing: Any) -> None:
        self.regressors, self.response = regressors, response
        self.numeric = [k for k in range(regressors.width) if k not in regressors.categories]
        values = regressors.values[:, self.numeric]
        self._centre, spread = values.mean(axis=0), values.std(axis=0)
        self._spread = np.where(spread > 0, spread, 1)
        self.smoothing = bandwidths.choose("smoothing", smoothing, regressors, self._loss_over)

    def at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fitted value at each place, and its slopes."""
        windows = Windows(self.regressors, self.smoothing, "gaussian")
        columns = np.column_stack([self._standard(self.regressors.values), self.response])
        fitted, slopes = np.empty(len(places)), np.empty((len(places), len(self.numeric)))
        for rows in blocks(len(places), columns.size, pairs=100_000):
            weights = windows.around(places[rows])
            planes = _planes(weights, columns, self._standard(places[rows]))
            fitted[rows], slopes[rows] = planes.heights, planes.slopes
        return fitted, slopes / self._spread

    def _standard(self, places: np.ndarray) -> np.ndarray:
        return (places[:, self.numeric] - self._centre) / self._spread

    def _loss_over(self, pools: Pools) -> bandwidths.Loss:
        """The mean squared error of predicting each unit from the others."""
        means, places = pools.means(self.response), self._standard(pools.places.values)
        within = np.bincount(pools.labels, np.square(self.response - means[pools.labels]))
        columns = np.column_stack([places, means])

        def loss(smoothing: np.ndarray) -> float:
            total = 0.0
            for rows, weights in pools.neighbours(smoothing, "gaussian"):
                planes = _planes(weights, columns, places[rows])
                total += pools.counts[rows] @ np.square(planes.heights - means[rows])
                # Leaving a unit out moves its pool's mean away from it.
                total += within[rows] @ np.square(1 + planes.leverages)
            return float(total) / len(self.response)

        return loss


class _Planes(NamedTuple):
    """A plane's leverage is how far its height would follow a unit that stood at its place."""

    heights: np.ndarray
    slopes: np.ndarray
    leverages: np.ndarray


def _planes(weights: np.ndarray, columns: np.ndarray, places: np.ndarray) -> _Planes:
    """For each place and its row of weights, regress the last column on the others.

    Where the weights leave no slope to find, the plane is level and its slopes are NaN.
    """
    r, mass = places.shape[1], weights.sum(axis=1)
    is_alone = mass == 0
    weights[is_alone], mass[is_alone] = 1, len(columns)
    weights /= mass[:, None]
    means = weights @ columns
    gaps = columns.T.copy() - means[:, :, None]
    moments = (gaps[:, :r] * weights[:, None]) @ gaps.transpose(0, 2, 1)
    is_regular = np.linalg.eigvalsh(moments[:, :, :r]).min(axis=1, initial=1) > _SINGULAR
    is_regular &= ~is_alone
    offsets, solved = places - means[:, :r], np.full((len(places), r, 2), np.nan)
    sides = np.stack([moments[:, :, r], offsets], axis=2)
    solved[is_regular] = np.linalg.solve(moments[is_regular, :, :r], sides[is_regular])
    rises, remoteness = np.nansum(solved * offsets[:, :, None], axis=1).T
    return _Planes(means[:, r] + rises, solved[:, :, 0], (1 + remoteness) / np.maximum(mass, 1))
