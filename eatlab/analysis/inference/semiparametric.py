"""eatlab's own tests: statistics of the whole sample, against samples in which the null is true."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from eatlab.analysis.inference.distance import DistanceFunction
from eatlab.analysis.inference.population import Population
from eatlab.analysis.inference.resampling import Experiment, Resampler
from eatlab.analysis.inference.verdict import SIGNIFICANT, Outcome

SOURCE = "eatlab's own, which resamples from the smooth frontier with the null imposed"
# The departures at which power is estimated.
CONVEX_RETURNS, DECREASING_RETURNS, MORE_INEFFICIENCY = 1.5, 0.8, 1.5
N_RESAMPLES, N_POWER_DRAWS = 599, 20
# A mean over this many units, of all sizes, says nearly as much as one over all of them.
_MAX_SCORED = 500
# The fit's errors take its choice of terms as given, and so are too small.
_ERROR_MARGIN = 1.5
# A fit has its error in it already. A whole second one would add hollows, which flatter the power.
_POWER_MARGIN = 0.5
_TIE = 1e-9


def scored_rows(n: int) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, _MAX_SCORED)).round().astype(int)


def upper_pvalue(observed: np.ndarray, draws: np.ndarray) -> float:
    """The least p-value of the statistics in the columns, adjusted for their number by Šidák."""
    n_beyond = (~(draws < observed - _TIE)).sum(axis=0)
    return float(1 - (1 - (1 + n_beyond.min()) / (1 + len(draws))) ** draws.shape[1])


def power_between(
    null: Experiment, alternative: Experiment, resampler: Resampler, tail: float = SIGNIFICANT
) -> float:
    """The power of the best statistic, by a normal approximation to a few draws of each."""
    lower, upper = (resampler.repeat(draw, N_POWER_DRAWS, "Power") for draw in (null, alternative))
    critical = lower.mean(axis=0) - ndtri(tail / lower.shape[1]) * lower.std(axis=0) + _TIE
    return float(ndtr((upper.mean(axis=0) - critical) / (upper.std(axis=0) + _TIE**2)).max())


def convexity(
    null: DistanceFunction, other: DistanceFunction, resampler: Resampler, count: int
) -> Outcome:
    """Whether DEA's frontier lies further out than FDH's, beyond chance."""
    population, rows = Population.best_fitting(null), scored_rows(len(null))
    excess = partial(_mean_excess, null, other, rows)

    def under(world: Population, margin: float = _ERROR_MARGIN) -> Experiment:
        def draw(rng: np.random.Generator) -> list[float]:
            by_scores = excess(world, world.draw_gaps(rng))
            # FDH is too noisy to show a shallow hollow among several inputs. The smooth fit is not.
            fitted = world.with_heights(world.heights + margin * world.draw_error(rng))
            return [by_scores, _hollowness(fitted, rows)]

        return draw

    observed = np.array([excess(population, population.gaps), _hollowness(population, rows)])
    draws = resampler.repeat(under(population.enveloped()), count, "Resampling")
    tilted = population.with_returns(CONVEX_RETURNS)
    power = power_between(under(tilted.enveloped()), under(tilted, _POWER_MARGIN), resampler)
    return Outcome(observed[0], upper_pvalue(observed, draws), power)


def constant_returns(
    null: DistanceFunction, other: DistanceFunction, resampler: Resampler, count: int
) -> Outcome:
    """Whether DEA's cone lies outside its hull, or the smooth frontier's gaps drift with scale.

    Wasted inputs make the largest units inefficient, which looks like falling returns to a frontier
    of the outputs. So of two plausible orientations, the one nearer to the null counts.
    """
    fits = [(one, *one.scale_drift()) for one in Population.plausible(null)]
    population, drift, weights = min(fits, key=lambda fit: abs(fit[1]))
    drifts = [fit[1] for fit in fits]
    excess = partial(_mean_excess, null, other, scored_rows(len(null)))

    def under(world: Population, true_drift: float = 0) -> Experiment:
        def draw(rng: np.random.Generator) -> list[float]:
            gaps = world.draw_gaps(rng)
            return [excess(world, gaps), abs(true_drift + weights @ (gaps - world.centre))]

        return draw

    is_agreed = min(drifts) * max(drifts) > 0
    observed = np.array([excess(population, population.gaps), abs(drift) * is_agreed])
    draws = resampler.repeat(under(population.enveloped()), count, "Resampling")
    # As far as the orientations disagree, one of them would hide a departure.
    visible = max(1 - DECREASING_RETURNS - np.ptp(drifts), 0)
    tilted = population.with_returns(1 - visible)
    power = power_between(under(tilted.enveloped()), under(tilted, visible), resampler)
    return Outcome(observed[0], upper_pvalue(observed, draws), power)


def _mean_excess(
    first: DistanceFunction,
    second: DistanceFunction,
    rows: np.ndarray,
    population: Population,
    gaps: np.ndarray,
) -> float:
    return population.mean_found(first, gaps, rows) - population.mean_found(second, gaps, rows)


def _hollowness(population: Population, rows: np.ndarray) -> float:
    """The mean log distance from a frontier to its own convex hull."""
    return float((population.envelope_heights(rows) - population.heights[rows]).mean())


def mean_test(groups: Sequence[DistanceFunction], resampler: Resampler, count: int) -> Outcome:
    """Each group keeps its units and its frontier, and both draw their gaps from one pool.

    So the draws have each group's own bias, which depends on its size and its frontier.
    """
    populations = [Population.of(group) for group in groups]
    first, second = (group.additive(group.distance).mean() for group in groups)
    pool = np.sort(
        np.concatenate([one.widening * one.residuals / one.residuals.std() for one in populations])
    )
    spreads = np.array([one.spread.mean() * (one.residuals.std()) for one in populations])
    common = np.average(spreads, weights=list(map(len, groups)))
    nulls = [one.with_gaps_from(pool, common) for one in populations]
    draws = resampler.repeat(partial(_difference, nulls), count, "Resampling")
    # A directional distance also depends on the frontier's slope, so equal gaps can differ in it.
    draws -= nulls[0].mean_distance() - nulls[1].mean_distance()
    error = first - second - draws.mean()
    pvalue = upper_pvalue(np.abs([error]), np.abs(draws - draws.mean()))
    # Noise is part of each distance too, and does not grow with inefficiency.
    inefficiency = np.mean([one.centre.mean() for one in populations])
    factor = 1 + (MORE_INEFFICIENCY - 1) * min(inefficiency / (-pool[0] * common + _TIE), 1)
    # The null of a sample with that departure would have the groups' mean spread.
    between = np.average([factor, 1], weights=list(map(len, groups))) * common
    mistaken = [one.with_gaps_from(pool, between) for one in populations]
    worse = [populations[0].with_gaps_from(pool, factor * common), nulls[1]]
    power = power_between(
        partial(_difference, mistaken), partial(_difference, worse), resampler, SIGNIFICANT / 2
    )
    return Outcome(error, pvalue, power, is_first_lower=error < 0)


def _difference(populations: Sequence[Population], rng: np.random.Generator) -> list[float]:
    first, second = (_mean_of_sample(one, rng) for one in populations)
    return [first - second]


def _mean_of_sample(population: Population, rng: np.random.Generator) -> float:
    function, centre = population.function, population.centre
    found = population.mean_found(function, population.draw_gaps(rng), np.arange(len(function)))
    # Another sample would also have other sizes, and inefficiency can vary with size.
    by_sizes = (rng.choice(centre, len(centre)) - centre).mean()
    return found + by_sizes * population.dependence.design_effect**0.5
