"""An ordinary regression tree along one input, to set the mean beside the frontier."""

from __future__ import annotations

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from eatlab.efficiency.section import Section


def mean_section(x: np.ndarray, y: np.ndarray, n_leaves: int) -> Section:
    tree = DecisionTreeRegressor(
        max_leaf_nodes=max(n_leaves, 2), min_samples_leaf=2, random_state=0
    )
    fitted = tree.fit(x[:, None], y).tree_
    starts = np.append(x.min(), np.sort(fitted.threshold[fitted.feature >= 0]))
    middles = (starts + np.append(starts[1:], x.max())) / 2
    return Section(starts, tree.predict(middles[:, None]), True)
