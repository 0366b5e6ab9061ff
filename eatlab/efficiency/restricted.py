"""Column generation: one small linear program in HiGHS, reused from unit to unit.

It holds the measure's own variables and a working set of reference points. After each solve the
duals price all other points, and the best ones join. When none gains, the result is that of the
full program.
"""

from __future__ import annotations

from typing import NamedTuple

import highspy
import numpy as np

from eatlab.efficiency.compiler import Programs
from eatlab.efficiency.solution import INFEASIBLE, OPTIMAL, UNBOUNDED, UNDEFINED

TOLERANCE = 1e-9

# `threads` stays unset: HiGHS refuses to run if an earlier solve in the process used another
# number. `time_limit` counts all of an object's runs together, so iterations are limited instead.
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "parallel": "off",
    "simplex_iteration_limit": 100_000,
    "simplex_scale_strategy": 0,
    "primal_feasibility_tolerance": TOLERANCE,
    "dual_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": 1e-12,
}
_MODEL = highspy.HighsModelStatus
_STATUS = {_MODEL.kOptimal: OPTIMAL, _MODEL.kInfeasible: INFEASIBLE, _MODEL.kUnbounded: UNBOUNDED}
_NO_COLUMNS = np.empty(0, int)


class Optimum(NamedTuple):
    """`values` has the measure's own variables, then the weight of each of `candidates`."""

    cost: float
    values: np.ndarray
    candidates: np.ndarray
    duals: np.ndarray


