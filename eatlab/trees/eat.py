"""Efficiency Analysis Trees (Esteve, Aparicio, Rabasa and Rodríguez-Sala 2020)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from eatlab.data import sample, settings, table
from eatlab.data.sample import Sample
from eatlab.data.text import quoted
from eatlab.efficiency.technology import Technology
from eatlab.trees import pruning, summary, tables
from eatlab.trees.base import TreeFrontier
from eatlab.trees.folds import make_folds
from eatlab.trees.growth import GROWTH_ORDERS, Growth, Rules, Training, grow
from eatlab.trees.node import Node

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

    from eatlab.widgets import TreeExplorer

_NODES_IN_REPR = 400


class EAT(TreeFrontier):
    """A tree that cuts the inputs into boxes, each with a level of output that no unit exceeds.

    Parameters
    ----------
    num_stop : int
        A node with at most this many units is not split.
    cv : int, splitter, list of (train, test) positions, or None
        The folds that choose the tree's size. None keeps the full tree.
    max_depth, max_leaves : int, optional
        Stop growth early. With either one, the tree is not pruned.
    growth : {"best-first", "depth-first"}
        Split the leaf that gains most, or follow the published order, left child first.
    random_state : int
        Shuffles the folds.

    Attributes
    ----------
    n_leaves_ : int
        The size of the tree.
    growth_ : Growth
        The whole growth sequence, as arrays. It goes on past `n_leaves_` if the tree was pruned.

    Examples
    --------
    >>> import eatlab as el
    >>> outputs = [2, 5, 4, 8, 7, 11, 9, 12, 10, 14, 13, 12]
    >>> el.EAT(max_leaves=2).fit(range(1, 13), outputs)
    [1] root  y: [14]  R: 39.0833  n: 12
    |  [2] x1 < 6  y: [8]  R: 5.16667  n: 5  <leaf>
    |  [3] x1 ≥ 6  y: [14]  R: 4.91667  n: 7  <leaf>
    """

    _is_convex = False

    def __init__(
        self,
        num_stop: int = 5,
        cv: Any = 5,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        growth: str = "best-first",
        random_state: Any = 0,
    ) -> None:
        self.num_stop = num_stop
        self.cv = cv
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.growth = growth
        self.random_state = random_state

    def fit(self, X: Any, Y: Any) -> Self:
        """Grow the tree on inputs X and outputs Y, and prune it."""
        rules = Rules(
            settings.whole_number("num_stop", self.num_stop, 1),
            settings.choice("growth", self.growth, GROWTH_ORDERS) == "best-first",
            settings.limit("max_depth", self.max_depth, 0),
            settings.limit("max_leaves", self.max_leaves, 1),
        )
        units = sample.read(X, Y)
        folds = None if self.cv is None else make_folds(self.cv, units, self.random_state)
        training = Training(units)
        growth, validation = grow(training, rules), None
        if folds and growth.n_leaves > 1 and rules.max_depth is None and rules.max_leaves is None:
            validation = pruning.cross_validate(growth, training, rules, folds)
        return self.adopt(units, growth, validation)

    def adopt(
        self, units: Sample, growth: Growth, validation: pruning.Validation | None = None
    ) -> Self:
        """Become the fitted tree of a growth sequence that was made elsewhere."""
        self.sample_, self.growth_, self.validation_ = units, growth, validation
        self.n_leaves_ = growth.n_leaves if validation is None else validation.chosen
        return self

    @property
    def error_(self) -> float:
        """R(T): the mean squared gap between the units and their leaves' levels."""
        growth = self._growth()
        return float(growth.error[growth.leaves(self.n_leaves_)].sum())

    @property
    def nodes_(self) -> pd.DataFrame:
        """One row a node, by id. Levels and bounds are in the columns y.*, a.* and b.*."""
        return tables.nodes(self._growth(), self.sample_, self.n_leaves_)

    @property
    def pruning_(self) -> pd.DataFrame:
        """For each size: `training_error`, `alpha`, `cv_error`, `standard_error` and `chosen`."""
        growth, validation = self._growth(), self.validation_
        sizes = pd.RangeIndex(1, growth.n_leaves + 1, name="n_leaves")
        columns = {
            "training_error": growth.training_errors(),
            "alpha": pruning.alphas(growth),
            "cv_error": np.nan if validation is None else validation.error,
            "standard_error": np.nan if validation is None else validation.standard_error,
            "chosen": sizes == (growth.n_leaves if validation is None else validation.chosen),
        }
        return pd.DataFrame(columns, sizes)

    def node(self, id: int) -> Node:
        """One node, with its units, box, level, split and surrogates."""
        return Node(self._growth(), self.sample_, self._index(id), self.n_leaves_)

    def candidates(self, id: int) -> pd.DataFrame:
        """Every split that was tried at a node, with the left child's level `y.<output>`.

        That level is set by the unit in `unit.<output>`, or held up by the leaf in `leaf.<output>`.
        """
        return tables.candidates(self._growth(), self.sample_, self._index(id))

    def at(self, n_leaves: int) -> Self:
        """The tree at that point of the growth sequence, with no refit."""
        tree = self.snapshot()
        tree.n_leaves_ = settings.whole_number("n_leaves", n_leaves, 1, self._growth().n_leaves)
        return tree

    def convex(self) -> CEAT:
        """The same tree, with its leaves joined convexly."""
        return (
            CEAT(**self.get_params())
            .adopt(self.fitted_units(), self.growth_, self.validation_)
            .at(self.n_leaves_)
        )

    def apply(self, X: Any) -> pd.Series:
        """The id of the leaf that holds each row."""
        inputs = table.read(X, "X", like=self.fitted_units().inputs)
        leaves = self.growth_.router.leaves(inputs.values, self.n_leaves_)
        return pd.Series(leaves + 1, inputs.index, name="leaf")

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        if self._is_convex:
            return super().levels(inputs)
        return self._growth().router.levels(inputs, self.n_leaves_)

    def technology(self) -> Technology:
        growth = self._growth()
        leaves = growth.leaves(self.n_leaves_)
        lower, level = growth.lower[leaves], growth.router.level[leaves]
        points, labels = np.hstack([lower, level]), pd.Index(leaves + 1, name="leaf")
        return Technology(points, labels, lower.shape[1], level.shape[1], self._is_convex)

    def graph(self) -> nx.DiGraph:
        """The tree in networkx. Nodes carry their fields and `pos`; edges, `side` and `rule`."""
        from eatlab.trees.graph import tree_graph

        return tree_graph(self._growth(), self.sample_, self.n_leaves_)

    def summary(self) -> summary.Summary:
        """The formula, the leaves, the settings, and each split with its surrogates."""
        self.fitted_units()
        return summary.Summary(self)

    def frontier_levels(self) -> pd.DataFrame:
        """The distinct levels of the leaves, each under the id of the first leaf that has it."""
        technology = self.technology()
        levels = technology.points[:, technology.n_inputs :]
        frame = pd.DataFrame(levels, technology.labels, self.sample_.outputs.columns)
        return frame.drop_duplicates()

    def describe_nodes(self) -> pd.DataFrame:
        """For each node and output: n, percent, mean, spread, quartiles, and RMSE to the level."""
        return tables.descriptives(self._growth(), self.sample_, self.n_leaves_)

    def importance(self) -> pd.Series:
        """Each input's best gain, summed over the inner nodes. The top input has 100."""
        growth = self._growth()
        gains = np.nansum(growth.gains[np.flatnonzero(growth.is_inner(self.n_leaves_))], axis=0)
        return self._ranked(100 * (gains / (gains.max() or 1)))

    def plot(self, *, ax: Axes | None = None, **options: Any) -> Axes:
        """The tree's graph, for print. `eatlab.plots.frontier` draws its frontier."""
        from eatlab import plots

        return plots.tree(self, ax=ax, **options)

    def explore(self, **options: Any) -> TreeExplorer:
        """The tree, its splits and its frontier as linked widgets."""
        from eatlab import widgets

        return widgets.TreeExplorer(self, **options)

    def __str__(self) -> str:
        return summary.outline(self) if "growth_" in vars(self) else super().__repr__()

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        if "growth_" in vars(self):
            return summary.outline(self, _NODES_IN_REPR)
        return super().__repr__(N_CHAR_MAX)

    def _ipython_display_(self) -> None:
        """Show the tree itself, in place of scikit-learn's box of settings."""
        from IPython.display import display

        display({"text/plain": repr(self)}, raw=True)

    def _growth(self) -> Growth:
        self.fitted_units()
        return self.growth_

    def _index(self, id: int) -> int:
        last = 2 * self.n_leaves_ - 1
        if not settings.is_whole(id) or not 1 <= id <= last:
            raise ValueError(
                f"This tree has no node {quoted(id)}: its ids run from 1 to {last}. "
                "For a node that was pruned, use tree.at(n_leaves).node(id)."
            )
        return int(id) - 1


class CEAT(EAT):
    """The same tree as `EAT`, whose technology is the convex hull of its leaves' corners."""

    _is_convex = True
