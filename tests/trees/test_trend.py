"""Boosting from a trend."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

import eatlab as el

DATA = el.simulate.industry(120, 2, random_state=1)
X, Y, FRONTIER = (table.to_numpy() for table in (DATA.X, DATA.Y, DATA.frontier))


@pytest.fixture(scope="module")
def model():
    """A jump leaves the trees some work."""
    return el.EATBoost().fit(X, Y * np.where(X[:, :1] > 1, 2, 1))


@pytest.mark.parametrize("frontier", [FRONTIER, X.min(axis=1, keepdims=True) ** 0.8])
def test_it_is_closer_than_dea(frontier):
    y = frontier * Y / FRONTIER
    boosted, dea = (
        np.mean(np.log(each.fit(X, y).predict(X).to_numpy() / frontier) ** 2)
        for each in (el.EATBoost(), el.DEA())
    )
    assert boosted < 0.5 * dea


@pytest.mark.parametrize("role", ["inputs", "outputs"])
def test_zeros_do_not_turn_scores_into_sizes(role):
    """A true efficiency's own correlation with size varies by 0.14 among samples of 50."""
    correlations = []
    for seed in range(4):
        data = el.simulate.industry(50, random_state=seed)
        x, y, size = (np.array(table) for table in (data.X, data.Y, data.frontier))
        (x if role == "inputs" else y)[::8, 0] = 0
        efficiency = y[y > 0] / el.EATBoost().fit(x, y).levels(x)[y > 0]
        correlations.append(spearmanr(efficiency, size[y > 0])[0])
    assert abs(np.mean(correlations)) < 0.25


def test_only_cross_validation_in_logarithms_has_a_trend(model):
    assert model.trend_ is not None
    assert el.EATBoost(3).fit(X, Y).trend_ is el.EATBoost(loss="squared").fit(X, Y).trend_ is None


def test_it_envelops_and_is_monotone_past_the_data(model):
    assert model.efficiency().score.min() == 1
    x = np.exp(np.random.default_rng(0).normal(0, 3, (2000, 2)))
    for factor in ([1.05, 1], [1, 1.05]):
        assert (model.levels(x * factor) >= model.levels(x) * (1 - 1e-10)).all()


def test_rays_end_on_the_frontier(model):
    y, lowest = model.Y_.to_numpy(), X.min(axis=0)
    theta, beta = (
        model.efficiency(measure=name).score.to_numpy()[:, None]
        for name in ("radial_input", "directional")
    )
    for x_end, y_end in ((theta * X, y), ((1 - beta) * X, (1 + beta) * y)):
        assert (model.levels(x_end * (1 + 1e-9)) >= y_end).all()
        beyond = x_end * (1 - 1e-9)
        assert ((model.levels(beyond) < y_end)[:, 0] | (beyond < lowest).any(axis=1)).all()


def test_a_unit_above_the_frontier_needs_more_inputs(model):
    x = np.array([[1.5, 1.0]])
    scores = model.efficiency(x, model.levels(40 * x), "radial_input")
    assert_allclose(scores.score, 40)


def test_other_measures_answer_fitted_and_new_units(model):
    x = np.array([[X[:, 0].min(), X[:, 1].max()]])
    for units in ((), (x, 0.9 * model.levels(x))):
        radial = model.efficiency(*units, measure="radial_input").score
        russell = model.efficiency(*units, measure="russell_input")
        assert (russell.score <= radial + 1e-9).all() and not russell.exact
        assert (model.efficiency(*units, measure="additive").status == "optimal").all()


def test_a_tree_is_grown_again_on_what_the_trend_left(model):
    for k in (0, model.n_estimators_ - 1):
        assert_allclose(model.tree(k).predict(X), model.tree_levels(k, X), atol=1e-9)


@pytest.fixture(scope="module")
def joint():
    data = el.simulate.two_outputs(300)
    return data, el.EATBoost().fit(data.X, data.Y)


def test_with_two_outputs_it_is_closer_than_dea(joint):
    data, model = joint
    boosted, dea = (
        np.square(data.Y.mul(each.efficiency().score, axis=0) - data.frontier).mean(axis=None)
        for each in (model, el.DEA().fit(data.X, data.Y))
    )
    assert boosted < dea


@pytest.mark.parametrize("measure", ["radial_output", "radial_input", "directional", "additive"])
def test_two_outputs_are_enveloped_and_their_targets_are_efficient(joint, measure):
    data, model = joint
    scores, best = model.efficiency(measure=measure), float(measure.startswith("radial"))
    X, Y = scores.targets[data.X.columns], scores.targets[data.Y.columns]
    assert (X <= data.X * (1 + 1e-9)).all(axis=None) and (Y >= data.Y * (1 - 1e-9)).all(axis=None)
    assert (model.predict(X) * (1 + 1e-9) >= Y).all(axis=None)
    assert_allclose(model.efficiency(X, Y).score, 1, atol=1e-6)
    if measure != "additive":
        assert_allclose(model.efficiency(X, Y, measure).score, best, atol=1e-6)


def test_the_trade_off_is_saved_and_trees_are_grown_again(joint, tmp_path):
    data, model = joint
    loaded, k = el.load(el.save(model, tmp_path / "model")), model.n_estimators_ - 1
    assert loaded.efficiency().score.equals(model.efficiency().score)
    assert_allclose(
        loaded.tree(k).predict(data.X), model.tree_levels(k, data.X.to_numpy()), atol=1e-9
    )
