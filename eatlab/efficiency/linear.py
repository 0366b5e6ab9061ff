"""Scores on a convex technology: solve every unit's linear program."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from eatlab._runtime import progress
from eatlab.efficiency.compiler import Programs
from eatlab.efficiency.restricted import TOLERANCE, Optimum, Restricted
from eatlab.efficiency.reuse import WINDOW, BasisReuse
from eatlab.efficiency.scaling import Scaled, scaled_groups
from eatlab.efficiency.solution import OPTIMAL, UNBOUNDED, Solution
from eatlab.efficiency.technology import Technology, column_scale
from eatlab.efficiency.units import Units


def solve(
    programs: Programs,
    technology: Technology,
    units: Units,
    points: np.ndarray,
    left_out: np.ndarray,
    hints: sparse.csr_array | None = None,
) -> Solution:
    """Solve against the given reference points, each unit without its `left_out` one.

    `hints` are weights from an earlier solve, whose peers each unit probably needs again.
    """
    solution = Solution.empty(len(units), technology.generators)
    candidates = technology.generators_of(points)
    generators = technology.generators[candidates]
    n_copies = 1 + technology.has_idle_shares
    barred = np.searchsorted(points, left_out)[:, None] + len(points) * np.arange(n_copies)
    barred[left_out < 0] = -1
    hints = None if hints is None else hints[:, candidates]
    parts = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    with progress(len(units), "Scoring", "units") as advance:
        for group in scaled_groups(programs, technology, units):
            batch = _Batch(group, generators)
            members = group.units
            order = _neighbours_in_sequence(batch.program, units.take(members))
            batch.run(order, barred[members], None if hints is None else hints[members], advance)
            parts.append(batch.write(solution))
    rows, columns, weights = map(np.concatenate, zip(*parts, strict=True))
    shape = solution.weights.shape
    solution.weights = sparse.csr_array((weights, (rows, candidates[columns])), shape)
    return solution


def _neighbours_in_sequence(program: Restricted, units: Units) -> np.ndarray:
    """An order in which each unit starts from the working set and basis of a similar one."""
    features = units.data / column_scale(units.data)
    # Where the unit's data is the column of θ or φ, only its direction matters.
    x, y, _ = units.split(features)
    for side in (x, y):
        if side.shape[1] > 1 and _is_radial(program, side):
            side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-300)
    spread = features.std(axis=0)
    return cKDTree(features / np.where(spread > 1e-12, spread, 1), leafsize=2).indices


def _is_radial(program: Restricted, side: np.ndarray) -> bool:
    entries = np.abs(program.entry_values)
    return entries.shape == side.shape and np.allclose(entries / column_scale(entries), side)


class _Batch:
    """The units that share one scaling, and their results in scaled numbers."""

    def __init__(self, group: Scaled, generators: np.ndarray) -> None:
        self.group, n, n_mix = group, len(group.units), group.programs.n_mix
        self.mix = group.programs.matrix[:-1, :n_mix] / group.columns[:n_mix]
        columns = self.mix @ generators.T
        self.norms = column_scale(columns)
        self.program = Restricted(group.programs, columns / self.norms)
        self.status = np.full(n, OPTIMAL, np.int8)
        self.cost, self.factor = np.full(n, np.nan), np.ones(n)
        self.duals = np.full((n, self.program.n_rows), np.nan)
        # A basic solution has at most one peer per row.
        self.peers = np.zeros((n, self.program.n_rows), int)
        self.weights = np.zeros((n, self.program.n_rows))

    def run(
        self,
        order: np.ndarray,
        barred: np.ndarray,
        hints: sparse.csr_array | None,
        advance: Callable[[int], None],
    ) -> None:
        program, reuse = self.program, BasisReuse(self.program)
        any_barred, nothing = bool((barred >= 0).any()), np.empty(0, int)
        is_done = np.zeros(len(order), bool)
        for place, unit in enumerate(order.tolist()):
            if is_done[unit]:
                continue
            result = program.solve(
                unit,
                barred[unit] if any_barred and barred[unit, 0] >= 0 else nothing,
                nothing if hints is None else hints.indices[slice(*hints.indptr[unit : unit + 2])],
            )
            advance(1)
            if not isinstance(result, Optimum):
                self.status[unit] = result
                continue
            self._record(unit, result)
            if any_barred or not reuse.is_due():
                continue
            upcoming = order[place + 1 : place + 1 + WINDOW]
            if (settled := reuse.settle(unit, result, upcoming[~is_done[upcoming]])) is not None:
                is_point = settled.variables >= program.n_own
                peers = program.working[settled.variables[is_point] - program.n_own]
                self.peers[settled.units, : len(peers)] = peers
                self.weights[settled.units, : len(peers)] = settled.values[:, is_point]
                self.cost[settled.units], self.duals[settled.units] = settled.cost, settled.duals
                is_done[settled.units] = True
                advance(len(settled.units))

    def _record(self, unit: int, optimum: Optimum) -> None:
        self.peers[unit, : len(optimum.peers)] = optimum.peers
        self.weights[unit, : len(optimum.peers)] = optimum.weights
        self.cost[unit], self.duals[unit] = optimum.cost, optimum.duals
        if self.group.programs.has_factor:
            self.factor[unit] = optimum.factor

    def write(self, solution: Solution) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Undo the scaling. Returns the unit, the candidate and the weight of each peer."""
        group, programs = self.group, self.group.programs
        if programs.has_factor:
            # With a factor of 0, λ would be infinite.
            self.status[self.factor <= 0] = UNBOUNDED
            self.cost[self.factor <= 0] = np.nan
        constant = np.full(len(self.cost), programs.matrix[-1, -1])
        is_corner = np.all(np.transpose(programs.cells) == np.subtract(programs.matrix.shape, 1), 1)
        if is_corner.any():
            constant = programs.values[:, is_corner][:, 0]
        solution.status[group.units] = self.status
        solution.score[group.units] = programs.sign * (self.cost - constant) / group.rows[-1]
        solution.plane[group.units] = -self.duals @ self.mix / group.rows[-1]

        is_peer = self.weights > 1e-3 * TOLERANCE * self.factor[:, None]
        rows, places = np.nonzero(is_peer & (self.status == OPTIMAL)[:, None])
        peers = self.peers[rows, places]
        factor = self.factor[rows] * (group.columns[programs.n_mix] if programs.has_factor else 1)
        return group.units[rows], peers, self.weights[rows, places] / self.norms[peers] / factor
