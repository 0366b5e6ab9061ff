"""One mistyped output must not make every unit look efficient."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

import eatlab as el
from eatlab.models.noise.outliers import hiding_inefficiency

DATA = el.simulate.industry(60, 2, noise=0.1)
UNIT = DATA.Y.index[7]


def mistyped(factor, table=DATA.Y):
    return table.mul(np.where(table.index == UNIT, factor, 1), axis=0)


@pytest.mark.parametrize("factor", [3, 1000])
@pytest.mark.parametrize("kind", [el.StoNED, el.SmoothFrontier])
def test_the_others_score_as_they_do_without_the_outlier(kind, factor, tmp_path):
    with pytest.warns(UserWarning, match=f"fitted without 1 unit .*: {UNIT}\\."):
        model = kind().fit(DATA.X, mistyped(factor))
    scores = model.efficiency().score
    assert list(model.outliers_) == [UNIT] and scores[UNIT] == scores.min()
    assert el.load(el.save(model, tmp_path / "model")).efficiency().score.equals(scores)
    assert not model.explore(unit=UNIT).problem

    model.fit(DATA.X.drop(UNIT), DATA.Y.drop(UNIT))
    assert not len(model.outliers_)
    assert_allclose(scores.drop(UNIT), model.efficiency().score, rtol=1e-4)


@pytest.mark.filterwarnings("ignore:The data show no")
@pytest.mark.parametrize("orientation", ["output", "input"])
def test_sfa_keeps_the_outlier_and_names_it(orientation):
    X, Y = (DATA.X, mistyped(10)) if orientation == "output" else (mistyped(0.1, DATA.X), DATA.Y)
    with pytest.warns(UserWarning, match=f"Do not rely on these scores.*: {UNIT}\\. .*fit again"):
        model = el.SFA(orientation=orientation).fit(X, Y)
    assert "Do not rely" in model.efficiency().sentence


@pytest.mark.parametrize("n", [15, 60, 500])
def test_chance_seldom_makes_an_outlier(n):
    noise = np.random.default_rng(0).normal(size=(300, n))
    assert np.mean([hiding_inefficiency(row).any() for row in noise]) < 0.03


def test_a_skew_that_all_units_share_has_no_culprit():
    assert not hiding_inefficiency(np.exp(norm.ppf(np.linspace(0.002, 0.998, 200)))).any()
