"""Scores on numbers that strain a solver, against programs solved in fractions."""

import numpy as np
import pytest

import eatlab as el
from tests import exact, oracle

STRAINS = {
    "1e-8 for zero": lambda v, rng: np.where(rng.random(v.shape) < [0, 0.3, 0.3, 0.3, 0], 1e-8, v),
    "independent heavy tails": lambda v, rng: rng.lognormal(0, 3, v.shape),
    "sizes over eight decades": lambda v, rng: v * 10 ** rng.uniform(0, 8, (len(v), 1)),
    "one giant": lambda v, rng: v * np.where(np.arange(len(v)) == 0, 1e9, 1)[:, None],
    "years": lambda v, rng: v + np.array([2000, 0, 0, 2000, 0]),
}
MEASURES = ("radial_input", "radial_output", "directional", "russell_input", "additive_ram", "sbm")


@pytest.mark.filterwarnings("ignore:The positive values")
@pytest.mark.parametrize("rts", ["vrs", "crs", "nirs", "ndrs"])
@pytest.mark.parametrize("strain", STRAINS)
def test_scores_equal_those_in_fractions(strain, rts, monkeypatch):
    monkeypatch.setattr(oracle, "linprog", exact.linprog)
    rng = np.random.default_rng(0)
    for measure in MEASURES:
        values = STRAINS[strain](rng.uniform(1, 9, (12, 5)), rng)
        X, Y, spread = values[:, :3], values[:, 3:], np.ptp(values, axis=0)
        scores = el.DEA(rts).fit(X, Y).efficiency(measure=measure)
        for row in (0, scores.shortfall().argmax()):
            expected, _ = oracle.convex(X, Y, X[row], Y[row], measure, rts, spread=spread)
            margin = 0 if scores.efficient_value else 1e-9
            assert scores.score[row] == pytest.approx(expected, rel=1e-6, abs=margin), measure


@pytest.mark.parametrize("rts", ["vrs", "crs", "nirs", "ndrs"])
@pytest.mark.parametrize("narrow", [[0, 3], [0, 1, 2, 3, 4]], ids=["some", "all"])
def test_columns_constant_to_seven_digits_are_scored_exactly(narrow, rts, monkeypatch):
    monkeypatch.setattr(oracle, "linprog", exact.linprog)
    rng = np.random.default_rng(0)
    for measure in MEASURES:
        values = rng.uniform(1, 2, (12, 5)) + 1e7 * np.isin(range(5), narrow)
        X, Y, spread = values[:, :3], values[:, 3:], np.ptp(values, axis=0)
        scores = el.DEA(rts).fit(X, Y).efficiency(measure=measure)
        assert (scores.status == "optimal").all()
        row = scores.shortfall().argmax()
        expected, _ = oracle.convex(X, Y, X[row], Y[row], measure, rts, spread=spread)
        assert scores.score[row] == pytest.approx(expected, rel=1e-7, abs=1e-11), measure


@pytest.mark.parametrize("model", [el.DEA(), el.DEA("crs"), el.FDH()], ids=repr)
def test_a_column_that_varies_only_by_rounding_is_refused(model):
    X = {"staff": [1, 2, 3], "share": [0.1 + 0.2, 0.3, 0.3]}
    with pytest.raises(ValueError, match=r"'share' is 0\.3 for every unit.*round it"):
        model.fit(X, [4, 1, 2]).efficiency()
