"""Column generation: one small linear program in HiGHS, reused from unit to unit.

It holds the measure's own variables and a working set of reference points. After each solve the
duals price all other points, and the best ones join. When none gains, the result is that of the
full program. Starting HiGHS costs more than the few pivots that a unit needs, so the program
holds several independent copies, or lanes, and one run advances a unit in each.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import highspy
import numpy as np

from eatlab.efficiency.barred import Barred
from eatlab.efficiency.compiler import Programs
from eatlab.efficiency.pricing import TiltedBoxes
from eatlab.efficiency.solution import INFEASIBLE, OPTIMAL, UNBOUNDED, UNDEFINED

TOLERANCE = 1e-9
# A reduced cost within this of zero may hide a second optimum.
_TIED = 1e-6

# `threads` stays unset: HiGHS refuses to run if an earlier solve in the process used another
# number. `time_limit` counts all of an object's runs together, so iterations are limited instead.
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "parallel": "off",
    "simplex_iteration_limit": 100_000,
    "simplex_dual_edge_weight_strategy": 0,
    "simplex_scale_strategy": 0,
    "primal_feasibility_tolerance": TOLERANCE,
    "dual_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": 1e-12,
}
# Dearer pivots but fewer, which pays in larger programs.
_MANY_ROWS = 10
_STEEPEST_EDGE = {"simplex_dual_edge_weight_strategy": 2}
# What to try in turn when a unit gets no clear answer: HiGHS's own scaling, then its own
# tolerances and presolve, then the other simplex method.
_SCALED = {"simplex_scale_strategy": 2, "simplex_dual_edge_weight_strategy": -1}
_LOOSE = _SCALED | {
    "presolve": "on",
    "primal_feasibility_tolerance": 1e-7,
    "dual_feasibility_tolerance": 1e-7,
}
REMEDIES: list[dict[str, Any]] = [_SCALED, _LOOSE, _LOOSE | {"simplex_strategy": 4}]
_STATUS = {
    highspy.HighsModelStatus.kOptimal: OPTIMAL,
    highspy.HighsModelStatus.kInfeasible: INFEASIBLE,
    highspy.HighsModelStatus.kUnbounded: UNBOUNDED,
}


class UnitData:
    """The parts of the program that differ between units, a row per unit.

    `columns` has a column per candidate point, which costs nothing. `owners` gives the reference
    point that each stands for, or −1.
    """

    def __init__(
        self, programs: Programs, columns: np.ndarray, barred: Barred, owners: np.ndarray
    ) -> None:
        self.programs, self.columns, self.barred, self.owners = programs, columns, barred, owners
        self.n_rows, self.n_own = len(columns), len(programs.lower)
        # Boxes pay only with many candidates in few dimensions, and many units to serve.
        is_worthwhile = columns.shape[1] > 100 * 2**self.n_rows and len(programs.values) > 500
        self.boxes = TiltedBoxes(columns.T) if is_worthwhile else None
        self.own = programs.matrix[:-1, programs.n_mix : -1]

        rows, variables = programs.cells
        is_cost, is_rhs = rows == self.n_rows, variables == programs.matrix.shape[1] - 1
        variables, n = variables - programs.n_mix, len(programs.values)
        is_entry = ~is_cost & ~is_rhs
        self.entry_rows, self.entry_columns = rows[is_entry], variables[is_entry]
        self.entry_values = programs.values[:, is_entry]
        self.costs_move = bool((is_cost & ~is_rhs).any())

        def with_moving(fixed: np.ndarray, places: np.ndarray, moves: np.ndarray) -> np.ndarray:
            values = np.tile(fixed, (n, 1))
            values[:, places[moves]] = programs.values[:, moves]
            return values

        self.costs = with_moving(programs.matrix[-1, programs.n_mix :], variables, is_cost)
        self.constant, self.costs = self.costs[:, -1], self.costs[:, :-1]
        self.upper = with_moving(programs.matrix[:-1, -1], rows, is_rhs & ~is_cost)
        self.lower = np.where(np.arange(self.n_rows) < programs.n_equalities, self.upper, -np.inf)

    def is_barred(self, units: np.ndarray) -> np.ndarray:
        """A row for each of these units, and True for each candidate that it may not use."""
        return self.barred.mask(units, self.owners) & (self.owners >= 0)


class Finished(NamedTuple):
    """Units that are done. If they are optimal: their own variables, duals and peers."""

    units: np.ndarray
    status: int
    own: Any = None
    duals: Any = None
    peers: Any = None  # (unit, candidate, weight) as three arrays
    is_unique: Any = False


class Restricted:
    """Lane k has the k-th block of rows and of own variables. Working columns follow them all."""

    def __init__(self, data: UnitData, n_lanes: int, remedy: dict[str, Any] | None = None) -> None:
        self.data, self.n_lanes = data, n_lanes
        self.n_own = n_lanes * data.n_own
        self.capacity = 6 * data.n_rows + 24
        self.rows = np.arange(n_lanes * data.n_rows, dtype=np.int32).reshape(n_lanes, -1)
        self.variables = np.arange(self.n_own, dtype=np.int32).reshape(n_lanes, -1)
        self.units = np.full(n_lanes, -1)
        # For each working column: its lane, its candidate, and the run that last used it.
        self.working, self.clock = np.empty((3, 0), int), 0
        self.is_working = np.zeros((n_lanes, data.columns.shape[1]), bool)
        self.is_barred = np.zeros(self.is_working.shape, bool)

        # How many candidates cost nothing at each lane's last prices. Boxes do not count them.
        self.n_tied = np.full(n_lanes, data.n_rows)
        self.highs = highspy.Highs()
        options = _OPTIONS | (_STEEPEST_EDGE if data.n_rows > _MANY_ROWS else {}) | (remedy or {})
        for name, value in options.items():
            self.highs.setOptionValue(name, value)
        free, empty = np.full(self.rows.size, np.inf), np.empty(0, np.int32)
        self.highs.addRows(len(free), -free, free, 0, empty, empty, np.empty(0))
        lanes = np.repeat(np.arange(n_lanes), data.n_own)
        bounds = (np.tile(bound, n_lanes) for bound in (data.programs.lower, data.programs.upper))
        self._add_columns(lanes, np.tile(data.own.T, (n_lanes, 1)), *bounds)
        self.has_costs = np.zeros(n_lanes, bool)

    def _add_columns(self, lanes: np.ndarray, block: np.ndarray, lower: Any, upper: Any) -> None:
        starts = np.arange(0, block.size, self.data.n_rows, dtype=np.int32)
        entries = (block.size, starts, self.rows[lanes].ravel(), block.ravel())
        self.highs.addCols(len(lanes), np.zeros(len(lanes)), lower, upper, *entries)

    def add(self, lanes: np.ndarray, candidates: np.ndarray) -> None:
        """Put candidates in the working sets of these lanes, unless they are there."""
        is_new = ~self.is_working[lanes, candidates]
        lanes, candidates = lanes[is_new], candidates[is_new]
        if len(lanes):
            zeros = np.zeros(len(lanes))
            self._add_columns(lanes, self.data.columns.T[candidates], zeros, zeros + np.inf)
            self.is_working[lanes, candidates] = True
            joining = [lanes, candidates, np.full(len(lanes), self.clock)]
            self.working = np.concatenate([self.working, joining], axis=1)

    def _drop(self, positions: np.ndarray) -> None:
        if len(positions):
            self.highs.deleteCols(len(positions), (positions + self.n_own).astype(np.int32))
            self.is_working[self.working[0, positions], self.working[1, positions]] = False
            self.working = np.delete(self.working, positions, axis=1)

    def load(self, lanes: np.ndarray, units: np.ndarray) -> None:
        """Give these lanes their next units."""
        data, highs = self.data, self.highs
        self.units[lanes] = units
        lane, _, last_used = self.working
        if len(lane) > self.capacity * self.n_lanes:
            # Only between units, or a lane could drop and add the same column for ever.
            is_stale = last_used < np.sort(last_used)[-self.capacity * self.n_lanes * 3 // 4]
            self._drop(np.flatnonzero(is_stale & np.isin(lane, lanes)))
        if data.barred:
            self.is_barred[lanes] = data.is_barred(units)
            self._drop(np.flatnonzero(self.is_barred[self.working[0], self.working[1]]))

        self._bound(lanes, data.lower[units], data.upper[units])
        if len(data.entry_rows):
            rows, columns = self.rows[:, data.entry_rows], self.variables[:, data.entry_columns]
            entries = (rows[lanes], columns[lanes], data.entry_values[units])
            for entry in zip(*(part.ravel().tolist() for part in entries), strict=True):
                highs.changeCoeff(*entry)
        if data.costs_move or not self.has_costs[lanes].all():
            self._price(lanes, data.costs[units])

    def rest(self, lanes: np.ndarray) -> None:
        """Free these lanes' rows and costs, so that they hold up no other lane."""
        free = np.full((len(lanes), self.data.n_rows), np.inf)
        self._bound(lanes, -free, free)
        self._price(lanes, np.zeros((len(lanes), self.data.n_own)))
        self.units[lanes], self.has_costs[lanes] = -1, False
        self._drop(np.flatnonzero(np.isin(self.working[0], lanes)))

    def _bound(self, lanes: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
        self.highs.changeRowsBounds(
            lower.size, self.rows[lanes].ravel(), lower.ravel(), upper.ravel()
        )

    def _price(self, lanes: np.ndarray, costs: np.ndarray) -> None:
        self.highs.changeColsCost(costs.size, self.variables[lanes].ravel(), costs.ravel())
        self.has_costs[lanes] = True

    def run(self) -> tuple[np.ndarray, Finished]:
        """Solve and price once. Returns the lanes whose units are done, and their results.

        HiGHS does not say which lane is unbounded or in trouble, so that status goes to them all.
        """
        self.clock += 1
        self.highs.run()
        status = _STATUS.get(self.highs.getModelStatus(), UNDEFINED)
        lanes = np.flatnonzero(self.units >= 0)
        if status == INFEASIBLE:
            # A working set cannot reach its unit. The ray says whose, and which points might.
            _, has_ray, ray = self.highs.getDualRay()
            ray = np.reshape(ray, self.rows.shape)[lanes]
            size = np.abs(ray).max(axis=1) if has_ray else np.zeros(len(lanes))
            if np.count_nonzero(size) != 1:
                status = UNDEFINED
            else:
                lanes = self._generate(lanes[size > 0], ray[size > 0] / size.max(), 1e-13)
        if status != OPTIMAL:
            return lanes, Finished(self.units[lanes], status)

        solution = self.highs.getSolution()
        duals = np.reshape(solution.row_dual, self.rows.shape)
        lanes = self._generate(lanes, duals[lanes], TOLERANCE)
        values = np.fromiter(solution.col_value, float)
        (used,) = values[self.n_own :].nonzero()
        self.working[2, used] = self.clock
        is_done = np.zeros(self.n_lanes, bool)
        is_done[lanes] = True
        used = used[is_done[self.working[0, used]]]
        peers = self.units[self.working[0, used]], self.working[1, used], values[self.n_own + used]
        own = values[self.variables[lanes]]
        # If only a basis's variables cost nothing, every other solution is worse.
        n_tied = self.n_tied[lanes] + (np.abs(duals[lanes]) < _TIED).sum(axis=1) + self.data.n_own
        is_unique = n_tied <= self.data.n_rows
        return lanes, Finished(self.units[lanes], OPTIMAL, own, duals[lanes], peers, is_unique)

    def _generate(self, lanes: np.ndarray, prices: np.ndarray, threshold: float) -> np.ndarray:
        """Add the candidates that gain most at these prices. Returns the lanes with none."""
        is_open, joining = np.zeros(len(lanes), bool), []
        for k, best in self._gaining(lanes, prices, threshold):
            is_open[k] = len(best) > 0
            joining.append((np.full(len(best), lanes[k]), best))
        if joining:
            self.add(*np.concatenate(joining, axis=1))
        return lanes[~is_open]

    def _gaining(
        self, lanes: np.ndarray, prices: np.ndarray, threshold: float
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each lane's best new candidates. Rounding can leave a gain to one that it has already."""
        data = self.data
        if data.boxes is not None:
            all_prices = np.zeros(self.rows.shape)
            all_prices[lanes] = prices
            is_out = self.is_working | self.is_barred if data.barred else self.is_working
            for k, best in enumerate(
                data.boxes.gaining(all_prices, threshold, is_out, data.n_rows)[lanes]
            ):
                yield k, best[best >= 0]
            return
        gains = prices @ data.columns
        if data.barred:
            gains[self.is_barred[lanes]] = -np.inf
        for k, lane in enumerate(lanes.tolist()):
            (near,) = (gains[k] > -_TIED).nonzero()
            self.n_tied[lane] = len(near)
            best = near[(gains[k, near] > threshold) & ~self.is_working[lane, near]]
            if len(best) > data.n_rows:
                best = best[gains[k, best].argpartition(-data.n_rows)[-data.n_rows :]]
            if len(best):
                yield k, best
