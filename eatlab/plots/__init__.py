"""Static figures. Each takes `ax=`, and returns the matplotlib axes that it drew on."""

from eatlab.plots.curves import importance, out_of_bag, pruning
from eatlab.plots.distributions import densities, ranking, scores_by_leaf
from eatlab.plots.frontiers import boxes, frontier
from eatlab.plots.graphs import tree

__all__ = [
    "boxes",
    "densities",
    "frontier",
    "importance",
    "out_of_bag",
    "pruning",
    "ranking",
    "scores_by_leaf",
    "tree",
]
