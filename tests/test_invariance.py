"""No analysis depends on the order of the rows, or on the units of the columns.

The tables have skewed sizes, noise, ties and zeros.
"""

import _thread
import gc
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eatlab as el

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CRS, FEW = el.DEA("crs"), {"n_resamples": 20}


def realistic(seed, n=48):
    """Firms over three years. Staff and patents are whole numbers, and some have no patents."""
    rng = np.random.default_rng(seed)
    size = np.repeat(rng.lognormal(2, 1, n // 3), 3)
    staff, assets = size * rng.lognormal(0, 0.3, (2, n))
    sales = (staff * assets) ** 0.45 * np.exp(rng.normal(0, 0.05, n) - abs(rng.normal(0, 0.3, n)))
    X = {"staff": np.ceil(staff), "assets": assets}
    Y = {"sales": sales, "patents": rng.poisson(sales / 4) * 1.0}
    index = pd.MultiIndex.from_product([range(n // 3), [2021, 2022, 2023]], names=["firm", "year"])
    return pd.DataFrame(X, index), pd.DataFrame(Y, index), pd.Series(rng.random(n), index, name="z")


def is_odd(X):
    return X.index.get_level_values("firm") % 2 == 1


def halves(*tables):
    return [t[rows] for rows in (is_odd(tables[0]), ~is_odd(tables[0])) for t in tables]


def verdict(test):
    return lambda *tables: pd.Series([(found := test(*tables)).statistic, found.pvalue])


ANALYSES = {
    "super-SBM": lambda X, Y, z: (
        CRS.fit(X, Y).efficiency(measure="sbm", super_efficiency=True).score
    ),
    "SBM with a bad": lambda X, Y, z: el.DEA().fit(X, Y, bads=z).efficiency(measure="sbm").score,
    "range": lambda X, Y, z: (
        el.DEA().fit(X, Y).efficiency(measure="directional", direction="range").score
    ),
    "elasticity": lambda X, Y, z: el.DEA().fit(X, Y).scale_elasticity(),
    "exact intervals": lambda X, Y, z: (
        el.IntervalDEA(frontier="exact").fit(el.Interval.around(X, 0.05), Y).efficiency().lower
    ),
    "biennial": lambda X, Y, z: el.malmquist(CRS, X, Y, reference="biennial"),
    "Hicks-Moorsteen": lambda X, Y, z: el.hicks_moorsteen(el.DEA(), X, Y),
    "Luenberger": lambda X, Y, z: el.luenberger(CRS, X, Y),
    "Malmquist intervals": lambda X, Y, z: el.malmquist(CRS, X, Y, **FEW),
    "metafrontier": lambda X, Y, z: el.metafrontier(el.DEA(), X, Y, is_odd(X)).gap_ratio,
    "flags": lambda X, Y, z: el.order_m_outliers(X, Y),
    "effect": lambda X, Y, z: el.environment_effect(el.OrderM(), X, Y, z)["fitted"],
    "bootstrap": lambda X, Y, z: el.bootstrap(el.DEA(), X, Y, **FEW),
    "convexity": verdict(lambda X, Y, z: el.convexity_test(X, Y, **FEW)),
    "returns": verdict(lambda X, Y, z: el.rts_test(X, Y, **FEW)),
    "separability": verdict(lambda X, Y, z: el.separability_test(X, Y, z, **FEW)),
    "means": verdict(lambda X, Y, z: el.mean_efficiency_test(*halves(X, Y), **FEW)),
    "distributions": verdict(
        lambda X, Y, z: el.distribution_test(*halves(CRS.fit(X, Y).efficiency().score))
    ),
}


@pytest.mark.parametrize("name", ANALYSES)
@settings(max_examples=max(settings.default.max_examples // 20, 1))
@given(seed=st.integers(0, 999))
def test_row_order_and_units_of_measurement_change_no_result(name, seed):
    X, Y, z = realistic(seed)
    rows = np.random.default_rng(seed).permutation(len(X))
    before = ANALYSES[name](X, Y, z)
    after = ANALYSES[name](X.iloc[rows] * [40, 1e-3], Y.iloc[rows] * [1e6, 0.1], z.iloc[rows] * 100)
    assert before.notna().to_numpy().mean() > 0.5
    assert_allclose(after.loc[before.index].astype(float), before.astype(float), 1e-4, 1e-7)


@pytest.mark.parametrize(
    "analysis",
    [
        lambda X, Y, z: el.bootstrap(el.DEA(), X, Y, n_resamples=20_000),
        lambda X, Y, z: el.rts_test(X, Y, n_resamples=20_000),
        lambda X, Y, z: el.malmquist(CRS, X, Y, n_resamples=20_000),
        lambda X, Y, z: el.truncated_regression(el.DEA(), X, Y, z, n_resamples=20_000, check=False),
    ],
    ids=["bootstrap", "test", "malmquist", "regression"],
)
def test_an_interrupted_analysis_stops_and_leaves_the_data(analysis):
    tables, timer = realistic(0, 600), threading.Timer(0.5, _thread.interrupt_main)
    # An interrupt that lands in the finaliser of an earlier test's widget would be lost.
    gc.collect()
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        try:
            analysis(*tables)
        finally:
            timer.cancel()
    assert all(a.equals(b) for a, b in zip(tables, realistic(0, 600), strict=True))
