"""Kernel weights: how much a unit counts when judging another in given circumstances."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eatlab.data.table import Table
from eatlab.efficiency.index import NONE_BARRED

KERNELS = ("epanechnikov", "uniform")
# Pairs of units held at once. This keeps memory linear in the number of units.
_BLOCK_PAIRS = 500_000
# A unit exactly one bandwidth away is outside, whichever way its distance was rounded.
_EDGE = 1e-12


def blocks(n_rows: int, n_columns: int, pairs: int = _BLOCK_PAIRS) -> Iterator[np.ndarray]:
    """Runs of rows, each small enough to compare with every column at once."""
    size = max(1, pairs // max(n_columns, 1))
    return (np.arange(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


@dataclass(frozen=True, eq=False)
class Windows:
    """A bandwidth is a half-width for a numeric column, and λ for a categorical one."""

    environment: Table
    bandwidths: np.ndarray
    kernel: str = "epanechnikov"

    def take(self, rows: np.ndarray) -> Windows:
        return replace(self, environment=self.environment.take(rows))

    def around(self, places: np.ndarray) -> np.ndarray:
        """A row for each place, with the weight of every fitted unit."""
        return self.between(places[:, None], self.environment.values)

    def between(self, places: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The weights of pairs. The arrays broadcast, and their last axis is the columns."""
        weights = self._factor(0, places[..., 0] - others[..., 0])
        for column in range(1, len(self.bandwidths)):
            weights *= self._factor(column, places[..., column] - others[..., column])
        return weights

    def sizes(self, places: np.ndarray) -> np.ndarray:
        """How many fitted units each place's window holds."""
        runs = blocks(len(places), len(self.environment))
        return np.concatenate([np.count_nonzero(self.around(places[k]), axis=1) for k in runs])

    def _factor(self, column: int, gaps: np.ndarray) -> np.ndarray:
        bandwidth = self.bandwidths[column]
        if column in self.environment.unordered:
            return np.where(gaps == 0, 1.0, bandwidth)
        if column in self.environment.categories:
            return bandwidth ** np.abs(gaps)
        with np.errstate(over="ignore"):
            squares = np.square(np.divide(gaps, bandwidth, out=gaps), out=gaps)
        if self.kernel == "gaussian":
            return np.exp(np.multiply(squares, -0.5, out=squares), out=squares)
        is_inside = squares < 1 - _EDGE
        if self.kernel == "uniform":
            return is_inside * 1.0
        # In place, since this is the inner loop of every conditional method.
        np.subtract(1, np.minimum(squares, 1, out=squares), out=squares)
        return np.multiply(squares, is_inside, out=squares)


@dataclass(frozen=True, eq=False)
class Barred:
    """The reference points that each unit may not use.

    These are its `own` one (−1 for none), and all outside the window around its place.
    """

    own: np.ndarray | None = None
    windows: Windows | None = None
    places: np.ndarray | None = None

    def __bool__(self) -> bool:
        return self.own is not None or self.windows is not None

    def take(self, rows: np.ndarray) -> Barred:
        own, places = (None if part is None else part[rows] for part in (self.own, self.places))
        return Barred(own, self.windows, places)

    def weights(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The weight of each point for each unit, and 0 if it is barred. The arrays broadcast."""
        own = np.full(rows.shape, -2) if self.own is None else self.own[rows]
        if self.windows is None or self.places is None:
            return own != points
        weights = self.windows.between(self.places[rows], self.windows.environment.values[points])
        return weights if self.own is None else weights * (own != points)

    def mask(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A row for each of these units, and True for each of these points that it may not use."""
        return self.weights(rows[:, None], points) == 0

    def for_kernel(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        """`mask`, or no rows at all if nothing is barred."""
        return self.mask(rows, points) if self else NONE_BARRED


NOTHING_BARRED = Barred()
