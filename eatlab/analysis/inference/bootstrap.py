"""Confidence intervals and bias correction for scores. docs/inference.md gives the methods."""

from __future__ import annotations

import math
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from eatlab._runtime import in_parallel
from eatlab.analysis.inference import resampling
from eatlab.analysis.inference.distance import (
    INEFFICIENT_FROM,
    DistanceFunction,
    check_inefficiency,
)
from eatlab.analysis.inference.errors import score_errors
from eatlab.analysis.inference.population import INTERVAL_SOURCE, interval_method, obstacle
from eatlab.analysis.inference.resampling import Resampler, tails
from eatlab.analysis.templates import data_for
from eatlab.core.explained import Explained
from eatlab.data import sample, settings
from eatlab.data.text import listed, number

METHODS = ("auto", "semiparametric", "calibrated", "smoothed", "subsampling", "naive")
_SOURCES = {
    "semiparametric": INTERVAL_SOURCE,
    "calibrated": "eatlab's own, which errs on the wide side",
    "smoothed": "Simar and Wilson (1998, 2000). It can cover far less than it says",
    "subsampling": (
        "Kneip, Simar and Wilson (2008), but with a fixed size of subsample, and with an "
        "infeasible score counted as efficient. It can cover far less than it says"
    ),
    "naive": "the naive bootstrap, with a normal interval. It can cover far less than it says",
}
_RESAMPLES_PER_WORLD = 100


