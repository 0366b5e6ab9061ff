"""What must hold of every tree, on tables that Hypothesis makes up."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import eatlab as el
from eatlab.models.trees.growing.ordering import Order
from tests.sources import tables

GROWTH = st.sampled_from(["best-first", "depth-first"])
LOSS = st.sampled_from(["relative", "squared"])
SCALES = {"relative": np.log, "squared": np.asarray}
STOP = st.integers(1, 5)
STRUCTURE = ["parent", "left", "n", "input"]


def naive_growth(X, Y, num_stop, growth, precedence):
    """The method as published, with every leaf scanned for every candidate."""
    root = {"rows": np.arange(len(X)), "a": X.min(0), "b": X.min(0) + np.inf, "y": Y.max(0)}
    nodes, leaves = [root], [0]

    def search(k):
        node, tried = nodes[k], []
        rows, error = node["rows"], ((Y[node["rows"]] - node["y"]) ** 2).sum()
        for j in precedence if len(rows) > num_stop else ():
            for t in np.unique(X[rows, j])[1:]:
                left, right, a, b = (
                    rows[X[rows, j] < t],
                    rows[X[rows, j] >= t],
                    *np.copy([node["a"], node["b"]]),
                )
                a[j] = b[j] = t
                lower = [nodes[u]["y"] for u in leaves if u != k and (nodes[u]["a"] < b).all()]
                y = np.max([Y[left].max(0), *lower], axis=0)
                gain = error - ((Y[left] - y) ** 2).sum() - ((Y[right] - node["y"]) ** 2).sum()
                tried.append(
                    (gain, node | {"rows": left, "b": b, "y": y}, node | {"rows": right, "a": a})
                )
        if not tried:
            return None
        best = max(gain for gain, *_ in tried)
        children = next(pair for gain, *pair in tried if gain >= best - 1e-10 * error)
        return (best if best > 1e-10 * error else 0.0), children

    waiting = {0: search(0)}
    while waiting := {k: plan for k, plan in waiting.items() if plan}:
        best = max(gain for gain, _ in waiting.values())
        k = min(k for k, (gain, _) in waiting.items() if gain >= best * (1 - 1e-10))
        k = k if growth == "best-first" else list(waiting)[-1]
        nodes += search(k)[1]
        new = [len(nodes) - 1, len(nodes) - 2]
        leaves = [u for u in leaves if u != k] + new
        del waiting[k]
        waiting |= {child: search(child) for child in new}
    return nodes


@given(
    tables(max_rows=50, max_inputs=6, max_outputs=3),
    STOP,
    GROWTH,
    LOSS,
    st.sampled_from([1, 0.6, 0.2]),
)
def test_growth_equals_the_naive_method(table, num_stop, growth, loss, cap):
    X, Y = table[0], np.minimum(table[1], np.quantile(table[1], cap))  # A cap makes plateaus.
    tree, Y = el.EAT(num_stop, cv=None, growth=growth, loss=loss).fit(X, Y), SCALES[loss](Y)
    precedence = range(X.shape[1])
    if (growth, loss) == ("best-first", "relative"):
        precedence = Order.by_values(tree.sample_).inputs
    nodes, expected = tree.nodes_, naive_growth(X, Y, num_stop, growth, precedence)
    levels = nodes.filter(regex=r"^y\.").columns
    nodes[levels] = SCALES[loss](nodes[levels].to_numpy())
    assert list(nodes["n"]) == [len(node["rows"]) for node in expected]
    errors = [((Y[node["rows"]] - node["y"]) ** 2).sum() / Y.size for node in expected]
    assert_allclose(nodes["error"], errors, atol=1e-12)
    for node in map(tree.node, nodes.query("not is_leaf").index[-4:]):
        tried = tree.candidates(node.id)
        tried = tried[tried["error"] <= tried.groupby("input")["error"].transform("min") + 1e-10]
        assert node.splits["threshold"].to_dict() == dict(tried.groupby("input")["threshold"].min())
        assert list(node.units) == list(expected[node.id - 1]["rows"])
    for field in "aby":
        assert_array_equal(nodes.filter(regex=rf"^{field}\."), [node[field] for node in expected])


@given(tables(max_rows=30), STOP, GROWTH, LOSS)
def test_every_step_envelops_is_monotone_and_partitions(table, num_stop, growth, loss):
    X, Y = table[0], table[1] - 6  # Negative outputs are fine.
    full = el.EAT(num_stop, cv=None, growth=growth, loss=loss).fit(X, Y)
    probes = np.vstack([X, np.random.default_rng(0).uniform(X.min(0), 11, (40, X.shape[1]))])
    uses_no_more = (probes[:, None] <= probes[None]).all(axis=2)
    for size in range(1, full.n_leaves_ + 1):
        tree = full.at(size)
        levels, leaves = tree.predict(probes).to_numpy(), tree.nodes_.query("is_leaf")
        assert (levels[: len(X)] >= Y).all()
        assert (levels[:, None] <= levels[None]).all(axis=2)[uses_no_more].all()
        a, b = (leaves.filter(regex=rf"^{side}\.").to_numpy() for side in "ab")
        holds = ((a <= probes[:, None]) & (probes[:, None] < b)).all(axis=2)
        assert (holds.sum(axis=1) == 1).all()
        assert_array_equal(tree.apply(probes), leaves.index[holds.argmax(axis=1)])
        assert tree.error_ == pytest.approx(tree.loss_.error(levels[: len(X)], Y))
        assert tree.error_ == pytest.approx(full.pruning_.loc[size, "training_error"])


@given(tables(max_rows=60), STOP, GROWTH, st.sampled_from([1e-90, 1e-5, 3.7, 1e80]), st.randoms())
def test_row_order_and_units_change_nothing(table, num_stop, growth, factor, random):
    X, Y = table
    model, rows = el.EAT(num_stop, growth=growth), random.sample(range(len(X)), len(X))
    before = model.fit(X, Y).nodes_
    after = model.fit(np.exp(X[rows]), factor * Y[rows]).nodes_
    pd.testing.assert_frame_equal(before[STRUCTURE], after[STRUCTURE])


@given(tables(max_inputs=1), GROWTH)
def test_one_input_and_no_stopping_is_fdh(table, growth):
    tree = el.EAT(1, cv=None, growth=growth).fit(*table)
    assert_array_equal(tree.predict(table[0]), el.FDH().fit(*table).predict(table[0]))


@given(tables(max_rows=40), STOP, LOSS)
def test_cross_validated_errors_equal_refitting(monkeypatch, table, num_stop, loss):
    # A refit must break its ties as the whole sample's folds do.
    monkeypatch.setattr(Order, "by_values", Order.by_position)
    (X, Y), scale = table, SCALES[loss]
    rows = np.arange(len(X))
    folds = [(rows[rows % 3 != k], rows[rows % 3 == k]) for k in range(3)]
    path = el.EAT(num_stop, cv=folds if len(X) > 2 else None, loss=loss).fit(X, Y).pruning_.dropna()
    trees = [
        el.EAT(num_stop, cv=None, loss=loss).fit(X[train], Y[train])
        for train, _ in folds[: 3 * len(path)]
    ]
    for size, row in path.iterrows():
        squares = np.vstack(
            [
                (scale(tree.at(min(size, tree.n_leaves_)).predict(X[test])) - scale(Y[test])) ** 2
                for tree, (_, test) in zip(trees, folds, strict=True)
            ]
        )
        assert row["cv_error"] == pytest.approx(squares.mean())
        assert row["standard_error"] == pytest.approx(squares.std() / squares.size**0.5, abs=1e-6)


@given(tables(max_rows=30), GROWTH, LOSS)
def test_candidates_say_what_sets_the_left_level(table, growth, loss):
    (X, Y), scale = table, SCALES[loss]
    tree = el.EAT(2, cv=None, growth=growth, loss=loss).fit(X, Y)
    for node in map(tree.node, tree.nodes_.query("not is_leaf").index):
        for tried in tree.candidates(node.id).to_dict("records"):
            goes_left = X[node.units, int(tried["input"][1:]) - 1] < tried["threshold"]
            left, right = Y[node.units[goes_left]], Y[node.units[~goes_left]]
            level = [tried[f"y.{name}"] for name in node.y.index]
            error = ((scale(left) - scale(level)) ** 2).sum()
            error += ((scale(right) - scale(node.y.to_numpy())) ** 2).sum()
            assert tried["error"] == pytest.approx(error / Y.size, abs=1e-9)
            if tried["leaf.y1"] is None:
                assert Y[tried["unit.y1"], 0] == left[:, 0].max() == level[0]
            else:
                assert tree.node(tried["leaf.y1"]).y["y1"] == level[0] > left[:, 0].max()
            if tried["chosen"]:
                assert_allclose(tree.node(node.left).y, level)


@given(tables(max_rows=80), GROWTH)
def test_the_layout_has_no_overlap_or_crossing(table, growth):
    graph = el.EAT(1, cv=None, growth=growth).fit(*table).graph()
    row = [1]
    while row:
        xs = [graph.nodes[node]["pos"][0] for node in row]
        assert all(right - left >= 1 - 1e-9 for left, right in itertools.pairwise(xs))
        row = [child for node in row for child in sorted(graph.successors(node))]


@given(tables(max_rows=40), GROWTH)
def test_alpha_is_the_weakest_link(table, growth):
    full = el.EAT(2, cv=None, growth=growth).fit(*table)
    for size, alpha in full.pruning_["alpha"].iloc[1:].items():
        graph, links = full.at(size).graph(), []
        for key, node in graph.nodes.items():
            leaves = [graph.nodes[k]["error"] for k in nx.descendants(graph, key) if not graph[k]]
            links += [(node["error"] - sum(leaves)) / (len(leaves) - 1)] if leaves else []
        assert alpha == pytest.approx(min(links), abs=1e-9)
