"""Settle many units with one optimal basis, where they share a facet of the frontier."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from eatlab.efficiency.restricted import TOLERANCE, Optimum, Restricted

WINDOW = 512
_MAX_CONDITION = 1e7
_COST_IN_SOLVES = 2


class Settled(NamedTuple):
    """Optima of several units. `values` has a column for each of the basic `variables`."""

    units: np.ndarray
    cost: np.ndarray
    variables: np.ndarray
    values: np.ndarray
    duals: np.ndarray


class BasisReuse:
    """The duals keep their direction if the costs are fixed, and at most one column moves, which
    alone has a cost. A basis that is feasible for another unit is then optimal without pricing.
    """

    def __init__(self, program: Restricted) -> None:
        self.program = program
        source = program.programs
        self.own, self.cost = (source.matrix[rows, source.n_mix : -1] for rows in (np.s_[:-1], -1))
        moving = set(program.entry_columns.tolist())
        self.applies = (
            not len(program.cost_columns)
            and not source.has_factor
            and bool(np.isin([source.lower, source.upper], [0, np.inf, -np.inf]).all())
            and (not moving or (len(moving) == 1 and moving == set(np.flatnonzero(self.cost))))
        )
        self.moving = moving.pop() if moving else None
        if self.applies and self.moving is not None:
            self.moving_column = np.tile(self.own[:, self.moving], (len(source.values), 1))
            self.moving_column[:, program.entry_rows] = program.entry_values
        is_equality = program.all_rows < source.n_equalities
        # Variables are numbered as HiGHS does: own ones from 0, and slacks from the end.
        self.fixed_columns = np.hstack([self.own, np.eye(program.n_rows)[:, ::-1]])
        self.lower = np.concatenate([source.lower, np.zeros(program.n_rows)]) - TOLERANCE
        self.upper = np.concatenate([source.upper, np.where(is_equality, 0, np.inf)[::-1]])
        self.upper += TOLERANCE
        self.credit, self.wait, self.pause = 3 * _COST_IN_SOLVES, 0, 4

    def is_due(self) -> bool:
        """Trying a basis costs more than a solve, so it pauses while it does not pay."""
        self.wait -= 1
        return self.applies and self.wait < 0

    def settle(self, unit: int, optimum: Optimum, pending: np.ndarray) -> Settled | None:
        settled = self._try(unit, optimum, pending)
        saved = 0 if settled is None else len(settled.units)
        self.credit = min(self.credit + saved - _COST_IN_SOLVES, 50 * _COST_IN_SOLVES)
        if self.credit < 0:
            self.credit, self.wait, self.pause = 0, self.pause, min(2 * self.pause, WINDOW)
        return settled

    def _try(self, unit: int, optimum: Optimum, pending: np.ndarray) -> Settled | None:
        program, variables = self.program, self.program.basis()
        if variables is None or (self.moving is not None and self.moving not in variables):
            return None
        is_point = variables >= program.n_own
        fixed = np.where(is_point, 0, variables)
        basis = self.fixed_columns[:, fixed]
        basis[:, is_point] = program.columns[:, program.working[variables[is_point] - program.n_own]]
        if self.moving is not None:
            q = int(np.argmax(variables == self.moving))
            basis[:, q] = self.moving_column[unit]
        try:
            inverse = np.linalg.inv(basis).T
        except np.linalg.LinAlgError:
            return None
        if np.abs(inverse).max() > _MAX_CONDITION:
            return None

        values, stretch = program.upper[pending] @ inverse, np.ones(len(pending))
        if self.moving is not None:
            column = self.moving_column[pending] @ inverse
            # A small pivot would stretch the duals, and their rounding error with them.
            stretch = np.where(column[:, q] > 1e-3, column[:, q], np.nan)
            score = values[:, q] / stretch
            values -= score[:, None] * column
            values[:, q] = score
        lower = np.where(is_point, -TOLERANCE, self.lower[fixed])
        upper = np.where(is_point, np.inf, self.upper[fixed])
        fits = ((values >= lower) & (values <= upper)).all(axis=1)
        if not fits.any():
            return None
        is_own = (variables >= 0) & ~is_point
        cost = values[fits][:, is_own] @ self.cost[variables[is_own]]
        duals = np.array(optimum.duals) / stretch[fits, None]
        return Settled(pending[fits], cost, variables, values[fits], duals)
