"""What the tree views say is true of the tree, and can be checked by hand."""

import html
import json
import operator
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import eatlab as el
from eatlab import widgets
from eatlab.plots.drawing import palette

SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


def words(markup):
    return html.unescape(re.sub("<[^>]+>", "", markup))


@pytest.fixture(scope="module")
def tree(libraries):
    return el.EAT().fit(*libraries)


def test_the_card_states_a_relative_error_that_can_be_worked_out(tree, libraries):
    node, card = tree.node(2), words(widgets.NodeCard(tree, node_id=2).text.value)
    squares = np.log(node.y.item() / libraries[1].loc[node.units].to_numpy()) ** 2
    assert (
        f"R = {squares.sum() / 47:.4g} is the sum of (ln level − ln output)², divided by all 47"
        in card
    )
    assert f"typically lie {1 - np.exp(-np.sqrt(squares.mean())):.0%} below" in card


@pytest.mark.parametrize("model", [el.EAT(loss="squared"), el.CART(max_depth=2)], ids=repr)
def test_a_huge_squared_error_is_shown_as_a_gap(model, libraries):
    node, explorer = model.fit(*libraries).node(2), model.explore(step=1)
    gap = np.sqrt(np.mean((node.y.item() - libraries[1].loc[node.units].to_numpy()) ** 2))
    explorer.node_id, rounded = 2, f"{round(gap, -3):,.0f}"
    assert f"typically lie {rounded} from" in words(explorer.card.text.value)
    assert json.loads(explorer.graph.canvas.graph)["nodes"][1]["lines"][1] == f"gap ≈ {rounded}"


@pytest.mark.parametrize("model", [el.CART(max_depth=4), el.EAT(max_leaves=12)], ids=repr)
def test_every_bound_on_a_card_holds_and_no_rule_is_redundant(model):
    houses = el.datasets.load("ames")
    X = houses.X[["Total_Bsmt_SF", "Garage_Cars"]].iloc[::5]
    card = widgets.NodeCard(model.fit(X, houses.Y.iloc[::5]))
    for card.node_id in model.nodes_.index:
        is_inside = pd.Series(True, X.index)
        for row in re.findall("<tr.*?</tr>", card.text.value)[1:]:
            name, lower, _, upper, *_ = map(words, re.findall("<td.*?</td>", row))
            for sign, value in (bound.split() for bound in (lower, upper) if bound != "∞"):
                is_inside &= SIGNS[sign](X[name], float(value.replace(",", "")))
        assert list(X.index[is_inside]) == list(card.node.units)
        sides = [tuple(rule.split()[:2]) for rule in card.node.rules]
        assert sorted(sides) == sorted({tuple(rule.split()[:2]) for rule in card.node.path})


def test_levels_that_add_up_to_one_are_not_taken_for_shares():
    tree = el.CART().fit([1, 2], [[0.25, 0.75], [0.25, 0.75]])
    assert (
        json.loads(widgets.TreeGraph(tree).canvas.graph)["nodes"][0]["lines"][2]
        == "y = 0.25 | 0.75"
    )


def test_playing_skips_the_splits_that_move_nothing_and_says_so(tree):
    explorer = tree.explore()
    levels = [tree.at(size).predict(tree.X_) for size in range(1, explorer.n_steps + 2)]
    still = [k for k in range(1, len(levels)) if levels[k].equals(levels[k - 1])]
    assert explorer.controls["transport"].skipped == still != []
    for step in range(1, len(levels)):
        explorer.step = step
        assert ("removes the most" in explorer.stepper.sentence) == (step not in still)
        assert ("nothing moves" in explorer.animation.sentence) == (step in still)
    assert "promised" not in explorer.stepper.sentence


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (el.EAT(), "every leaf has at most 5 units"),
        (el.EAT(max_leaves=3), "the tree has the 3 leaves that it was allowed"),
        (el.CART(max_depth=1), "every leaf is at depth 1"),
        (el.CART(min_samples_leaf=10), "every leaf has at most 19 units"),
    ],
)
def test_the_last_step_says_why_growth_ends(model, reason, libraries):
    view = widgets.FrontierAnimation(model.fit(*libraries))
    view.step = view.n_steps
    assert view.sentence.endswith(f"Growth ends here: {reason}.")


