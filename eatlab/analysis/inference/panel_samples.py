"""Panels like the observed one, drawn from frontiers that are known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from eatlab.analysis.inference.distance import DistanceFunction, check_inefficiency
from eatlab.analysis.inference.panels import normal_scores
from eatlab.analysis.inference.population import Population
from eatlab.analysis.productivity.periods import Panel
from eatlab.models.dea import DEA

# The rows of a table of distances: from which period's frontier each observation is measured.
PREVIOUS, OWN, NEXT, OWN_VARIABLE_RETURNS = range(4)
# A period's spread leans towards that of all periods, which counts as this many units.
_PRIOR_UNITS = 3
_TINY = 1e-9


class PanelDistances:
    """The distances that a Malmquist index is made of, for the observed rows."""

    def __init__(self, panel: Panel, measure: str, options: Mapping[str, Any]) -> None:
        self.panel, self.periods = panel, [panel.during(k, k) for k in range(len(panel.periods))]
        self.function = DistanceFunction(panel.model, panel.rows, measure, options)
        self.variable_returns = DistanceFunction(DEA(), panel.rows, measure, options)

    def by_period(self, points: np.ndarray) -> np.ndarray:
        """With each period's frontier made of its own rows of these points."""
        table, panel = np.full((4, len(points)), np.nan), self.panel
        for period, own in enumerate(self.periods):
            near = panel.during(period - 1, period + 1)
            found = self.function.from_frontier_of(points[own], near)
            table[OWN + period - panel.period[near], near] = found
            found = self.variable_returns.from_frontier_of(points[own], own)
            table[OWN_VARIABLE_RETURNS, own] = found
        return table

    def pooled(self, points: np.ndarray) -> np.ndarray:
        """With one frontier, made of all these points, for every period."""
        found = self.function.from_frontier_of(points)
        return np.array([found, found, found, self.variable_returns.from_frontier_of(points)])

    def paths(self, values: np.ndarray) -> pd.DataFrame:
        """The rows' values, by unit and period."""
        paths = np.full((len(self.panel.units), len(self.periods)), np.nan)
        paths[self.panel.unit, self.panel.period] = values
        return pd.DataFrame(paths)

    def normal(self, root: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A normal number for each row. Within a unit, they have the covariance with this root."""
        panel = self.panel
        return (rng.normal(size=(len(panel.units), len(root))) @ root.T)[panel.unit, panel.period]


class SmoothPanels:
    """One smooth frontier is fitted to all periods, with a level for each.

    A level cancels from the error of every distance, so the samples share one frontier. Each period
    has its own amount of inefficiency, and a unit's gaps are correlated as the observed ones are.
    """

    def __init__(self, distances: PanelDistances) -> None:
        function, self.period = distances.function, distances.panel.period
        levels = self.period[:, None] == np.arange(1, len(distances.periods))
        self.distances, self.population = distances, Population.of(function, 1.0 * levels)
        self.truth = distances.pooled(self.population.at(0))

        population, counts = self.population, np.bincount(self.period)
        residuals = (population.fit.gaps - population.centre) / population.spread
        excess = residuals - residuals.min() + _TINY
        means = np.bincount(self.period, excess) / counts
        relative = excess / means[self.period]
        self.pool = np.sort(relative) / (relative.std() or 1)
        # A period's level can pass for inefficiency, so the amount of that is read from the spread.
        squares = np.bincount(self.period, np.square(excess - means[self.period]))
        freedom = counts - 1 + _PRIOR_UNITS
        spreads = np.sqrt((squares + _PRIOR_UNITS * residuals.var()) / freedom)
        self.scales = population.widening * population.spread * spreads[self.period]
        self.scale_errors = freedom**-0.5
        correlations = distances.paths(normal_scores(relative)).corr().fillna(0)
        root = _root(np.maximum(correlations.to_numpy(), np.eye(len(counts))))
        self.root = root / np.linalg.norm(root, axis=1, keepdims=True)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        ranks = ndtr(self.distances.normal(self.root, rng))
        gaps = np.interp(ranks, np.linspace(0, 1, len(ranks)), self.pool)
        factors = np.exp(self.scale_errors * (self.root @ rng.normal(size=len(self.root))))
        return self.population.at(self.scales * factors[self.period] * gaps)


class KernelPanels:
    """Simar and Wilson (1999): a unit is dealt another's distances, blurred by a normal kernel."""

    def __init__(self, distances: PanelDistances) -> None:
        self.distances, self.truth = distances, distances.by_period(distances.function.data)
        check_inefficiency(self.truth[OWN])
        paths = distances.paths(self.truth[OWN] - 1)
        self.paths, self.root = paths.to_numpy(), _root(paths.cov().fillna(0).to_numpy())
        self.bandwidth = (4 / (5 * len(paths))) ** (1 / 6)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        distances, own, n = self.distances, self.truth[OWN], len(self.paths)
        function, panel = distances.function, distances.panel
        excess = self.paths[rng.integers(n, size=n)][panel.unit, panel.period]
        for rows in distances.periods:
            missing = rows[np.isnan(excess[rows])]
            excess[missing] = rng.choice(own[rows], len(missing)) - 1
        excess += self.bandwidth * distances.normal(self.root, rng)
        drawn = 1 + np.abs(excess) / np.hypot(1, self.bandwidth)
        return function.moved(function.distance * drawn / own)


def _root(covariance: np.ndarray) -> np.ndarray:
    """Units that miss some periods can give a matrix with negative variances, which count as 0."""
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
