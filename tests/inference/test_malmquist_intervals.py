"""Intervals for the Malmquist index, against panels whose true changes are known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eatlab as el
from benchmarks.inference.productivity import PanelDesign, measured

X, Y, _ = PanelDesign(units=20, periods=3, missing=0.1).draw(np.random.default_rng(0))


def intervals(x=X, y=Y, rts="crs", **options):
    return el.malmquist(el.DEA(rts), x, y, n_resamples=40, **options)


@pytest.mark.parametrize("measure", ["radial_output", "radial_input"])
def test_the_designs_truth_is_what_a_large_sample_finds(measure):
    design = PanelDesign(units=1500, bent=True, bias=0.3, catching_up=0.7, measure=measure)
    x, y, truth = design.draw(np.random.default_rng(0))
    errors = np.log(el.malmquist(el.DEA("crs"), x, y, measure)) - truth
    assert errors.abs().median().max() < 0.01


@pytest.mark.parametrize(
    ("design", "widest"),
    [(PanelDesign(inputs=3, outputs=2, sizes="skewed", bent=True), 0.35), (PanelDesign(8), 0.6)],
    ids=["semiparametric", "calibrated"],
)
def test_the_default_covers_the_truth(design, widest):
    *coverage, width = measured(design, "auto", 4)[0]
    assert min(coverage) > 0.9 and width < widest


def test_the_mean_shift_over_many_periods_is_surer_than_any_one():
    means = intervals(*PanelDesign(20, 7).draw(np.random.default_rng(0))[:2]).means
    widths = np.log(means["technical_change_upper"] / means["technical_change_lower"])
    assert widths.iloc[-1] < widths.iloc[:-1].median() / 3


@pytest.mark.filterwarnings("ignore:.*rows have NaN")
def test_the_result_names_its_method():
    default, published = intervals(), intervals(method="smoothed")
    assert default.attrs["method"] == "semiparametric" and "eatlab's own" in default.methods()
    assert "simar1999" in published.references() and "simar1999" not in default.references()
    fallback = intervals(X - 2, rts="vrs")
    assert fallback.attrs["method"] == "calibrated" and "calibrated" in fallback.sentence


def test_row_order_and_units_of_measurement_change_nothing():
    assert_allclose(intervals(1000 * X[::-1], Y / 7), intervals(), rtol=1e-4)


def test_the_published_method_resamples_a_units_periods_together():
    once = X.join(Y).xs(0, level="period")
    panel = pd.concat({2020: once, 2021: once.assign(y0=1.2 * once.y0)}, names=["year", "unit"])
    found = intervals(panel[X.columns], panel.y0, method="smoothed")
    for table in (found, found.means):
        assert_allclose(table[["malmquist_lower", "technical_change_upper"]], 1.2, rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.malmquist(el.FDH("crs"), X, Y, n_resamples=40), "need DEA"),
        (lambda: intervals(X[:15], Y[:15], method="semiparametric"), "at least 20"),
        (lambda: intervals(X[:15], X[:15].sum(axis=1)), "Every unit is efficient"),
        (lambda: intervals(method="naive"), "smoothed"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