def test_classes_keep_their_colours_in_a_chosen_node():
    iris = el.datasets.load("iris")
    explorer = el.CART("gini", max_depth=3).fit(iris.X.iloc[:, :2], iris.Y).explore(step=2)
    assert explorer.node_id > 1
    explorer.tab = "split"
    for plot in (explorer.animation.plot, explorer.stepper.scatter):
        dots = [mark for mark in plot.scene.marks if mark.kind == "dots" and mark.opacity > 0.5]
        on_top = {row: mark.color for mark in dots for row in mark.ids}
        assert len(on_top) >= explorer.card.node.n
        assert all(color == palette.CLASSES[row // 50] for row, color in on_top.items())


def test_each_point_of_an_unpruned_carts_chart_is_the_tree_that_it_opens(libraries):
    view = widgets.PruningPath(el.CART().fit(libraries[0], np.log(libraries[1])))
    for size, error in zip(view.chart.dots.x, view.chart.dots.y, strict=True):
        view.n_leaves = int(size)
        assert view.current.error_ == pytest.approx(error, abs=1e-12)


@pytest.mark.parametrize(("criterion", "seed"), [("squared_error", 0), ("gini", 1), ("entropy", 2)])
def test_each_cross_validated_size_opens_scikit_learns_pruned_tree(criterion, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 12, (200, 2))
    y = np.sin(X[:, 0]) * np.cos(X[:, 1] / 3) + rng.normal(0, 0.3, 200)
    tree = el.CART(criterion, cv=4).fit(X, y if criterion == "squared_error" else y > 0)
    view, path = widgets.PruningPath(tree), tree.pruning_
    for size in path.index[path["cv_error"].notna()]:
        view.n_leaves, alpha = size, path["alpha"][size] * (1 + 1e-6) + 1e-12
        pruned = el.CART(criterion, ccp_alpha=alpha).fit(tree.X_, tree.Y_)
        assert view.current.error_ == pytest.approx(pruned.error_)
        assert "another tree" not in view.sentence


def test_the_convex_overlay_keeps_the_trees_anchor(libraries):
    for anchor in ("units", "corners"):
        tree = el.EAT(anchor=anchor).fit(*libraries)
        marks = widgets.FrontierAnimation(tree, overlays=["CEAT"]).plot.scene.marks
        line = next(mark for mark in marks if mark.label == "CEAT")
        assert line.y == pytest.approx(tree.convex().predict(line.x).iloc[:, 0].to_numpy())


def test_the_ensembles_sentence_gives_the_typical_gap(libraries):
    model = el.EATBoost(5).fit(*libraries)
    gaps = np.log(model.predict(libraries[0]).to_numpy() / libraries[1].to_numpy())
    assert f"lie {1 - np.exp(-np.sqrt(np.mean(gaps**2))):.0%} below" in model.explore().sentence


def test_a_large_tree_saves_as_a_gif_by_default(tmp_path):
    x = pd.Series(np.linspace(1, 10, 600))
    view = widgets.FrontierAnimation(el.EAT(1, max_leaves=500).fit(x, x))
    assert 30 < Image.open(view.to_gif(tmp_path / "large.gif")).n_frames <= 60


def test_a_very_deep_branch_is_shown_in_part_and_can_be_climbed():
    # Each split peels off the largest unit.
    x = np.arange(80.0)
    view = el.CART(cv=None, min_samples_leaf=1).fit(x, 3.0**x).explore(step=0)
    view.step = 40
    graph = view.graph.graph
    assert view.growth.depth[view.node_id - 1] >= 30
    assert {view.node_id, 80, 81} <= set(graph) and len(graph) < 62
    for _ in range(3):
        assert "levels lie above" in view.graph.canvas.graph or 1 in view.graph.graph
        view.node_id = min(view.graph.graph)
    assert 1 in view.graph.graph and len(view.graph.graph) < 62 and not view.graph.problem
    view.graph.show_all()
    assert len(view.graph.graph) == 159


def test_the_line_at_every_step_is_that_of_the_tree(libraries):
    view = el.EAT(1).fit(*libraries).explore().animation
    for step in range(view.n_steps + 1):
        line = next(mark for mark in view.scene(step, None).marks if mark.label == "EAT")
        section = view.tree.at(step + 1).section(0, view.viewpoint.held, 0)
        assert line.y[::2].tolist() == section.y.tolist()
