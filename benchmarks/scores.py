"""Scoring beside a cvxpy loop. Run: python -m benchmarks.scores"""

import cvxpy as cp
import numpy as np

import eatlab as el
from benchmarks.timing import PRINT_PEAK_MB, in_new_process, report, seconds

LINEAR = [
    *("radial_input", "directional", "russell_output", "russell_input", "additive"),
    *("additive_mip", "additive_ram", "sbm", "cost", "revenue", "profit"),
]


def design(n, m=3, s=2, seed=0):
    """Cobb-Douglas output, shared among the outputs in random proportions."""
    rng = np.random.default_rng([seed, n])
    X = rng.uniform(1, 10, (n, m))
    exponents = [0.3, 0.3, 0.2] if m == 3 else np.full(m, 0.8 / m)
    size = np.prod(X**exponents, axis=1) * np.exp(-np.abs(rng.normal(0, 0.4, n)))
    shares = np.abs(rng.normal(size=(n, s)))
    return X, shares / np.linalg.norm(shares, axis=1, keepdims=True) * size[:, None]


def options_for(measure, X, Y):
    rng = np.random.default_rng(0)
    q, p = rng.uniform(1, 2, X.shape), rng.uniform(3, 9, Y.shape)
    prices = {"cost": {"input_prices": q}, "revenue": {"output_prices": p}}
    prices["profit"] = prices["cost"] | prices["revenue"]
    return prices.get(measure, {})


def cvxpy_loop(X, Y, n_timed):
    """A job that solves the first few units with one parametrised problem."""
    x, y = cp.Parameter(X.shape[1]), cp.Parameter(Y.shape[1])
    weights, phi = cp.Variable(len(X), nonneg=True), cp.Variable()
    constraints = [X.T @ weights <= x, Y.T @ weights >= phi * y, cp.sum(weights) == 1]
    problem = cp.Problem(cp.Maximize(phi), constraints)

    def job():
        scores = []
        for x.value, y.value in zip(X[:n_timed], Y[:n_timed], strict=True):
            scores.append(problem.solve(solver=cp.HIGHS))
        return scores

    return job


def scoring(model, X, Y, measure="radial_output"):
    options = options_for(measure, X, Y)
    return lambda: model().fit(X, Y).efficiency(measure=measure, **options)


def beside_the_loop(n, goal, n_timed=60):
    X, Y = design(n)
    loop, radial = cvxpy_loop(X, Y, n_timed), scoring(el.DEA, X, Y)
    np.testing.assert_allclose(radial().score[:n_timed], loop(), rtol=1e-6)
    ours, theirs, fdh = seconds(radial, loop, scoring(el.FDH, X, Y), repeats=3)
    report(
        f"radial DEA beside the loop, {n:,} units", ours, theirs * n / n_timed, goal, faster=True
    )
    report(f"FDH beside radial DEA, {n:,} units", fdh, ours, 1 if n >= 10_000 else None)


def beside_radial(n, m, s):
    X, Y = design(n, m, s)
    radial, names = scoring(el.DEA, X, Y), [*LINEAR, "hyperbolic"]
    first_stages = [radial() for _ in range(3)]
    print(f"{n:,} units, {m} + {s} variables: {radial().efficient.mean():.0%} efficient")
    jobs = [scoring(el.DEA, X, Y, measure) for measure in names]
    base, second, *times = seconds(radial, lambda: first_stages.pop().targets, *jobs, repeats=3)
    report("  second stage beside radial", second, base, 3)
    for measure, time in zip(names, times, strict=True):
        report(f"  {measure} beside radial", time, base, 3 if measure in LINEAR else None)


def at_scale():
    (small,) = seconds(scoring(el.DEA, *design(10_000)), repeats=2)
    (large,) = seconds(scoring(el.DEA, *design(100_000)), repeats=1)
    report("100,000 units beside ten times 10,000", large, 10 * small, None)
    job = "from benchmarks.scores import *; scoring(el.DEA, *design(100_000))().targets"
    peak = float(in_new_process(job + PRINT_PEAK_MB)[1])
    print(f"peak memory of the process, 100,000 scores and targets: {peak:.0f} MB")


if __name__ == "__main__":
    for n, goal in ((70, None), (1_000, 20), (10_000, 180)):
        beside_the_loop(n, goal)
    for shape in ((5_000, 3, 2), (1_000, 10, 5)):
        beside_radial(*shape)
    at_scale()
