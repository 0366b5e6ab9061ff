"""The three linear programs of frontier mining, each solved for many records.

More is better in the first `n_one_sided` columns. A mix of points reaches a record if it is no
worse in those, and equal in the others. A plane is a record's weight on each column.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from eatlab.solvers import OPTIMAL, Answers, Barring, Family

ZERO = 1e-9


class Radii(NamedTuple):
    """`only_peer` is the point that alone gives a record its radius, or −1 if others may."""

    lengths: np.ndarray
    planes: np.ndarray
    only_peer: np.ndarray


def radius(points: np.ndarray, records: np.ndarray, n_one_sided: int) -> Radii:
    """The least Σλ that reaches each record, from 0 at the origin to 1 on the boundary."""
    d = points.shape[1]
    # With the columns reversed, the equalities come first. The last row is Σλ ≤ the radius.
    rhs, candidates = _with(-records[:, ::-1], 0), _with(-points[:, ::-1], 1)
    found = _solved(Family.of([1], -np.eye(d + 1)[:, d:], rhs, d - n_one_sided), candidates)
    is_alone = found.is_unique & ((found.weights > 0).sum(axis=1) == 1)
    peer = found.peers[np.arange(len(records)), found.weights.argmax(axis=1)]
    return Radii(found.cost, -found.duals[:, -2::-1], np.where(is_alone, peer, -1))


def surplus(
    points: np.ndarray, records: np.ndarray, n_one_sided: int
) -> tuple[np.ndarray, np.ndarray]:
    """The most by which a mix beats each record, summed over the one-sided columns; planes."""
    d = points.shape[1]
    gains = -np.eye(d + 1, n_one_sided)
    family = Family.of(-np.ones(n_one_sided), gains, _with(records, 1), d + 1, lower=0)
    found = _solved(family, _with(points, 1))
    return -found.cost, found.duals[:, :-1]


def strength(
    points: np.ndarray, rows: np.ndarray, n_one_sided: int
) -> tuple[np.ndarray, np.ndarray]:
    """The least distance, in any one column, from each of these rows to the rest; planes."""
    # Σλ = 1, then a row for falling short in each column, and for overshooting a two-sided one.
    candidates = np.column_stack([np.ones(len(points)), -points, points[:, n_one_sided:]])
    gap = np.append(0, -np.ones(candidates.shape[1] - 1))[:, None]
    family = Family.of([1], gap, candidates[rows], 1, lower=0)
    found = _solved(family, candidates, lambda k: rows[k, None] == np.arange(len(points)))
    short, over = np.hsplit(found.duals[:, 1:], [points.shape[1]])
    return found.cost, np.pad(over, ((0, 0), (n_one_sided, 0))) - short


def _with(values: np.ndarray, last: float) -> np.ndarray:
    return np.column_stack([values, np.full(len(values), last)])


def _solved(family: Family, candidates: np.ndarray, barred: Barring | None = None) -> Answers:
    found = family.solve(candidates, barred)
    if (found.status != OPTIMAL).any():
        raise ValueError(
            "The solver cannot class these records, since some columns are almost exact "
            "combinations of others. Leave such a column out, or round the values."
        )
    return found
