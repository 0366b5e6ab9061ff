"""Partial and conditional frontiers, the effect of circumstances, latent factors and factors."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eatlab as el
from eatlab.frontiers.bandwidths import DistributionLoss
from eatlab.frontiers.pools import Pools
from tests.sources import REFERENCE, outside, tables

pytestmark = pytest.mark.filterwarnings("ignore:The median window")
MEASURES = {"input": "radial_input", "output": "radial_output", "directional": "directional"}
MODELS = {"order_m": el.OrderM, "order_alpha": el.OrderAlpha, "fdh": el.FDH, "dea": el.DEA}
FRAME, EXPECTED, SCHOOLS = (
    pd.read_csv(REFERENCE / f"robust/{name}.csv", index_col=0)
    for name in ("environment", "environment.expected", "schools.expected")
)
X, Y, Z = FRAME[["x1", "x2"]], FRAME[["y1", "y2"]], FRAME[["z"]]


def test_by_hand():
    for model, inward, outward in (
        (el.OrderM(2), [1.5, 7 / 9, 1, 0.46875], [1, 1.375, 0.8, 3.5625]),
        (el.OrderAlpha(0.75), [1, 0.5, 1, 0.5], [1, 1.5, 1, 3]),
    ):
        model.fit([2, 4, 6, 8], [3, 2, 5, 1])
        assert_allclose(model.efficiency(measure="radial_input").score, inward)
        assert_allclose(model.efficiency().score, outward)
        assert model.efficiency().n_compared.tolist() == [1, 2, 3, 4]
        assert_allclose(model.predict([2, 4, 6, 8])["y1"], np.multiply(outward, [3, 2, 5, 1]))


@pytest.mark.parametrize("name", ["order_m", "order_alpha"])
def test_reference_scores(name, schools):
    for inputs, outputs, expected in ((X, Y, EXPECTED), (schools.X, schools.Y, SCHOOLS)):
        model = MODELS[name]().fit(inputs, outputs)
        for suffix, measure in MEASURES.items():
            found = model.efficiency(measure=measure).score
            assert_allclose(found, expected[f"{name}_{suffix}"], rtol=0, atol=1e-9)
        direction = [0] * inputs.shape[1] + outputs.median().tolist()
        found = model.efficiency(measure="directional", direction=direction).score
        assert_allclose(found, expected[f"{name}_median_output"], rtol=0, atol=1e-9)


def test_post_offices():
    frame = pd.read_csv(outside("data/robust/post_offices.csv"))
    expected = pd.read_csv(outside("expected/robust/post_offices.csv"), index_col="row")
    for name, side in itertools.product(("order_m", "order_alpha"), ("input", "output")):
        model, some = MODELS[name]().fit(frame["xinput"], frame["yprod"]), frame.loc[expected.index]
        found = model.efficiency(some["xinput"], some["yprod"], MEASURES[side]).score
        assert_allclose(found, expected[f"{name}_{side}"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("column", EXPECTED.filter(like="conditional_").columns)
def test_reference_conditional_scores(column):
    name, side = column.removeprefix("conditional_").rsplit("_", 1)
    for factor in (1, 7.3):
        model = MODELS[name](bandwidth=0.8 * factor).fit(X, Y, environment=Z * factor)
        found = model.efficiency(measure=MEASURES[side]).score
        assert_allclose(found, EXPECTED[column], rtol=0, atol=1e-9)


def test_categories(schools):
    model = el.OrderM(bandwidth={"group": 0.25, "z": 0.8}).fit(
        X, Y, environment=FRAME[["z", "group"]]
    )
    assert_allclose(model.efficiency(measure="radial_input").score, EXPECTED["mixed_order_m_input"])
    model = el.DEA(bandwidth=0).fit(schools.X, schools.Y, environment=schools.environment == 1)
    assert_allclose(model.efficiency(measure="radial_input").score, SCHOOLS["within_pft_dea_input"])
    with pytest.warns(UserWarning, match="'group' has a bandwidth above 0"):
        el.FDH(bandwidth=0.5).fit(X, Y, environment=FRAME["group"])
    ranks = pd.Series(pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True))
    mean = el.OrderM(1, bandwidth=0.5).fit([1, 1, 1], [1, 2, 4], environment=ranks)
    assert mean.efficiency().score[0] == pytest.approx((1 + 2 / 2 + 4 / 4) / 1.75)


def test_cross_validation():
    model = el.OrderM().fit(X, Y, environment=Z)
    assert model.bandwidth_["z"] == pytest.approx(2.746637, abs=1e-6)
    pools = Pools.of(model.sample_.environment)
    loss = DistributionLoss(np.hstack([X, -Y]), pools, "epanechnikov")
    assert_allclose(
        [loss(np.array([h])) for h in (0.8, np.inf)],
        [0.0131744471, 0.0129368159],
        atol=1e-10,
        rtol=0,
    )
    assert el.FDH().fit(X, Y, environment=Z * 0).bandwidth_["z"] == np.inf


@pytest.mark.parametrize("model", [el.FDH(), el.DEA()], ids=repr)
def test_by_default_groups_with_their_own_frontiers_are_kept_apart(model):
    rng = np.random.default_rng(0)
    group, x = pd.Series(rng.choice(["hill", "plain"], 100)), rng.lognormal(0, 1, 100)
    y = x**0.8 * np.exp(0.4 * (group == "plain") - abs(rng.normal(0, 0.3, 100)))
    scores, hill = model.fit(x, y, environment=group).efficiency().score, group == "hill"
    assert_allclose(scores[hill], model.fit(x[hill], y[hill].to_numpy()).efficiency().score)


def test_a_mistyped_unit_stands_out_from_those_with_few_rivals():
    data = el.simulate.industry(100, 3)
    data.Y.iloc[5] *= 3
    found = el.order_m_outliers(data.X, data.Y)
    assert found["flagged"].sum() > 10 and np.flatnonzero(found["stands_out"]).tolist() == [5]
    assert found.sentence.startswith("Check the figures of 1 unit, ")


def test_outliers_and_the_path():
    found = el.order_m_outliers(X, Y)
    for side in ("input", "output"):
        assert_allclose(found[f"{side}_score"], EXPECTED[f"loo_order_m_{side}"], atol=1e-9)
        assert (found[f"n_{side}"] == 0).equals(found[f"{side}_score"].isna())
    data = el.simulate.one_input(100, inefficiency=0.2)
    data.X.loc[7], data.Y.loc[7] = 5, 12
    assert el.order_m_outliers(data.X, data.Y)["flagged"][7]
    path = el.frontier_path(el.OrderM(), X, Y, "radial_input", [1, 25, 10**6])
    assert path[25] == (EXPECTED["order_m_input"] > 1 + 1e-9).mean()
    assert path[1] > path[25] > path[10**6] == 0


def test_the_effect():
    found = el.environment_effect(el.OrderM(bandwidth=0.8), X, Y, Z, smoothing=0.5)
    assert_allclose(
        found[["fitted", "slope"]], EXPECTED[["effect_fitted", "effect_slope"]], atol=1e-9
    )
    assert "More 'z' looks unfavourable" in repr(found)
    size = el.factor(X[["x1"]])
    held = el.environment_effect(el.OrderM(bandwidth=0.8), X, Y, Z, smoothing=np.inf, at=size)
    assert_allclose(held.index.levels[0], size.quantile([0.25, 0.5, 0.75]))
    plane = np.linalg.lstsq(np.column_stack([np.ones(len(Z)), Z, size]), found["effect"])[0]
    assert_allclose(
        held.loc[size.median(), "fitted"], plane[0] + plane[1] * Z["z"] + plane[2] * size.median()
    )
    by_group = el.environment_effect(el.OrderM(bandwidth=0), X, Y, FRAME["group"], smoothing=0)
    assert list(by_group) == ["effect", "fitted"]
    assert_allclose(
        by_group["fitted"], by_group["effect"].groupby(FRAME["group"]).transform("mean")
    )
    assert el.environment_effect(el.FDH(), X, Y, Z * 0)["slope"].isna().all()


def test_latent_and_factor(schools):
    found = el.latent(X["x1"], X["x2"], 2.05, proxies=Z)
    assert_allclose(found, EXPECTED["latent"], atol=1e-9)
    assert found.attrs["correlations"]["z"] == pytest.approx(found.corr(Z["z"]))
    factors = [el.factor(part) for part in (schools.X, schools.Y)]
    assert_allclose(pd.concat(factors, axis=1), SCHOOLS[["input_factor", "output_factor"]])
    assert_allclose([f.attrs["inertia"] for f in factors], [0.947455, 0.990949], atol=1e-6)
    assert "Length: 70" in repr(factors[0])
    with pytest.warns(UserWarning, match="keeps only 50%"):
        el.factor(np.eye(2))


@given(tables(max_rows=6), st.integers(1, 3), st.sampled_from(["radial_input", "radial_output"]))
def test_order_m_is_the_mean_of_fdh_over_all_draws(data, m, measure):
    x, y = data
    if measure == "radial_input":
        values = -(x / x[0]).max(axis=1)[(y >= y[0]).all(axis=1)]
    else:
        values = (y / y[0]).min(axis=1)[(x <= x[0]).all(axis=1)]
    expected = abs(np.mean([max(draws) for draws in itertools.product(values, repeat=m)]))
    assert el.OrderM(m).fit(x, y).efficiency(measure=measure).score[0] == pytest.approx(expected)


@given(tables(), st.sampled_from(list(MEASURES.values())))
def test_partial_frontiers_rise_to_fdh(data, measure):
    full = el.FDH().fit(*data).efficiency(measure=measure)
    for models in (
        [el.OrderM(m) for m in (1, 3, 25, 10**6)],
        [el.OrderAlpha(a) for a in (0.1, 0.5, 0.9, 1)],
    ):
        results = [model.fit(*data).efficiency(measure=measure) for model in models]
        assert (np.diff([result.shortfall() for result in results], axis=0) >= -1e-12).all()
        assert_allclose(results[-1].score, full.score, atol=1e-9)
        assert results[0].n_compared.equals(full.n_compared)


@given(
    tables(max_rows=14),
    st.sampled_from(
        [el.FDH(), el.DEA(), el.DEA("crs"), el.FDH("nirs"), el.OrderM(3), el.OrderAlpha(0.7)]
    ),
    st.sampled_from([*MEASURES.values(), "sbm", "additive", "hyperbolic"]),
)
def test_a_conditional_score_is_the_ordinary_one_in_its_window(data, model, measure):
    (x, y), z = data, np.random.default_rng(0).uniform(0, 3, len(data[0]))
    if isinstance(model, el.OrderM | el.OrderAlpha) and measure not in MEASURES.values():
        measure = "directional"
    model.set_params(bandwidth=1.0, kernel="uniform")
    scores = model.fit(x, y, environment=z).efficiency(measure=measure)
    for i in range(0, len(x), 3):
        near = np.abs(z - z[i]) < 1
        alone = model.fit(x[near], y[near]).efficiency(x[[i]], y[[i]], measure)
        assert scores.score[i] == pytest.approx(alone.score[0], abs=1e-8)
        assert scores.efficient[i] == alone.efficient[0]
        if scores.technology is not None:
            assert near[scores.peers.loc[i].index].all()
    wide = model.set_params(bandwidth=np.inf).fit(x, y, environment=z).efficiency(measure=measure)
    assert_allclose(wide.score, model.fit(x, y).efficiency(measure=measure).score, atol=1e-8)


def test_new_units_predictions_and_programs():
    for model in (el.DEA("crs"), el.FDH(), el.OrderM()):
        model.set_params(bandwidth=0.8).fit(X, Y["y1"], environment=Z)
        scores = model.efficiency()
        assert_allclose(model.efficiency(X, Y, environment=Z[::-1]).score, scores.score)
        assert_allclose(model.predict(X, environment=Z)["y1"], scores.score * Y["y1"])
        assert (model.efficiency(X, Y, environment=Z + 100).status == "infeasible").all()
        assert model.given({"z": Z["z"][3]}).efficiency(X, Y).score[3] == pytest.approx(
            scores.score[3]
        )
    scores = el.DEA(bandwidth=0.8).fit(X, Y, environment=Z).efficiency()
    assert scores.problem(5).solve(solver="HIGHS") == pytest.approx(scores.score[5])


def test_zeros():
    model = el.OrderM(2).fit([[0, 1], [1, 1], [0, 2], [0, 0]], [2, 2, 1, 0])
    inward = model.efficiency(measure="radial_input")
    assert inward.score[2] == pytest.approx(0.5 * 0.75 + 0.25)
    assert inward.status[3] == model.efficiency().status[3] == "undefined"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: el.OrderM(2.5).fit(X, Y), "m must be a whole number"),
        (lambda: el.OrderAlpha(0).fit(X, Y), "alpha must be"),
        (lambda: el.OrderM().fit(X, Y).efficiency(measure="sbm"), "'radial_input', 'directional'"),
        (lambda: el.OrderM().fit(X, Y, bads=Z), "cannot allow for bads"),
        (lambda: el.FDH(bandwidth=0).fit(X, Y, environment=Z), "bandwidth for 'z' is 0"),
        (lambda: el.FDH(bandwidth=[1, 2]).fit(X, Y, environment=Z), "one for each of 'z'"),
        (lambda: el.FDH(bandwidth=2).fit(X, Y, environment=FRAME["group"]), "from 0 to 1"),
        (
            lambda: el.FDH().fit(X, Y, environment=Z.mask(Z == 3)),
            "'z' of environment.*unit 1.*missing",
        ),
        (lambda: el.FDH().fit(X, Y, environment=Z.astype(str).mask(Z == 3, "n/a")), "text 'n/a'"),
        (lambda: el.FDH().fit(X, Y, environment=Z).efficiency(X, Y), "Pass environment= too"),
        (lambda: el.FDH().fit(X, Y, environment=Z).predict(X), "Pass environment= too"),
        (lambda: el.FDH().fit(X, Y).efficiency(X, Y, environment=Z), "without environment"),
        (lambda: el.environment_effect(el.EAT(), X, Y, Z), "cannot allow for an environment"),
        (lambda: el.factor(X - 3), "'x1'.*unit 1.*negative"),
        (lambda: el.OrderM().fit(np.ones(100_001), np.ones(100_001)), "at most 100,000"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_narrow_windows_warn():
    with pytest.warns(UserWarning, match="median window holds"):
        el.FDH(bandwidth=0.05).fit(X, Y, environment=Z)


def test_bare_inputs_take_their_labels_from_the_environment():
    z = pd.Series([0, 0, 1, 1], list("dcba"), name="z")
    model = el.FDH(bandwidth=0.5).fit([1, 2, 1, 2], [1, 2, 5, 6], environment=z)
    assert model.predict([2, 2, 2, 2], environment=z)["y1"].to_dict() == dict(
        zip("dcba", [2, 2, 6, 6], strict=True)
    )
