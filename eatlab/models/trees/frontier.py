"""The frontier of one tree: its leaves' levels, as steps or joined convexly."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from eatlab.core.technology import Technology
from eatlab.data.sample import Sample
from eatlab.frontiers.points.frontier import PointFrontier
from eatlab.models.trees.growing.growth import Growth
from eatlab.models.trees.growing.loss import RelativeLoss

# It makes inputs that move together share their weight, whichever comes first.
_RIDGE = 1e-6


class LeafFrontier(PointFrontier):
    """With an `anchor` it is convex. Views make one at every step, so its points wait for use."""

    def __init__(self, sample: Sample, growth: Growth, n_leaves: int, anchor: str | None) -> None:
        self.sample, self.growth, self.n_leaves, self.anchor = sample, growth, n_leaves, anchor

    @cached_property
    def _technology(self) -> Technology:  # type: ignore[override]
        if self.anchor in ("scaled", "units"):
            inputs, labels = self.sample.inputs.values, self.sample.index
            leaves = self.growth.router.leaves(inputs, self.n_leaves)
        else:
            leaves = self.growth.leaves(self.n_leaves)
            inputs, labels = self.growth.lower[leaves], pd.Index(leaves + 1, name="leaf")
        levels = self.growth.router.level[leaves]
        # A tree with no split says nothing of size, and stays flat.
        if self.anchor == "scaled" and self.n_leaves > 1:
            levels = np.minimum(levels, _best_for_size(self.sample, leaves))
        widths, is_convex = (inputs.shape[1], levels.shape[1]), self.anchor is not None
        return Technology(np.hstack([inputs, levels]), labels, *widths, is_convex)

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        if self.anchor is None:
            return self.growth.router.levels(inputs, self.n_leaves)
        return super().levels(inputs)


def _best_for_size(units: Sample, leaves: np.ndarray) -> np.ndarray:
    """What each unit would make with the best ratio of output to size in its leaf."""
    X, Y = units.inputs.values, units.outputs.values
    loss = RelativeLoss.of(Y)
    x, y = RelativeLoss.of(X).scaled(X), loss.scaled(Y)
    weights = [
        _size_weights(x[rows], column[rows])
        for column, rows in zip(y.T, loss.is_judged(y).T, strict=True)
    ]
    ratios = y - x @ np.column_stack(weights)
    best = np.full((leaves.max() + 1, y.shape[1]), -np.inf)
    np.maximum.at(best, leaves, ratios)
    raised = np.minimum(y + (best[leaves] - ratios), y.max(axis=0))
    return np.where(raised > y, np.maximum(loss.unscaled(raised), Y), Y)


def _size_weights(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The elasticities of an output by the inputs, raised to constant returns if they fall short.

    The smallest units often have higher returns than the rest, and lower weights would lift them.
    """
    from scipy.optimize import nnls

    m = x.shape[1]
    if len(x) < 2:
        return np.zeros(m)
    design = np.vstack([x - x.mean(axis=0), np.sqrt(_RIDGE * len(x)) * np.eye(m)])
    slopes = nnls(design, np.append(y - y.mean(), np.zeros(m)))[0]
    return slopes / np.clip(slopes.sum(), 0.01, 1)
