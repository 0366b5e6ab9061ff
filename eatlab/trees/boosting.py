"""Gradient boosting of frontier trees (Guillen, Aparicio and Esteve 2023)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from eatlab._runtime import progress
from eatlab.data import sample, settings
from eatlab.efficiency.technology import Technology
from eatlab.trees.eat import EAT
from eatlab.trees.ensemble import MAX_TREES, Ensemble
from eatlab.trees.growth import GROWTH_ORDERS, Rules, Training, grow

MAX_BOXES = 200_000


class EATBoost(Ensemble):
    """Start at the largest output, and let each small tree bring the frontier down a little.

    Parameters
    ----------
    n_estimators : int
        The number of trees. Too many lead to FDH.
    learning_rate : float
        The share of each tree that is added, above 0 and at most 1.
    max_leaves : int
        The size of each tree, at least 2.
    num_stop, growth
        As for `EAT`.

    Attributes
    ----------
    estimators_ : list of EAT
        The trees, each fitted to the residuals that the ones before it left.
    """

    def __init__(
        self,
        n_estimators: int = 20,
        learning_rate: float = 0.1,
        max_leaves: int = 8,
        num_stop: int = 5,
        growth: str = "best-first",
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.num_stop = num_stop
        self.growth = growth

    def fit(self, X: Any, Y: Any) -> Self:
        """Add the trees one by one, on inputs X and outputs Y."""
        n_trees = settings.whole_number("n_estimators", self.n_estimators, 1, MAX_TREES)
        rate = settings.share("learning_rate", self.learning_rate)
        rules = Rules(
            settings.whole_number("num_stop", self.num_stop, 1),
            settings.choice("growth", self.growth, GROWTH_ORDERS) == "best-first",
            max_leaves=settings.whole_number("max_leaves", self.max_leaves, 2),
        )
        units = sample.read(X, Y)
        training, outputs, trees = Training(units), units.outputs.values, []
        levels = outputs.max(axis=0)
        with progress(n_trees, "Boosting", "trees") as advance:
            for _ in range(n_trees):
                residuals = replace(units.outputs, values=np.minimum(outputs - levels, 0))
                growth = grow(training, rules, outputs=residuals.values[training.rows])
                tree = EAT(self.num_stop, None, max_leaves=self.max_leaves, growth=self.growth)
                trees.append(tree.adopt(replace(units, outputs=residuals), growth))
                levels = levels + rate * tree.levels(units.inputs.values)
                advance(1)
        self.sample_, self.estimators_, self.rate_ = units, trees, rate
        # Filled on first use. Copies of this fit share it.
        self._boxes: list[Technology] = []
        return self

    @property
    def n_leaves_(self) -> float:
        """The mean number of leaves in a tree."""
        self._fitted()
        return float(np.mean([tree.n_leaves_ for tree in self.estimators_]))

    def tree(self, k: int) -> EAT:
        """Tree k, from 0."""
        self._fitted()
        return self.estimators_[settings.whole_number("k", k, 0, len(self.estimators_) - 1)]

    def staged_levels(self, inputs: np.ndarray) -> Iterator[np.ndarray]:
        levels = self._fitted().outputs.values.max(axis=0)
        for tree in self.estimators_:
            levels = levels + self.rate_ * tree.levels(inputs)
            yield levels

    def technology(self) -> Technology:
        """A reference point for each box in which one leaf of every tree overlaps."""
        units = self._fitted()
        if not self._boxes:
            corners = self._corners()
            # Rounding must not leave a fitted unit a hair above its own box.
            levels = self.levels(corners)
            points = np.hstack([corners, levels + 1e-13 * np.abs(levels)])
            labels = pd.RangeIndex(1, len(points) + 1, name="box")
            self._boxes.append(Technology(points, labels, corners.shape[1], units.outputs.width, False))
        return self._boxes[0]

    def _corners(self) -> np.ndarray:
        """Cut the boxes by one tree's splits at a time, which never makes an empty one."""
        lower = self.sample_.inputs.values.min(axis=0, keepdims=True)
        upper = np.full(lower.shape, np.inf)
        for tree in self.estimators_:
            router, parts = tree.growth_.router, {0: (lower, upper)}
            for node in tree.growth_.split_nodes:
                (a, b), j, t = parts.pop(node), router.input[node], router.threshold[node]
                left, right = (a[a[:, j] < t], b[a[:, j] < t]), (a[b[:, j] > t], b[b[:, j] > t])
                left[1][:, j] = np.minimum(left[1][:, j], t)
                right[0][:, j] = np.maximum(right[0][:, j], t)
                parts |= {router.left[node]: left, router.left[node] + 1: right}
                if sum(len(a) for a, _ in parts.values()) > MAX_BOXES:
                    raise self._too_many_boxes(f"These trees overlap in over {MAX_BOXES:,} boxes.")
            lower, upper = map(np.vstack, zip(*parts.values(), strict=True))
        return lower