class Restricted:
    """`columns` has a column per candidate, with no cost: the cost is on the own variables."""

    def __init__(self, programs: Programs, columns: np.ndarray) -> None:
        self.programs, self.columns = programs, columns
        self.n_rows, self.n_own = len(columns), len(programs.lower)
        self.capacity = 6 * self.n_rows + 4
        self.all_rows = np.arange(self.n_rows, dtype=np.int32)

        rows, variables = programs.cells
        is_cost, is_rhs = rows == self.n_rows, variables == programs.matrix.shape[1] - 1
        variables = variables - programs.n_mix
        is_entry = ~is_cost & ~is_rhs
        self.entries = list(zip(rows[is_entry].tolist(), variables[is_entry].tolist(), strict=True))
        self.entry_values = programs.values[:, is_entry]
        self.cost_columns = variables[is_cost & ~is_rhs].astype(np.int32)
        self.costs = np.ascontiguousarray(programs.values[:, is_cost & ~is_rhs])
        self.upper = np.tile(programs.matrix[:-1, -1], (len(programs.values), 1))
        self.upper[:, rows[is_rhs & ~is_cost]] = programs.values[:, is_rhs & ~is_cost]
        self.lower = np.where(self.all_rows < programs.n_equalities, self.upper, -np.inf)
        self._start()

    def _start(self, **options: object) -> None:
        self.highs = highspy.Highs()
        for name, value in (_OPTIONS | options).items():
            self.highs.setOptionValue(name, value)
        empty = np.empty(0, np.int32)
        self.highs.addRows(self.n_rows, self.lower[0], self.upper[0], 0, empty, empty, np.empty(0))
        own = self.programs.matrix[:, self.programs.n_mix : -1]
        self._add_columns(own[:-1], own[-1], self.programs.lower, self.programs.upper)
        self.working = _NO_COLUMNS
        self.is_working = np.zeros(self.columns.shape[1], bool)

    def _add_columns(
        self, block: np.ndarray, cost: np.ndarray, lower: np.ndarray, upper: np.ndarray
    ) -> None:
        variables, rows = np.nonzero(block.T)
        starts = np.searchsorted(variables, np.arange(len(cost)))
        entries = block[rows, variables]
        self.highs.addCols(len(cost), cost, lower, upper, len(rows), starts, rows, entries)

    def _add(self, candidates: list[int]) -> None:
        for candidate in candidates:
            column = self.columns[:, candidate].copy()
            self.highs.addCol(0.0, 0.0, np.inf, self.n_rows, self.all_rows, column)
            self.is_working[candidate] = True
        self.working = np.concatenate([self.working, candidates])

    def _drop(self, positions: np.ndarray) -> None:
        self.highs.deleteCols(len(positions), (positions + self.n_own).astype(np.int32))
        self.is_working[self.working[positions]] = False
        self.working = np.delete(self.working, positions)

    def _trim(self) -> None:
        """Drop the older half of the working set, but for the columns in use."""
        is_old = np.arange(len(self.working)) < len(self.working) - self.capacity // 2
        self._drop(np.flatnonzero(is_old & ~np.isin(self.working, self.in_use)))

    def _load(self, unit: int) -> None:
        highs = self.highs
        highs.changeRowsBounds(self.n_rows, self.all_rows, self.lower[unit], self.upper[unit])
        values = self.entry_values[unit].tolist()
        for (row, column), value in zip(self.entries, values, strict=True):
            highs.changeCoeff(row, column, value)
        if len(self.cost_columns):
            highs.changeColsCost(len(self.cost_columns), self.cost_columns, self.costs[unit])

    def solve(
        self, unit: int, barred: np.ndarray = _NO_COLUMNS, hints: np.ndarray = _NO_COLUMNS
    ) -> Optimum | int:
        """One unit's optimum, or its status. `hints` are candidates that it probably needs."""
        if len(self.working) > self.capacity:
            self._trim()
        if len(barred) and self.is_working[barred].any():
            self._drop(np.flatnonzero(np.isin(self.working, barred)))
        if len(hints) and (missing := hints[~self.is_working[hints]].tolist()):
            self._add(missing)
        self._load(unit)
        result = self._generate(barred)
        if not isinstance(result, Optimum) and result == UNDEFINED:
            result = self._solve_in_full(unit, barred)
        self.in_use = (
            result.candidates[result.values[self.n_own :] > 0]
            if isinstance(result, Optimum)
            else _NO_COLUMNS
        )
        return result

    def _generate(self, barred: np.ndarray) -> Optimum | int:
        highs = self.highs
        while True:
            highs.run()
            status = _STATUS.get(highs.getModelStatus(), UNDEFINED)
            if status == OPTIMAL:
                solution = highs.getSolution()
                prices, threshold = np.array(solution.row_dual), TOLERANCE
            elif status == INFEASIBLE:
                # The working set cannot reach the unit. The ray says which points might.
                _, has_ray, prices = highs.getDualRay()
                if not has_ray:
                    return UNDEFINED
                threshold = 1e-13 * np.abs(prices).max()
            else:
                return status
            gains = prices @ self.columns
            if len(barred):
                gains[barred] = 0
            best = gains.argmax()
            if gains[best] > threshold and self.is_working[best]:
                gains[self.working] = 0
                best = gains.argmax()
            if gains[best] > threshold:
                self._add([best])
            elif status == OPTIMAL:
                values = np.array(solution.col_value)
                return Optimum(highs.getObjectiveValue(), values, self.working, prices)
            else:
                return status

    def _solve_in_full(self, unit: int, barred: np.ndarray) -> Optimum | int:
        """The last resort after numerical trouble: all columns, and HiGHS's own scaling."""
        self._start(presolve="on", simplex_scale_strategy=2)
        allowed = np.setdiff1d(np.arange(self.columns.shape[1]), barred)
        zeros = np.zeros(len(allowed))
        self._add_columns(self.columns[:, allowed], zeros, zeros, zeros + np.inf)
        self._load(unit)
        self.highs.run()
        result: Optimum | int = _STATUS.get(self.highs.getModelStatus(), UNDEFINED)
        if result == OPTIMAL:
            solution = self.highs.getSolution()
            values, duals = np.array(solution.col_value), np.array(solution.row_dual)
            result = Optimum(self.highs.getObjectiveValue(), values, allowed, duals)
        self._start()
        return result

    def basis(self) -> np.ndarray | None:
        """The basic variables of the last optimum. −1 − r stands for the slack of row r."""
        if not len(self.working):
            return None
        status, variables = self.highs.getBasicVariables()
        return variables if status == highspy.HighsStatus.kOk else None
