"""Units pooled by their circumstances, so that cross-validation need not compare all pairs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from eatlab._runtime import blocks
from eatlab.core.windows import Windows
from eatlab.data.table import Table

_ENOUGH_POOLS = 1000
_FEWEST_CELLS = 100


@dataclass(frozen=True, eq=False)
class Pools:
    """`labels` gives each unit's pool, and `places` has a row for each pool, in rising order."""

    places: Table
    labels: np.ndarray

    @classmethod
    def of(cls, environment: Table) -> Pools:
        """Units in equal circumstances share a pool. Among very many, so do near neighbours."""
        values, labels, counts = np.unique(
            environment.values, axis=0, return_inverse=True, return_counts=True
        )
        labels, is_kind = labels.ravel(), np.zeros(environment.width, bool)
        is_kind[list(environment.categories)] = True
        if len(values) > _ENOUGH_POOLS and not is_kind.all():
            kinds = np.unique(values[:, is_kind], axis=0, return_inverse=True)[1].ravel()
            n_cells = max(_ENOUGH_POOLS // (kinds.max() + 1), _FEWEST_CELLS)
            values[:, ~is_kind] = _cell_centres(values[:, ~is_kind], counts, n_cells)
            values, merged = np.unique(values, axis=0, return_inverse=True)
            labels = merged.ravel()[labels]
        return cls(replace(environment.take(np.arange(len(values))), values=values), labels)

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.labels).astype(float)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each pool's mean of values that have a row for each unit."""
        n = len(self.labels)
        members = sparse.csr_array((np.ones(n), (self.labels, np.arange(n))))
        return ((members @ values).T / self.counts).T

    def neighbours(
        self, bandwidths: np.ndarray, kernel: str
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Runs of pools, with the weight that a unit of each gives the other units, by pool.

        A unit with no neighbour weighs all others alike.
        """
        windows = Windows(self.places, bandwidths, kernel)
        for rows in blocks(len(self), 1, pairs=100):
            own, weights = (rows - rows[0], rows), windows.around(self.places.values[rows])
            weights *= self.counts
            weights[own] -= 1
            weights[~weights.any(axis=1)] = self.counts
            weights[own] = self.counts[rows] - 1
            yield rows, weights


def _cell_centres(values: np.ndarray, counts: np.ndarray, n_cells: int) -> np.ndarray:
    """A tree that predicts its own columns splits the widest cell first, so tails stay fine."""
    # Imported here, since only large tables need it and it is slow to load.
    from sklearn.tree import DecisionTreeRegressor

    centre, spread = values.mean(axis=0), values.std(axis=0)
    standard = (values - centre) / np.where(spread > 0, spread, 1)
    tree = DecisionTreeRegressor(max_leaf_nodes=n_cells, random_state=0)
    tree.fit(standard, standard, sample_weight=counts)
    return tree.predict(standard).reshape(values.shape) * spread + centre
