"""Column generation: one small linear program in HiGHS, reused from unit to unit.

It holds the measure's own variables and a working set of reference points. After each solve the
duals price all other points, and the best ones join. When none gains, the result is that of the
full program.
"""

from __future__ import annotations

from typing import Any, NamedTuple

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
    # Primal simplex after new columns and dual after a new unit, with the cheapest pivot rule.
    "simplex_strategy": 0,
    "simplex_dual_edge_weight_strategy": 0,
    "simplex_scale_strategy": 0,
    "primal_feasibility_tolerance": TOLERANCE,
    "dual_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": 1e-12,
}
_STATUS = {
    highspy.HighsModelStatus.kOptimal.value: OPTIMAL,
    highspy.HighsModelStatus.kInfeasible.value: INFEASIBLE,
    highspy.HighsModelStatus.kUnbounded.value: UNBOUNDED,
}
_NO_COLUMNS = np.empty(0, int)


class Optimum(NamedTuple):
    """`factor` is the first of the measure's own variables. `peers` are candidates."""

    cost: float
    factor: float
    peers: np.ndarray
    weights: np.ndarray
    duals: list[float]


class Restricted:
    """`columns` has a column per candidate, with no cost: the cost is on the own variables."""

    def __init__(self, programs: Programs, columns: np.ndarray) -> None:
        self.programs, self.columns = programs, columns
        self.n_rows, self.n_own = len(columns), len(programs.lower)
        self.capacity = 8 * self.n_rows + 32
        self.all_rows = np.arange(self.n_rows, dtype=np.int32)
        self.last_used, self.clock = np.zeros(columns.shape[1], int), 0
        # Made once, for the at most `n_rows` dense columns that join at a time.
        self.zeros, self.infinities = np.zeros(self.n_rows), np.full(self.n_rows, np.inf)
        self.starts, self.row_cycle = self.all_rows * self.n_rows, np.tile(self.all_rows, self.n_rows)

        rows, variables = programs.cells
        is_cost, is_rhs = rows == self.n_rows, variables == programs.matrix.shape[1] - 1
        variables = variables - programs.n_mix
        is_entry = ~is_cost & ~is_rhs
        self.entry_rows, self.entry_columns = rows[is_entry], variables[is_entry]
        self.entry_values = programs.values[:, is_entry]
        moving = (self.entry_rows, self.entry_columns, self.entry_values.T)
        self.entries = list(zip(*(part.tolist() for part in moving), strict=True))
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

    def _add(self, candidates: np.ndarray) -> None:
        count, block = len(candidates), self.columns[:, candidates].ravel("F")
        zeros, starts, rows = self.zeros[:count], self.starts[:count], self.row_cycle[: len(block)]
        self.highs.addCols(
            count, zeros, zeros, self.infinities[:count], len(block), starts, rows, block
        )
        self.is_working[candidates] = True
        self.last_used[candidates] = self.clock
        self.working = np.concatenate([self.working, candidates])

    def _drop(self, is_dropped: np.ndarray) -> None:
        positions = (np.flatnonzero(is_dropped) + self.n_own).astype(np.int32)
        self.highs.deleteCols(len(positions), positions)
        self.is_working[self.working[is_dropped]] = False
        self.working = self.working[~is_dropped]

    def _trim(self) -> None:
        """Drop the part of the working set that has gone unused for longest."""
        last_used = self.last_used[self.working]
        self._drop(last_used < np.sort(last_used)[-self.capacity * 3 // 4])

    def _load(self, unit: int) -> None:
        highs = self.highs
        highs.changeRowsBounds(self.n_rows, self.all_rows, self.lower[unit], self.upper[unit])
        for row, column, values in self.entries:
            highs.changeCoeff(row, column, values[unit])
        if len(self.cost_columns):
            highs.changeColsCost(len(self.cost_columns), self.cost_columns, self.costs[unit])

    def solve(
        self, unit: int, barred: np.ndarray = _NO_COLUMNS, hints: np.ndarray = _NO_COLUMNS
    ) -> Optimum | int:
        """One unit's optimum, or its status. `hints` are candidates that it probably needs."""
        self.clock += 1
        if len(self.working) > self.capacity:
            self._trim()
        if len(barred) and self.is_working[barred].any():
            self._drop(np.isin(self.working, barred))
        if len(hints) and len(missing := hints[~self.is_working[hints]]):
            self._add(missing[: self.n_rows])
        self._load(unit)
        result = self._generate(barred)
        return self._solve_in_full(unit, barred) if result == UNDEFINED else result

    def _generate(self, barred: np.ndarray) -> Optimum | int:
        highs = self.highs
        while True:
            highs.run()
            status = _STATUS.get(highs.getModelStatus().value, UNDEFINED)
            if status == OPTIMAL:
                solution = highs.getSolution()
                prices, threshold = solution.row_dual, TOLERANCE
            elif status == INFEASIBLE:
                # The working set cannot reach the unit. The ray says which points might.
                _, has_ray, prices = highs.getDualRay()
                if not has_ray:
                    return UNDEFINED
                threshold = 1e-13 * np.abs(prices).max()
            else:
                return status
            gains = np.array(prices, float).dot(self.columns)
            if len(barred):
                gains[barred] = 0
            if gains[gains.argmax()] <= threshold or not self._add_best(gains, threshold):
                return self._optimum(solution, prices, self.working) if status == OPTIMAL else status

    def _add_best(self, gains: np.ndarray, threshold: float) -> bool:
        # Rounding can leave a working column a gain, and it must not join twice.
        gains[self.working] = 0
        (gaining,) = (gains > threshold).nonzero()
        if len(gaining) > self.n_rows:
            gaining = gaining[gains[gaining].argpartition(-self.n_rows)[-self.n_rows :]]
        if len(gaining):
            self._add(gaining)
        return len(gaining) > 0

    def _optimum(self, solution: Any, duals: list[float], candidates: np.ndarray) -> Optimum:
        values = np.fromiter(solution.col_value, float, self.n_own + len(candidates))
        weights = values[self.n_own :]
        (used,) = weights.nonzero()
        peers = candidates[used]
        self.last_used[peers] = self.clock
        return Optimum(self.highs.getObjectiveValue(), values[0], peers, weights[used], duals)

    def _solve_in_full(self, unit: int, barred: np.ndarray) -> Optimum | int:
        """The last resort after numerical trouble: all columns, and HiGHS's own scaling."""
        self._start(presolve="on", simplex_strategy=1, simplex_scale_strategy=2)
        allowed = np.setdiff1d(np.arange(self.columns.shape[1]), barred)
        zeros = np.zeros(len(allowed))
        self._add_columns(self.columns[:, allowed], zeros, zeros, zeros + np.inf)
        self._load(unit)
        self.highs.run()
        result: Optimum | int = _STATUS.get(self.highs.getModelStatus().value, UNDEFINED)
        if result == OPTIMAL:
            solution = self.highs.getSolution()
            result = self._optimum(solution, solution.row_dual, allowed)
        self._start()
        return result

    def basis(self) -> np.ndarray | None:
        """The basic variables of the last optimum. −1 − r stands for the slack of row r."""
        if not len(self.working):
            return None
        status, variables = self.highs.getBasicVariables()
        return variables if status == highspy.HighsStatus.kOk else None
