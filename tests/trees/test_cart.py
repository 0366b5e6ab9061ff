"""CART and its ensembles, against scikit-learn and the figures of the worked examples."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import is_regressor
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import eatlab as el
from tests.sources import tables


def ten_folds(n):
    return PredefinedSplit(np.arange(n) % 10)


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X).to_numpy().ravel() - np.ravel(y)) ** 2))


@pytest.fixture(scope="module")
def ames():
    data = el.datasets.load("ames")
    trains = np.arange(len(data.X)) % 10 < 7
    return (data.X[trains], data.Y[trains]), (data.X[~trains], data.Y[~trains])


def test_sine():
    x = np.linspace(0, 2 * np.pi, 500)
    y = np.sin(x) + np.random.RandomState(1112).normal(0, 0.5, 500)
    stump = el.CART(max_depth=1, min_samples_leaf=5).fit(x, y)
    assert stump.nodes_["n"].tolist() == [500, 254, 246] and stump.node(2).rule.startswith(
        "x1 ≤ 3.19"
    )
    assert_allclose([500 * stump.node(1).error, 500 * stump.error_], [403.96, 176.75], atol=0.005)
    for model, leaves, errors in (
        (stump, 2, (0.595, 0.316)),
        (el.CART(max_depth=3, min_samples_leaf=5), 8, (0.497, 0.171)),
        (el.CART(min_samples_leaf=50), 8, (0.512, 0.166)),
        (el.CART(min_samples_leaf=5), 79, (0.410, 0.292)),
        (el.CART(), 500, (0, 0.504)),
        (el.CART(cv=ten_folds(500)), 6, (0.502, 0.175)),
    ):
        assert model.fit(x, y).n_leaves_ == leaves
        assert_allclose([rmse(model, x, y), rmse(model, x, np.sin(x))], errors, atol=5e-4)
    assert model.pruning_["cv_error"].idxmin() == 11


def test_iris():
    data = el.datasets.load("iris")
    X, Y = data.X.iloc[:, :2], data.Y
    tree = el.CART("gini", max_depth=2).fit(X, Y)
    leaves = tree.nodes_.query("is_leaf")
    counts = leaves.filter(like="y.").mul(leaves["n"], axis=0).round().to_numpy().tolist()
    assert sorted(counts) == [[0, 16, 39], [1, 5, 1], [5, 28, 10], [44, 1, 0]]
    assert tree.node(1).error == pytest.approx(2 / 3)
    assert tree.node(1).level_sources["setosa"] == "50 of 150 units"
    right = [
        (el.CART("gini", depth).fit(X, Y).predict(X) == Y.astype(str)).sum().item()
        for depth in (1, 2, 3, None)
    ]
    assert right == [94, 116, 122, 139]
    assert el.CART("entropy", 1).fit(X, Y).node(1).threshold == pytest.approx(5.55)
    pruned = el.CART("gini", cv=ten_folds(150)).fit(X, Y)
    guesses = cross_val_predict(pruned.estimator_, X, Y["species"], cv=ten_folds(150))
    assert pruned.pruning_["cv_error"][pruned.n_leaves_] <= (guesses != Y["species"]).mean() + 1e-12
    assert_allclose(pruned.predict_proba(X), pruned.estimator_.predict_proba(X))


def test_ames(ames):
    train, test = ames
    small = el.CART(max_depth=3).fit(*train)
    assert small.node(2).rule == "Garage_Cars ≤ 2.5" and small.node(2).n == 1776
    assert_allclose(
        (small.importance() / small.importance().sum())[:4], [0.563, 0.167, 0.148, 0.121], atol=5e-4
    )
    assert_allclose(
        small.partial_dependence("Gr_Liv_Area", [1000, 2000, 3000])["Sale_Price"],
        [166_548, 194_431, 209_065],
        atol=0.5,
    )
    pruned = el.CART(cv=ten_folds(2051)).fit(*train)
    assert (pruned.n_leaves_, pruned.pruning_["cv_error"].idxmin()) == (27, 32)
    found = [rmse(small, *test), rmse(pruned, *test), pruned.pruning_["cv_error"].min() ** 0.5]
    assert_allclose(found, [46_268, 37_420, 38_201], atol=0.5)


@pytest.mark.parametrize(
    "estimator",
    [
        BaggingRegressor(n_estimators=30, oob_score=True, max_features=0.7),
        RandomForestRegressor(30, max_features=1 / 3, oob_score=True),
        GradientBoostingRegressor(n_estimators=30),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_ensembles_are_scikit_learns(estimator, ames):
    (X, Y), test = (part[:300] for part in ames[0]), ames[1]
    model = el.CARTEnsemble(estimator).fit(X, Y)
    fitted = model.estimator_
    assert_allclose(model.predict(test[0])["Sale_Price"], fitted.predict(test[0]))
    guesses = fitted.oob_prediction_ if model.is_averaged else fitted.predict(X)
    assert model.error_curve()[30] == pytest.approx(np.mean((guesses - Y["Sale_Price"]) ** 2))
    tree = model.tree(7)
    assert_allclose(tree.predict(X), model.tree_levels(7, X.to_numpy()))
    assert tree.node(3).y.item() == pytest.approx(tree.Y_.iloc[tree.growth_.rows(2)].mean().item())
    assert tree.candidates(1)["error"].min() == pytest.approx(tree.at(2).error_)
    assert model.fit(X, Y, test).error_curve()[30] == pytest.approx(rmse(model, *test) ** 2)


@given(
    tables(max_rows=40),
    st.sampled_from(["squared_error", "gini", "entropy"]),
    st.integers(1, 3),
    st.sampled_from([0, 0.02]),
)
def test_the_adapter_agrees_with_scikit_learn(data, criterion, least, alpha):
    x, y = data
    y = y if criterion == "squared_error" else y[:, 0].astype(int) % 3
    tree = el.CART(criterion, min_samples_leaf=least, ccp_alpha=alpha).fit(x, y)
    fitted, thresholds = tree.estimator_, tree.nodes_["threshold"].dropna().to_numpy()
    probes = np.vstack([x, np.outer(np.append(thresholds, thresholds + 1e-9), np.ones(x.shape[1]))])
    assert (tree.predict(probes).to_numpy().ravel() == fitted.predict(probes).ravel()).all()
    assert_allclose(
        tree.importance().sort_index() / (tree.importance().sum() or 1),
        fitted.feature_importances_,
        atol=1e-9,
    )
    assert el.CART.from_sklearn(fitted, x, y).nodes_.equals(tree.nodes_)
    for node in map(tree.node, tree.nodes_.query("~is_leaf").index[:6]):
        tried = tree.candidates(node.id)
        split = tree.node(node.left).error + tree.node(node.right).error
        assert_allclose(
            [tried["error"].min(), tried.query("chosen")["error"].item()], split, atol=1e-9
        )
        assert_allclose(
            node.splits["error"].sort_index(), tried.groupby("input")["error"].min(), atol=1e-9
        )
        assert ((x[node.units] >= node.a.to_numpy()) & (x[node.units] <= node.b.to_numpy())).all()
    path, ours = fitted.cost_complexity_pruning_path(x, y), tree.pruning_[::-1]
    for penalty in np.append(path.ccp_alphas, 1e3) * 1.001 + 1e-9:
        theirs = path.impurities[np.searchsorted(path.ccp_alphas, penalty) - 1]
        assert ours.query("alpha < @penalty")["training_error"].iloc[-1] == pytest.approx(
            theirs, abs=1e-9
        )


def test_splits_are_replayed_largest_gain_first(ames):
    tree = el.CART(min_samples_leaf=20).fit(*ames[0])
    for size in (2, 5, 17):
        rival = DecisionTreeRegressor(min_samples_leaf=20, max_leaf_nodes=size).fit(*ames[0])
        assert_allclose(tree.at(size).predict(ames[0][0])["Sale_Price"], rival.predict(ames[0][0]))


def test_categories_and_single_precision():
    size = pd.Categorical(["S", "M", "L", "L"], ["S", "M", "L"], ordered=True)
    assert (
        el.CART(max_depth=1).fit(pd.DataFrame({"size": size}), [1, 1, 5, 5]).node(3).rule
        == "size > M"
    )
    assert el.CART().fit([2**24, 2**24 + 1], [1, 2]).n_leaves_ == 1


def test_partial_dependence_serves_frontiers(libraries):
    X, Y = libraries
    for model in (el.EAT(), el.DEA(), el.OrderM(), el.RFEAT(5)):
        curve = model.fit(X, Y).partial_dependence("n_fulltime_staff")
        assert_allclose(curve, model.predict(curve.index.to_numpy()))


def test_refusals():
    x, y = np.arange(8.0)[:, None], np.arange(8) % 3
    for call, message in (
        (lambda: el.CART().fit(x, y).efficiency(), "Use eatlab.EAT"),
        (lambda: el.CART().fit(pd.DataFrame({"k": pd.Categorical(y)}), y), "'k'.*One-hot"),
        (lambda: el.CART("gini").fit(x, [None, *"abababa"]), "unit 0.*missing"),
        (lambda: el.CART().fit(x * 1e40, y), "single precision"),
        (lambda: el.CART(max_depth=0).fit(x, y), "max_depth"),
        (lambda: el.CART.from_sklearn(BaggingRegressor().fit(x, y), x, y), "CARTEnsemble"),
        (
            lambda: el.CART.from_sklearn(
                DecisionTreeRegressor(criterion="poisson").fit(x, y), x, y
            ),
            "poisson",
        ),
        (lambda: el.CART.from_sklearn(DecisionTreeClassifier().fit(x, y, y + 1), x, y), "weights"),
        (
            lambda: el.CART.from_sklearn(DecisionTreeRegressor().fit(x, y), x, y[::-1]),
            "not fitted on these rows",
        ),
        (
            lambda: el.CARTEnsemble(GradientBoostingRegressor(subsample=0.5)).fit(x, y),
            "subsample=1",
        ),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_scikit_learns_searches_know_a_classifier_from_a_regressor():
    iris, grid = el.datasets.load("iris"), {"max_depth": [1, 2, 3]}
    for scoring in ("accuracy", None, "neg_log_loss"):
        ours, theirs = (
            GridSearchCV(tree, grid, scoring=scoring, cv=3).fit(iris.X, iris.Y.iloc[:, 0])
            for tree in (el.CART("gini"), DecisionTreeClassifier(random_state=0))
        )
        assert_allclose(*(search.cv_results_["mean_test_score"] for search in (ours, theirs)))
    assert list(ours.best_estimator_.feature_names_in_) == list(iris.X.columns)
    assert is_regressor(el.CART()) and not hasattr(el.CART(), "predict_proba")


def test_a_cross_validated_tree_is_scikit_learns_pruned_one():
    model = el.CART(cv=5, random_state=np.random.default_rng(0))
    for n in (80, 600):
        data = el.simulate.industry(n, n_inputs=3, noise=0.1)
        X = np.ceil(data.X)
        theirs = model.fit(X, data.Y).estimator_
        assert theirs.ccp_alpha == model.ccp_alpha_ and theirs.get_n_leaves() == model.n_leaves_ > 2
        assert_allclose(model.predict(X).iloc[:, 0], theirs.predict(X))
