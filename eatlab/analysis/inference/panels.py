"""The rows of a panel that belong to one unit are alike, so they are resampled together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from eatlab.data.roles import period_evidence


def unit_codes(index: pd.Index) -> np.ndarray:
    """A number for each row's unit. Only in a panel, indexed by unit and period, do any repeat."""
    if index.nlevels == 2:
        first, second = (period_evidence(index.names[k], index.unique(k)) for k in (0, 1))
        unit, period = (1, 0) if first > second else (0, 1)
        if len(index.unique(period)) < len(index):
            return pd.factorize(index.get_level_values(unit), use_na_sentinel=False)[0]
    return np.arange(len(index))


def normal_scores(values: np.ndarray) -> np.ndarray:
    return ndtri(rankdata(values) / (len(values) + 1))


@dataclass(frozen=True, eq=False)
class Dependence:
    """A Gaussian copula, in which any two rows of one unit have the same correlation."""

    units: np.ndarray
    correlation: float

    @classmethod
    def of(cls, index: pd.Index, residuals: np.ndarray) -> Dependence:
        units, n = unit_codes(index), len(index)
        sizes = np.bincount(units)
        if len(sizes) == n:
            return cls(units, 0.0)
        scores = normal_scores(residuals)
        products = np.square(np.bincount(units, scores)).sum() - scores @ scores
        mean_product = products / (sizes @ (sizes - 1))
        return cls(units, float(np.clip(mean_product / (scores.var() or 1), 0, 1)))

    @property
    def design_effect(self) -> float:
        """The variance of a mean, as a multiple of what it would be with independent rows."""
        sizes = np.bincount(self.units)
        return float(1 + self.correlation * (sizes @ sizes / len(self.units) - 1))

    def uniform(self, rng: np.random.Generator) -> np.ndarray:
        """A number from 0 up to 1 for each row."""
        shared, own = rng.normal(size=(2, len(self.units)))
        normal = self.correlation**0.5 * shared[self.units] + (1 - self.correlation) ** 0.5 * own
        return ndtr(np.minimum(normal, 8))
