"""eatlab's own test of whether circumstances move the frontier, or only the gaps from it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import optimize
from scipy.special import expit, log_ndtr, ndtri_exp

from eatlab.analysis.inference.distance import DistanceFunction
from eatlab.analysis.inference.panels import Dependence
from eatlab.analysis.inference.population import Population
from eatlab.analysis.inference.regressors import Design
from eatlab.analysis.inference.resampling import Resampler
from eatlab.analysis.inference.semiparametric import (
    power_between,
    scored_rows,
    upper_pvalue,
)
from eatlab.analysis.inference.verdict import Outcome
from eatlab.core.barred import Barred
from eatlab.core.windows import Windows
from eatlab.data.table import Table

# The shift of the log frontier, for each standard deviation of Z, at which power is estimated.
SHIFT = 0.3
# Under the null, units come near the frontier in all circumstances: the most common gap is at most
# this many standard deviations from it. With no bound, any shift could pass for inefficiency.
_MAX_SHAPE = 3.5
_WINDOW_SHARE = 0.3
_FLOOR_SLOPES = np.linspace(0, 1.5, 31)
# The observed gaps have the error of the smooth fit. Drawn floors gain this many standard errors.
_FLOOR_MARGIN = 2


def usual_bandwidths(environment: Table) -> list[float]:
    """Windows of about 30% of the units. Cross-validation would fit them to chance patterns."""
    numeric = [k for k in range(environment.width) if k not in environment.categories]
    values, bandwidths = (
        environment.values[scored_rows(len(environment))],
        [0.0] * environment.width,
    )
    for k in numeric:
        between = np.abs(values[:, k, None] - values[:, k])
        width = np.quantile(between, _WINDOW_SHARE ** (1 / len(numeric)))
        bandwidths[k] = max(width, between[between > 0].min(initial=np.inf) / 2)
    return bandwidths


@dataclass(frozen=True, eq=False)
class _Outside(Barred):
    """The units outside each window, worked out once for all resamples."""

    is_inside: np.ndarray = field(kw_only=True)

    def __bool__(self) -> bool:
        return True

    def take(self, rows: np.ndarray) -> _Outside:
        return replace(self, is_inside=self.is_inside[rows])

    def weights(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.is_inside[rows, points]


@dataclass(frozen=True, eq=False)
class _SeparableGaps:
    """A normal distribution truncated at the frontier, whose scale and shape vary with Z."""

    scale: np.ndarray
    shape: np.ndarray
    dependence: Dependence

    @classmethod
    def fitted(cls, gaps: np.ndarray, design: np.ndarray, population: Population) -> _SeparableGaps:
        gaps = gaps - gaps.min() + gaps.std() / len(gaps)
        unit = population.spread * max((gaps / population.spread).mean(), 1e-9)
        relative, k = gaps / unit, design.shape[1]
        # A faint penalty keeps the fit finite, as the exponential is a limit of this family.
        penalty = np.tile(np.append(0.1, np.ones(k - 1)), 2)

        def parts(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            log_scale, excess = design @ coefficients[:k], design @ coefficients[k:]
            return (
                log_scale,
                _MAX_SHAPE - np.logaddexp(0, _MAX_SHAPE - excess),
                expit(_MAX_SHAPE - excess),
            )

        def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            log_scale, shape, shape_slope = parts(coefficients)
            standard, log_mass = relative * np.exp(-log_scale), log_ndtr(shape)
            residual, hazard = (
                standard - shape,
                np.exp(-(shape**2) / 2 - log_mass) / np.sqrt(2 * np.pi),
            )
            value = (residual**2 / 2 + log_mass + log_scale).sum() + penalty @ coefficients**2 / 2
            slopes = np.array([1 - residual * standard, (hazard - residual) * shape_slope]) @ design
            return value, slopes.ravel() + penalty * coefficients

        best = optimize.minimize(loss, np.zeros(2 * k), jac=True, method="L-BFGS-B").x
        log_scale, shape, _ = parts(best)
        return cls(unit * np.exp(log_scale), shape, population.dependence)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        log_tail = np.log1p(-self.dependence.uniform(rng)) + log_ndtr(self.shape)
        return self.scale * (self.shape - ndtri_exp(log_tail))


class _Statistics:
    """How much nearer the frontier comes once it may vary with Z, measured in two ways."""

    def __init__(self, population: Population, windows: Windows, design: np.ndarray) -> None:
        self.population, self.rows = population, scored_rows(len(design))
        self.outside = _Outside(is_inside=windows.around(windows.environment.values[self.rows]) > 0)
        self.margin = _FLOOR_MARGIN * np.median(population.standard_errors)
        self.design, self.inverse = design, np.linalg.pinv(design)

    def __call__(self, gaps: np.ndarray) -> list[float]:
        return [self._by_windows(gaps), self._by_floor(gaps)]

    def of_null(self, distribution: _SeparableGaps, rng: np.random.Generator) -> list[float]:
        by_windows, by_floor = self(distribution.draw(rng))
        return [by_windows, by_floor + self.margin]

    def _by_windows(self, gaps: np.ndarray) -> float:
        mean = partial(self.population.mean_found, self.population.function, gaps, self.rows)
        return mean() - mean(self.outside)

    def _by_floor(self, gaps: np.ndarray) -> float:
        """The mean rise of a floor under the gaps, when it may follow their regression on Z.

        Unlike the scores within windows, this loses nothing to the number of columns.
        """
        trend = self.design @ (self.inverse @ gaps) - gaps.mean()
        return (gaps - np.outer(_FLOOR_SLOPES, trend)).min(axis=1).max() - gaps.min()


def separability(
    function: DistanceFunction, windows: Windows, resampler: Resampler, count: int
) -> Outcome:
    design = _with_squares(Design.of(windows.environment).matrix)
    population = Population.best_fitting(function, design[:, 1:])
    statistics = _Statistics(population, windows, design)
    null = _SeparableGaps.fitted(population.gaps, design, population)
    draws = resampler.repeat(partial(statistics.of_null, null), count, "Resampling")
    observed = np.array(statistics(population.gaps))

    plain = _SeparableGaps.fitted(population.fit.gaps, design[:, :1], population)
    shift = SHIFT * design[:, 1]
    mistaken = _SeparableGaps.fitted(population.fit.gaps + shift, design, population)
    power = power_between(
        partial(statistics.of_null, mistaken),
        lambda rng: statistics(plain.draw(rng) + shift),
        resampler,
    )
    return Outcome(observed[0], upper_pvalue(observed, draws), power)


def _with_squares(design: np.ndarray) -> np.ndarray:
    """Also a square for each column of more than two values, so that an effect may bend."""
    squares = [column**2 for column in design.T if len(np.unique(column)) > 2]
    return np.column_stack(
        [design, *((square - square.mean()) / square.std() for square in squares)]
    )
