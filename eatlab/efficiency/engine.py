"""Run one measure on one technology, by the method that suits the pair."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from eatlab._runtime import progress
from eatlab.efficiency import enumeration, linear
from eatlab.efficiency.admissible import MAX_PROGRAMS, MAX_SCALED_PAIRS, check_pairs_tried
from eatlab.efficiency.barred import NOTHING_BARRED, Barred
from eatlab.efficiency.compiler import compile_programs
from eatlab.efficiency.measures.additive import Additive
from eatlab.efficiency.measures.base import Measure
from eatlab.efficiency.measures.directional import Directional
from eatlab.efficiency.measures.hyperbolic import Hyperbolic
from eatlab.efficiency.measures.sbm import SlacksBased
from eatlab.efficiency.solution import INFEASIBLE, UNBOUNDED, UNDEFINED, Solution
from eatlab.efficiency.technology import Technology, column_scale
from eatlab.efficiency.units import Units

_MAX_STEPS = 200
_TINY_RATIO = 1e-3


def solve(
    measure: Measure,
    technology: Technology,
    units: Units,
    barred: Barred = NOTHING_BARRED,
    hints: sparse.csr_array | None = None,
) -> Solution:
    """Score the units, each without the reference points that are barred to it."""
    solution = Solution.empty(len(units), technology.generators)
    everyone = np.arange(len(technology.points))
    if hints is None and technology.convex and np.array_equal(units.data, technology.points):
        hints = one_peer_each(technology, everyone)

    def solve_rows(rows: np.ndarray, points: np.ndarray, bars: Barred) -> None:
        if len(rows):
            known = None if hints is None or bars else hints[rows]
            part = _solve(measure, technology, units.take(rows), points, bars.take(rows), known)
            solution.put(rows, part)

    is_defined, is_unbounded = measure.is_defined(units), measure.is_unbounded(units, technology)
    solution.status[is_defined & is_unbounded] = UNBOUNDED
    rows = np.flatnonzero(is_defined & ~is_unbounded)
    points = technology.undominated if measure.is_builtin and not technology.is_rigid else everyone
    solve_rows(rows, points, NOTHING_BARRED)
    if barred:
        # Only a unit that leans on a barred point changes. Points that were dominated come back.
        used = solution.weights.tocoo()
        rows, owners = used.row, technology.owners[used.col]
        changes = solution.status == UNBOUNDED
        changes[rows[(owners >= 0) & (barred.weights(rows, owners) == 0)]] = True
        solve_rows(np.flatnonzero(changes), everyone, barred)
        # With no point at all, constant returns would still allow doing nothing.
        idle = np.flatnonzero(solution.is_optimal & (np.diff(solution.weights.indptr) == 0))
        is_alone = [barred.mask(np.array([row]), everyone).all() for row in idle]
        solution.fail(idle[np.array(is_alone, bool)], INFEASIBLE)
    return solution


def one_peer_each(technology: Technology, own: np.ndarray) -> sparse.csr_array:
    """Hints for units that are these points. One at least as good makes a program feasible."""
    entries = np.ones(len(own)), (np.arange(len(own)), technology.dominators[own])
    return sparse.csr_array(entries, (len(own), len(technology.generators)))


def largest_output(technology: Technology, inputs: np.ndarray) -> np.ndarray:
    """The most of a single output that these inputs allow, and NaN where they allow none."""
    if technology.is_rigid:
        return technology.highest_within(inputs)
    scale = column_scale(technology.points)
    data = np.column_stack([inputs, np.full(len(inputs), scale[-1])])
    units = Units.plain(data, technology, direction=data * (technology.signs < 0))
    return solve(Directional(), technology, units).mix(technology.generators)[:, -1]


def _solve(
    measure: Measure,
    technology: Technology,
    units: Units,
    points: np.ndarray,
    barred: Barred,
    hints: sparse.csr_array | None,
) -> Solution:
    if not technology.convex:
        walk = measure.enumeration(units)
        if walk is None:
            check_pairs_tried(len(units), len(technology.points), MAX_PROGRAMS)
            return _point_by_point(measure, technology, units, barred)
        if not technology.is_rigid:
            check_pairs_tried(len(units), len(points), MAX_SCALED_PAIRS)
        return enumeration.solve(walk, technology, points, barred)
    if isinstance(measure, Hyperbolic):
        return _by_tangents(technology, units, points, barred, hints)
    solution = _by_programs(measure, technology, units, points, barred, hints)
    if isinstance(measure, SlacksBased):
        # Its program is multiplied through by about the score, which can sink into the tolerance.
        rows = np.flatnonzero((solution.score < _TINY_RATIO) | (solution.status == UNBOUNDED))
        if len(rows):
            part = _by_ratios(technology, units.take(rows), points, barred.take(rows))
            solution.put(rows, part)
    return solution


def _by_programs(
    measure: Measure,
    technology: Technology,
    units: Units,
    points: np.ndarray,
    barred: Barred,
    hints: sparse.csr_array | None = None,
) -> Solution:
    programs = compile_programs(measure, technology, measure.terms(units))
    return linear.solve(programs, technology, units, points, barred, hints)


def _by_ratios(
    technology: Technology, units: Units, points: np.ndarray, barred: Barred
) -> Solution:
    """Dinkelbach's method: weigh the outputs' slacks by the last ratio, until it stops falling."""
    solution, terms = Solution.empty(len(units), technology.generators), SlacksBased().terms(units)
    rows, ratio = np.arange(len(units)), np.ones(len(units))
    for _ in range(_MAX_STEPS):
        wx, wy, pending = terms["wx"][rows], terms["wy"][rows], units.take(rows)
        pending = replace(pending, weights=pending.join(wx, ratio[:, None] * wy))
        trial = _by_programs(Additive(), technology, pending, points, barred.take(rows))
        x, y, _ = units.split(trial.mix(technology.generators))
        factor = (wy * y).sum(axis=1)
        trial.score, trial.plane = (wx * x).sum(axis=1) / factor, trial.plane / factor[:, None]
        solution.put(rows, trial)
        is_open = trial.score < ratio * (1 - 1e-9)
        if not is_open.any():
            break
        rows, ratio = rows[is_open], trial.score[is_open]
    return solution


def _point_by_point(
    measure: Measure, technology: Technology, units: Units, barred: Barred
) -> Solution:
    """A non-convex technology is a union of convex ones, each with a single point."""
    programs = compile_programs(measure, technology, measure.terms(units))
    best = Solution.empty(len(units), technology.generators, INFEASIBLE)
    with progress(len(technology.points), "Scoring", "reference points") as advance:
        for point in range(len(technology.points)):
            trial = linear.solve(programs, technology, units, np.array([point]), barred)
            is_open = best.is_optimal | (best.status == INFEASIBLE)
            is_worse = programs.sign * trial.score >= programs.sign * best.score
            rows = np.flatnonzero(is_open & (trial.status != INFEASIBLE) & ~is_worse)
            best.put(rows, trial.take(rows))
            advance(1)
    best.plane[:], best.is_unique[:] = np.nan, False
    return best


def _by_tangents(
    technology: Technology,
    units: Units,
    points: np.ndarray,
    barred: Barred,
    hints: sparse.csr_array | None,
) -> Solution:
    """Solve on the tangent, move to where the hyperbola meets the facet found, and repeat."""
    solution = Solution.empty(len(units), technology.generators)
    rows, at = np.arange(len(units)), np.ones(len(units))
    for _ in range(_MAX_STEPS):
        if not len(rows):
            break
        measure, pending = Hyperbolic(at), units.take(rows)
        trial = _by_programs(measure, technology, pending, points, barred.take(rows), hints)
        crossing = measure.crossing(pending, trial.plane)
        is_open = trial.is_optimal & (np.abs(trial.score - at) > 1e-10 * at)
        trial.fail(np.flatnonzero(is_open & ~(crossing < 1e15)), INFEASIBLE)
        # A crossing at 0 bounds nothing, so step towards it instead.
        at = np.where(crossing > 0, crossing, at / 4)
        trial.fail(np.flatnonzero(is_open & (at < 1e-15)), UNBOUNDED)
        solution.put(rows, trial)
        is_open &= trial.is_optimal
        rows, at, hints = rows[is_open], at[is_open], trial.weights[np.flatnonzero(is_open)]
    solution.fail(rows, UNDEFINED)
    return solution