def bootstrap(
    model: Any,
    X: Any = None,
    Y: Any = None,
    measure: str = "radial_output",
    n_resamples: int | None = None,
    random_state: Any = 0,
    method: str = "auto",
    level: float = 0.95,
    *,
    size: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Each unit's score, corrected for bias, with a confidence interval.

    Parameters
    ----------
    model : FDH, DEA, OrderM or OrderAlpha
    X, Y : DataFrame, Series or array, optional
        By default, the data that the model was fitted on.
    measure : {"radial_output", "radial_input", "directional"}
    n_resamples : int, optional
        By default 1,000 for "semiparametric", and 2,000 for the others.
    random_state : int or Generator
    method : {"auto", "semiparametric", "calibrated", "smoothed", "subsampling", "naive"}
        "semiparametric" and the wider "calibrated" are eatlab's own, and keep their level with
        many variables. "auto" takes the first where it applies. The others are published, and can
        cover far less: "smoothed" is for radial DEA, "subsampling" for FDH and DEA, and "naive"
        for the partial frontiers.
    level : float
    size : int, optional
        The units in a subsample. By default, the square root of their number.
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.
    **options
        `direction` and `fixed`, as in `efficiency()`.

    Returns
    -------
    DataFrame
        `score`, `bias_corrected`, `lower` and `upper`, on the measure's own scale.

    References
    ----------
    Simar, L. and Wilson, P. W. (1998). Sensitivity analysis of efficiency scores: how to bootstrap
    in nonparametric frontier models. Management Science, 44(1), 49–61.

    Kneip, A., Simar, L. and Wilson, P. W. (2008). Asymptotics and consistent bootstraps for DEA
    estimators in nonparametric frontier models. Econometric Theory, 24(6), 1663–1697.

    Examples
    --------
    >>> import eatlab as el
    >>> data = el.simulate.one_input(100)
    >>> result = el.bootstrap(el.DEA(), data.X, data.Y, n_resamples=200)
    >>> bool((result["bias_corrected"] > result["score"]).all())
    True
    """
    method, level = settings.choice("method", method, METHODS), resampling.checked_level(level)
    units = sample.read(*data_for(model, X, Y))
    n, resampler = len(units), Resampler.of(random_state, n_jobs)
    if n_resamples is not None:
        resampling.checked_count("n_resamples", n_resamples, 2, n)
    if n < 2:
        raise ValueError("One unit cannot be resampled. Pass more.")
    ordered, options, order = resampling.in_canonical_order(units, options)
    function = DistanceFunction(model, ordered, measure, options)
    if method == "auto" and size is not None:
        method = "calibrated"
    method = interval_method(function, method)
    usual = 1000 if method == "semiparametric" else 2000
    count = resampling.checked_count("n_resamples", n_resamples or usual, 2, n)
    facts: dict[str, Any] = {"measure": function.measure.name, "method": method, "level": level}
    _check_method(function, method, size)
    if function.is_partial:
        estimates = _by_redrawing(function, resampler, count, level, method == "calibrated")
    elif method == "semiparametric":
        _checked_spread(function.additive(function.distance))
        estimates = _shifted(function, score_errors(function, resampler, count, level))
    elif method == "smoothed":
        facts["bandwidth"] = _bandwidth(function.distance)
        estimates = _smoothed(function, resampler, count, level, facts["bandwidth"])
    else:
        facts["size"] = (
            math.isqrt(n) if size is None else settings.whole_number("size", size, 1, n - 1)
        )
        errors, was_infeasible = _subsample_errors(function, resampler, count, facts["size"])
        if method == "calibrated":
            estimates = _calibrated(function, resampler, errors, level, facts["size"])
        else:
            _warn_of_edges(ordered.index[was_infeasible.mean(axis=0) > 0.5])
            shifts = np.vstack([errors.mean(axis=0), tails(errors, level)])
            estimates = _shifted(function, (facts["size"] / n) ** function.rate * shifts)
    columns = np.column_stack([function.score, estimates[0], np.sort(estimates[1:].T)])
    names = ["score", "bias_corrected", "lower", "upper"]
    frame = pd.DataFrame(columns[np.argsort(order)], units.index, names)
    account = (
        f"{function.account} The scores were corrected for bias, and given {level * 100:g}% "
        f"intervals, by a bootstrap of {count:,} resamples. Its method was {_SOURCES[method]}."
    )
    sentence = _sentence(function, frame, method, level)
    return Explained.of(frame, sentence, account=account, **facts)


def _check_method(function: DistanceFunction, method: str, size: int | None) -> None:
    suits = {
        "semiparametric": not obstacle(function),
        "calibrated": True,
        "smoothed": function.is_convex and function.is_radial,
        "subsampling": not function.is_partial,
        "naive": function.is_partial,
    }
    if not suits[method]:
        raise ValueError(
            f"method={method!r} is inconsistent for {function.measure.name} on "
            f"{function.model.label}: its intervals do not approach their level. "
            f"Use {listed(k for k in suits if suits[k])}."
        )
    if size is not None and (function.is_partial or method in ("smoothed", "semiparametric")):
        raise ValueError("size= applies to subsamples, and this method draws none. Leave it out.")


def _bandwidth(distance: np.ndarray) -> float:
    check_inefficiency(distance)
    inefficient = distance[distance > INEFFICIENT_FROM]
    mirrored = np.append(inefficient, 2 - inefficient)
    spread, between_quartiles = mirrored.std(ddof=1), np.ptp(np.quantile(mirrored, [0.25, 0.75]))
    rule = 0.9 * min(spread, between_quartiles / 1.349) * len(distance) ** -0.2
    return float(rule * distance.std(ddof=1) / spread)


def _smoothed(
    function: DistanceFunction, resampler: Resampler, count: int, level: float, bandwidth: float
) -> np.ndarray:
    """Simar and Wilson (1998, 2000)."""
    mirrored = np.append(function.distance, 2 - function.distance)
    widening = math.sqrt(1 + bandwidth**2 / mirrored.var(ddof=1))
    draw = partial(_smoothed_draw, function, mirrored, bandwidth, widening)
    draws = resampler.repeat(draw, count, "Resampling")
    return function.converted(
        2 * function.distance - np.vstack([draws.mean(axis=0), tails(draws, level)])
    )


def _smoothed_draw(
    function: DistanceFunction,
    mirrored: np.ndarray,
    bandwidth: float,
    widening: float,
    rng: np.random.Generator,
) -> np.ndarray:
    drawn = mirrored[rng.integers(len(mirrored), size=len(function))]
    mean = drawn.mean()
    shrunk = mean + (drawn + bandwidth * rng.normal(size=len(function)) - mean) / widening
    return function.from_frontier_of(function.moved(1 + np.abs(shrunk - 1)))


def _subsample_errors(
    function: DistanceFunction, resampler: Resampler, count: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """How much nearer each subsample's frontier is. A unit with no score counts as efficient."""
    draws = function.additive(
        resampler.repeat(partial(_subsample_draw, function, size), count, "Resampling")
    )
    is_missing = ~np.isfinite(draws)
    draws[is_missing] = 0
    return np.maximum(function.additive(function.distance) - draws, 0, out=draws), is_missing


def _subsample_draw(function: DistanceFunction, size: int, rng: np.random.Generator) -> np.ndarray:
    return function.from_frontier_of(function.data[rng.choice(len(function), size, replace=False)])


def _shifted(function: DistanceFunction, shifts: np.ndarray) -> np.ndarray:
    """Scores, moved by these amounts away from the frontier."""
    moved = function.converted(
        function.from_additive(function.additive(function.distance) + shifts)
    )
    return np.where(shifts == 0, function.score, moved)


def _calibrated(
    function: DistanceFunction, resampler: Resampler, errors: np.ndarray, level: float, size: int
) -> np.ndarray:
    """The error in samples whose truth is known, plus a margin for that truth being an estimate."""
    hull = function if function.is_convex else function.convexified()
    shrinkage, typical = (size / len(function)) ** hull.rate, errors.mean(axis=0)
    n_worlds = max(5, len(errors) // _RESAMPLES_PER_WORLD)
    known = resampler.repeat(
        partial(_known_errors, function, hull, shrinkage * typical), n_worlds, "Calibrating"
    )
    margin = _checked_spread(tails(known.ravel(), level)[1] + shrinkage * tails(errors, level)[1])
    # A unit at the edge of the data has errors of 0, for want of rivals, so all share the mean.
    bias = known.mean() * (1 + typical / (typical.mean() or 1)) / 2
    return _shifted(function, np.vstack([np.minimum(bias, margin), 0 * bias, margin]))


def _known_errors(
    function: DistanceFunction, hull: DistanceFunction, bias: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Take the convex frontier as true, and deal out the corrected distances from it again."""
    truth = rng.permutation(hull.additive(hull.distance))
    truth += rng.permutation(bias) * rng.uniform(0, 2, len(bias))
    found = function.for_data(hull.moved(hull.from_additive(truth))).distance
    return np.maximum(truth - function.additive(found), 0)


def _by_redrawing(
    function: DistanceFunction, resampler: Resampler, count: int, level: float, is_calibrated: bool
) -> np.ndarray:
    """The naive bootstrap, which is consistent for a partial frontier."""
    n = len(function)
    draws = resampler.rng.multinomial(n, np.full(n, 1 / n), count).astype(float)
    # Shared out by unit, so that each unit's rivals are sorted once for all resamples.
    jobs = [(draws, rows) for rows in np.array_split(np.arange(n), min(n, 50))]
    parts = in_parallel(function.reweighted, jobs, resampler.n_jobs, "Resampling", "batches")
    scores, n_compared = (np.concatenate(part).T for part in zip(*parts, strict=True))
    # Every resample can miss a unit's only rival, which is itself.
    scores[:, np.isnan(scores).all(axis=0)] = function.score[np.isnan(scores).all(axis=0)]
    sides = ndtri((1 + level) / 2) * np.array([[0], [-1], [1]])
    if not is_calibrated:
        return 2 * function.score - np.nanmean(scores, axis=0) + sides * np.nanstd(scores, axis=0)
    errors = function.additive(function.converted(scores)) - function.additive(function.distance)
    errors[np.isinf(errors)] = np.nan
    squares = np.nanmean(errors**2, axis=0)
    # A unit with few rivals shows no spread of its own, so it borrows that of the others.
    has_rivals = n_compared > 1
    borrowed = (squares * n_compared)[has_rivals].sum() / max(has_rivals.sum(), 1) / n_compared
    spread = _checked_spread(np.sqrt(squares + borrowed))
    # These scores have little bias, and the naive correction adds more than it removes.
    return _shifted(function, sides * spread)


def _checked_spread(spread: np.ndarray) -> np.ndarray:
    if not spread.max() > 1e-9:
        raise ValueError(
            "Resampling moves no score, so the data say nothing of their uncertainty. Use more "
            "units, or fewer columns (see eatlab.factor)."
        )
    return spread


def _warn_of_edges(units: pd.Index) -> None:
    if len(units):
        warnings.warn(
            f"Most subsamples have no rival for {listed(units)}, so those intervals are too "
            "short. The default method allows for that.",
            stacklevel=3,
        )


def _sentence(function: DistanceFunction, frame: pd.DataFrame, method: str, level: float) -> str:
    efficient = function.measure.efficient
    is_inside = (
        frame["upper"] < efficient - 1e-9
        if function.measure.name == "radial_input"
        else frame["lower"] > efficient + 1e-9
    )
    return (
        f"{level * 100:g}% intervals ({method}) for {function.measure.name} on "
        f"{function.model.label}. {is_inside.sum():,} of {len(frame):,} intervals exclude the "
        f"frontier's {efficient:g}, "
        f"and the median width is {number((frame['upper'] - frame['lower']).median(), 2)}. They "
        "allow for the choice of units, and not for noise in a unit's own figures.\n"
        f"Method: {_SOURCES[method]}."
    )
