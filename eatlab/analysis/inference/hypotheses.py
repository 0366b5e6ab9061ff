"""Tests of convexity, constant returns, separability and equal means."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from eatlab.analysis.environment.effect import required
from eatlab.analysis.inference import resampling, semiparametric, separability, splits
from eatlab.analysis.inference.distance import DistanceFunction
from eatlab.analysis.inference.population import clear_of_zero, obstacle
from eatlab.analysis.inference.resampling import Resampler
from eatlab.analysis.inference.splits import JackknifeMean
from eatlab.analysis.inference.verdict import Outcome, Question, Verdict
from eatlab.analysis.templates import data_for, model_first
from eatlab.data import sample, settings, table
from eatlab.data.sample import Sample
from eatlab.data.text import listed
from eatlab.models.dea import DEA
from eatlab.models.fdh import FDH

METHODS = ("auto", "semiparametric", "splits")
_KNEIP, _DARAIO = "Kneip, Simar and Wilson (2016)", "Daraio, Simar and Wilson (2018)"


def convexity_test(
    X: Any,
    Y: Any,
    measure: str = "radial_output",
    *,
    method: str = "auto",
    n_resamples: int | None = None,
    n_splits: int | None = None,
    n_jackknife: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Verdict:
    """Test whether the technology is convex, by setting DEA against FDH.

    Parameters
    ----------
    X, Y : DataFrame, Series or array
        Inputs and outputs. In a panel, indexed by (unit, period), the default method allows for
        a unit's rows being alike.
    measure : {"radial_output", "radial_input", "directional"}
    method : {"auto", "semiparametric", "splits"}
        "semiparametric" is eatlab's own, and uses the whole sample. "splits" is the published one.
        "auto" takes the first, unless the data rule it out or an argument of the second is given.
    n_resamples : int, optional
        Samples drawn under the null, 599 by default. "splits" draws none unless it is given.
    n_splits : int, optional
        For "splits", the random splits into two halves, 10 by default.
    n_jackknife : int, optional
        For "splits", the halvings that estimate the bias of a mean, 20 by default.
    random_state : int or Generator
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.
    **options
        `direction` and `fixed`, as in `efficiency()`.

    Returns
    -------
    Verdict

    References
    ----------
    Kneip, A., Simar, L. and Wilson, P. W. (2016). Testing hypotheses in nonparametric models of
    production. Journal of Business and Economic Statistics, 34, 435–456.

    Simar, L. and Wilson, P. W. (2020). Hypothesis testing in nonparametric models of production
    using multiple sample splits. Journal of Productivity Analysis. doi:10.1007/s11123-020-00574-w.
    """
    units, options, _ = resampling.in_canonical_order(sample.read(X, Y), options)
    null = clear_of_zero(DEA(), units, measure, options)
    other = DistanceFunction(FDH(), null.frontier.sample, measure, options)
    question = Question(
        "a convex technology",
        "Use FDH or EAT, not DEA.",
        "DEA is defensible",
        f"outputs that grow as the inputs to the power {semiparametric.CONVEX_RETURNS}",
    )
    plan = _Plan(method, [null], n_resamples, n_splits, n_jackknife)
    sides = plan.mean(null, null.rate, other), plan.mean(other, other.rate, other)
    resampler = Resampler.of(random_state, n_jobs)
    return plan.verdict(question, _shape(plan, semiparametric.convexity, sides, resampler))


def rts_test(
    X: Any,
    Y: Any,
    measure: str = "radial_output",
    *,
    method: str = "auto",
    n_resamples: int | None = None,
    n_splits: int | None = None,
    n_jackknife: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Verdict:
    """Test for constant returns to scale, given convexity.

    Parameters
    ----------
    X, Y, measure, method, n_resamples, n_splits, n_jackknife, random_state, n_jobs, **options
        As for `convexity_test`.

    Returns
    -------
    Verdict

    References
    ----------
    Kneip, A., Simar, L. and Wilson, P. W. (2016). Testing hypotheses in nonparametric models of
    production. Journal of Business and Economic Statistics, 34, 435–456.

    Simar, L. and Wilson, P. W. (2020). Hypothesis testing in nonparametric models of production
    using multiple sample splits. Journal of Productivity Analysis. doi:10.1007/s11123-020-00574-w.

    Examples
    --------
    >>> import eatlab as el
    >>> data = el.simulate.one_input(200, "concave", inefficiency=0.2)
    >>> el.rts_test(data.X, data.Y).pvalue < 0.05
    True
    """
    units, options, _ = resampling.in_canonical_order(sample.read(X, Y), options)
    null, other = (DistanceFunction(DEA(rts), units, measure, options) for rts in ("crs", "vrs"))
    question = Question(
        "constant returns",
        "Use rts='vrs'.",
        "rts='crs' is defensible",
        f"returns to scale of {semiparametric.DECREASING_RETURNS}",
    )
    plan = _Plan(method, [null], n_resamples, n_splits, n_jackknife)
    sides = plan.mean(null, null.rate, null), plan.mean(other, null.rate, null)
    resampler = Resampler.of(random_state, n_jobs)
    return plan.verdict(question, _shape(plan, semiparametric.constant_returns, sides, resampler))


@model_first
def separability_test(
    model: Any = None,
    X: Any = None,
    Y: Any = None,
    Z: Any = None,
    measure: str = "radial_output",
    *,
    method: str = "auto",
    bandwidth: Any = None,
    strata: Any = None,
    n_resamples: int | None = None,
    n_splits: int | None = None,
    n_jackknife: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Verdict:
    """Test whether the environment Z leaves the frontier where it is.

    Under the null, Z may still change the distribution of inefficiency.

    Parameters
    ----------
    model : FDH or DEA, optional
        It may be left out, and is then FDH.
    X, Y, Z : DataFrame, Series or array, optional
        By default, the data that the model was fitted on.
    bandwidth : optional
        In place of the model's. Where that is "cv", the default method takes windows of about 30%
        of the units. Categorical columns always separate their groups.
    strata : optional
        For "splits", the instrument of a latent Z. Rows are split evenly within its deciles.
    measure, method, n_resamples, n_splits, n_jackknife, random_state, n_jobs, **options
        As for `convexity_test`, but "splits" takes no `n_resamples`.

    Returns
    -------
    Verdict

    References
    ----------
    Daraio, C., Simar, L. and Wilson, P. W. (2018). Central limit theorems for conditional
    efficiency measures and tests of the "separability" condition in non-parametric, two-stage
    models of production. The Econometrics Journal, 21(2), 170–191.
    """
    X, Y, Z = data_for(model, X, Y, environment=Z)
    given = sample.read(X, Y, environment=required(Z))
    units, options, order = resampling.in_canonical_order(given, options)
    function = clear_of_zero(FDH() if model is None else model, units, measure, options)
    splits.check_sizes(len(units) // 2)
    plan = _Plan(method, [function], n_resamples, n_splits, n_jackknife, strata, _DARAIO)
    chooser, resampler = clone(function.model), Resampler.of(random_state, n_jobs)
    assert units.environment is not None
    if bandwidth is None and plan.is_own and isinstance(chooser.bandwidth, str):
        bandwidth = separability.usual_bandwidths(units.environment)
    if bandwidth is not None:
        chooser.set_params(bandwidth=bandwidth)
    windows = chooser.windows_for(units, separates=True)
    question = Question(
        f"one frontier for all values of {listed(windows.environment.columns)}",
        "Score with environment=, and do not regress ordinary scores on it.",
        "A second-stage regression is defensible",
        f"a shift of the log frontier by {separability.SHIFT} for each standard deviation of Z",
    )
    if plan.is_own:
        outcome = separability.separability(function, windows, resampler, plan.n_resamples)
        return plan.verdict(question, outcome)
    plan.refuse_resamples()
    overall = plan.mean(function, function.rate, function)
    groups = None if strata is None else _deciles(strata, given)[order]
    sides = overall, replace(overall, windows=windows)
    return plan.verdict(question, splits.split_test(sides, plan.n_splits, 0, resampler, groups))


@model_first
def mean_efficiency_test(
    model: Any,
    X1: Any,
    Y1: Any,
    X2: Any,
    Y2: Any,
    measure: str = "radial_output",
    *,
    method: str = "auto",
    n_resamples: int | None = None,
    n_jackknife: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Verdict:
    """Test whether two independent groups are equally far from their own frontiers.

    Parameters
    ----------
    model : FDH, DEA, OrderM or OrderAlpha, optional
        It may be left out, and is then DEA.
    X1, Y1, X2, Y2 : DataFrame, Series or array
        Each group's inputs and outputs.
    measure, method, n_resamples, n_jackknife, random_state, n_jobs, **options
        As for `convexity_test`, but "splits" takes no `n_resamples`.

    Returns
    -------
    Verdict

    References
    ----------
    Kneip, A., Simar, L. and Wilson, P. W. (2016). Testing hypotheses in nonparametric models of
    production. Journal of Business and Economic Statistics, 34, 435–456.
    """
    first, resampler, functions = sample.read(X1, Y1), Resampler.of(random_state, n_jobs), []
    groups = first, sample.read(X2, Y2, like=first)
    splits.check_sizes(min(map(len, groups)))
    for group in groups:
        units, given, _ = resampling.in_canonical_order(group, options)
        functions.append(clear_of_zero(DEA() if model is None else model, units, measure, given))
    plan = _Plan(method, functions, n_resamples, None, n_jackknife)
    if plan.is_own:
        outcome = semiparametric.mean_test(functions, resampler, plan.n_resamples)
    else:
        plan.refuse_resamples()
        means = [plan.mean(function, function.rate, function) for function in functions]
        outcome = splits.group_test(means, resampler.rng)
    question = Question(
        "equal mean efficiency",
        f"Group {1 if outcome.is_first_lower else 2} is nearer to its own frontier.",
        "The difference may be chance",
        f"{semiparametric.MORE_INEFFICIENCY} times as much inefficiency in one group",
    )
    return plan.verdict(question, outcome)


class _Plan:
    """The method that the arguments and the data allow, with its checked settings."""

    def __init__(
        self,
        method: str,
        functions: list[DistanceFunction],
        n_resamples: int | None,
        n_splits: int | None,
        n_jackknife: int | None,
        strata: Any = None,
        paper: str = _KNEIP,
    ) -> None:
        method, self.paper = settings.choice("method", method, METHODS), paper
        self.scores = " ".join(function.account for function in functions)
        reason = next(filter(None, map(obstacle, functions)), None)
        if any(value is not None for value in (n_splits, n_jackknife, strata)):
            reason = "takes no n_splits, n_jackknife or strata"
        if reason and method == "semiparametric":
            raise ValueError(f"method='semiparametric' {reason}. Use method='splits'.")
        self.is_own = method != "splits" and not reason
        self.reason = reason if method == "auto" else None
        if n_resamples is None:
            n_resamples = semiparametric.N_RESAMPLES if self.is_own else 0
        self.n_resamples = resampling.checked_count("n_resamples", n_resamples, 19 * self.is_own)
        self.n_splits = 10 if n_splits is None else n_splits
        self.n_jackknife = 20 if n_jackknife is None else n_jackknife

    def mean(
        self, function: DistanceFunction, rate: float, slowest: DistanceFunction
    ) -> JackknifeMean:
        return JackknifeMean(function, self.n_jackknife, rate, slowest)

    def refuse_resamples(self) -> None:
        if self.n_resamples:
            raise ValueError("Under method='splits', this test takes no n_resamples. Leave it out.")

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if self.is_own:
            return question.verdict(outcome, "semiparametric", semiparametric.SOURCE, self.scores)
        source = self.paper
        if self.n_resamples:
            source += ", calibrated as in Simar and Wilson (2020)"
        elif outcome.splits is not None and len(outcome.splits) > 1:
            source += ", but with twice the median p-value of several splits"
        source += ". It can reject a true null far more often than 5% of the time"
        if self.reason:
            source += f". eatlab's own method {self.reason}"
        return question.verdict(outcome, "splits", source, self.scores)


def _shape(
    plan: _Plan,
    own_test: Callable[..., Outcome],
    sides: tuple[JackknifeMean, JackknifeMean],
    resampler: Resampler,
) -> Outcome:
    null, other = (side.function for side in sides)
    splits.check_sizes(len(null) // 2)
    if plan.is_own:
        return own_test(null, other, resampler, plan.n_resamples)
    return splits.split_test(sides, plan.n_splits, plan.n_resamples, resampler)


def _deciles(strata: Any, units: Sample) -> np.ndarray:
    given = sample.paired_with(table.read(strata, "environment"), units.inputs)
    if given.width != 1:
        raise ValueError(f"strata has the columns {listed(given.columns)}. Pass one.")
    values = given.values[:, 0]
    return np.searchsorted(np.quantile(values, np.arange(1, 10) / 10), values)
