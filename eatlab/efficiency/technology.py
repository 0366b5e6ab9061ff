"""A technology: reference points, joined convexly or not, under some returns to scale."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from eatlab._runtime import kernel

# The least and the most that the weights λ may sum to.
RETURNS_TO_SCALE = {
    "vrs": (1.0, 1.0),
    "crs": (0.0, math.inf),
    "nirs": (0.0, 1.0),
    "ndrs": (1.0, math.inf),
}

_WORTH_PRUNING = 200
_BLOCK = 4096
_RUN = 256


@dataclass(frozen=True, eq=False)
class Technology:
    """Each row of `points` holds inputs, then outputs, then any bads.

    `trade_offs` are directions that may be added to any mix of points. They are what bounds on
    the weights become in the envelopment form.
    """

    points: np.ndarray
    labels: pd.Index
    n_inputs: int
    n_outputs: int
    convex: bool
    rts: str = "vrs"
    trade_offs: np.ndarray | None = None

    @property
    def widths(self) -> tuple[int, int, int]:
        return self.n_inputs, self.n_outputs, self.points.shape[1] - self.n_inputs - self.n_outputs

    @property
    def has_bads(self) -> bool:
        return self.widths[2] > 0

    @property
    def has_idle_shares(self) -> bool:
        """Weak disposal lets a point stand idle, which matters only if it cannot just shrink."""
        return self.has_bads and RETURNS_TO_SCALE[self.rts][0] > 0

    @property
    def signs(self) -> np.ndarray:
        """+1 for a column of which less is better, and −1 for an output."""
        return np.repeat([1.0, -1.0, 1.0], self.widths)

    @cached_property
    def generators(self) -> np.ndarray:
        """All that can be mixed: the points, then their idle copies, then the trade-offs.

        The extra last column is what a row adds to Σλ.
        """
        blocks = [np.column_stack([self.points, np.ones(len(self.points))])]
        if self.has_idle_shares:
            blocks.append(blocks[0].copy())
            blocks[1][:, self.n_inputs : -1] = 0
        if self.trade_offs is not None:
            blocks.append(np.column_stack([self.trade_offs, np.zeros(len(self.trade_offs))]))
        return np.vstack(blocks)

    @cached_property
    def owners(self) -> np.ndarray:
        """The point that each generator stands for, and −1 for a trade-off."""
        copies = np.tile(np.arange(len(self.points)), 1 + self.has_idle_shares)
        return np.append(copies, np.full(len(self.generators) - len(copies), -1))

    def generators_of(self, points: np.ndarray) -> np.ndarray:
        """The rows of `generators` that may be used when only these points may."""
        n = len(self.points)
        copies = [points, points + n] if self.has_idle_shares else [points]
        return np.concatenate([*copies, np.arange(n * len(copies), len(self.generators))])

    @cached_property
    def undominated(self) -> np.ndarray:
        """The points that can matter: one that another beats in every column never does."""
        return np.unique(self.dominators)

    @cached_property
    def dominators(self) -> np.ndarray:
        """For each point, an undominated one that is at least as good, which may be itself."""
        n = len(self.points)
        dominators = np.arange(n)
        if self.has_bads or n < _WORTH_PRUNING:
            return dominators
        signed = np.ascontiguousarray(self.points * self.signs)
        order = np.argsort((signed / column_scale(signed)).sum(axis=1), kind="stable")
        kept, rows, count = np.empty(signed.shape[::-1]), np.empty(n, np.int64), 0
        for start in range(0, n, _BLOCK):
            block = order[start : start + _BLOCK]
            count = _keep_undominated(
                signed, block, kept, rows, count, np.empty(_RUN, np.bool_), dominators
            )
        return dominators

    @cached_property
    def _by_falling_output(self) -> np.ndarray:
        points = self.points[self.undominated]
        return np.ascontiguousarray(points[np.argsort(-points[:, -1], kind="stable")].T)

    def highest_within(self, inputs: np.ndarray) -> np.ndarray:
        """FDH's prediction of a single output: the most among points that use no more input."""
        levels = np.empty(len(inputs))
        inputs = np.require(inputs, float, "CW")
        for start in range(0, len(inputs), _BLOCK):
            rows = slice(start, start + _BLOCK)
            _first_within(
                self._by_falling_output, inputs[rows], np.empty(_RUN, np.bool_), levels[rows]
            )
        return levels

    def rescaled(self, divisors: np.ndarray) -> Technology:
        trade_offs = None if self.trade_offs is None else self.trade_offs / divisors
        return replace(self, points=self.points / divisors, trade_offs=trade_offs)

    def take(self, rows: np.ndarray) -> Technology:
        return replace(self, points=self.points[rows], labels=self.labels[rows])

    @cached_property
    def by_output(self) -> list[Technology]:
        """For each output, the technology that cares for it alone."""
        inputs = list(range(self.n_inputs))
        return [
            replace(self, points=self.points[:, [*inputs, self.n_inputs + output]], n_outputs=1)
            for output in range(self.n_outputs)
        ]


def column_scale(values: np.ndarray) -> np.ndarray:
    """Each column's largest absolute value, and 1 for a column of zeros."""
    scale = np.abs(values).max(axis=0, initial=0)
    return np.where(scale > 0, scale, 1.0)


@kernel
def _first_at_most(columns: np.ndarray, count: int, limits: np.ndarray, fits: np.ndarray) -> int:
    """The first of `count` points, stored by column, that is within every limit, or −1."""
    # A run of points is compared without branches, which the processor does in parallel.
    for start in range(0, count, len(fits)):
        size, n_fitting = min(len(fits), count - start), 0
        for j in range(size):
            fits[j] = True
        for k in range(len(limits)):
            limit, run, n_fitting = limits[k], columns[k, start : start + size], 0
            for j in range(size):
                fits[j] &= run[j] <= limit
                n_fitting += fits[j]
            if n_fitting == 0:
                break
        for j in range(size if n_fitting else 0):
            if fits[j]:
                return start + j
    return -1


@kernel
def _first_within(
    columns: np.ndarray, inputs: np.ndarray, fits: np.ndarray, levels: np.ndarray
) -> None:
    for i in range(len(inputs)):
        point = _first_at_most(columns, columns.shape[1], inputs[i], fits)
        levels[i] = columns[-1, point] if point >= 0 else math.nan


@kernel
def _keep_undominated(
    signed: np.ndarray,
    block: np.ndarray,
    kept: np.ndarray,
    rows: np.ndarray,
    count: int,
    fits: np.ndarray,
    dominators: np.ndarray,
) -> int:
    """Append each point of the block that no kept point equals or beats. Best points come first."""
    for row in block:
        rival = _first_at_most(kept, count, signed[row], fits)
        if rival >= 0:
            dominators[row] = rows[rival]
        else:
            for k in range(signed.shape[1]):
                kept[k, count] = signed[row, k]
            rows[count] = row
            count += 1
    return count
