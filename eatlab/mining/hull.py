"""Which points lie on an oriented hull. The work follows the boundary's size, not the table's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from eatlab._runtime import kernel
from eatlab.efficiency import facets
from eatlab.efficiency.barred import Barred
from eatlab.mining.programs import Programs, Radius, Strength, Surplus

ZERO = 1e-9
# Clearing in bulk is only a filter, so it leaves what is this near the boundary to the programs.
_MARGIN = 1e-6
_FEW = 24
_FARTHEST = 4000


class Boundary(NamedTuple):
    """`rows` are distinct points, and `weights` a supporting plane of each strict one."""

    rows: np.ndarray
    is_strict: np.ndarray
    weights: np.ndarray


class Hull:
    """Points scaled to [0, 1], in which more is better in the first `n_one_sided` columns."""

    def __init__(self, points: np.ndarray, n_one_sided: int) -> None:
        self.points, self.n_one_sided = points, n_one_sided
        self.programs = Programs(n_one_sided)

    def candidates(self) -> np.ndarray:
        """Rows that include every boundary point, with all its copies."""
        columns, spanning = self._independent()
        rows, points = (
            np.arange(len(self.points)),
            self.points[:, columns] if len(columns) < self.points.shape[1] else self.points,
        )
        n_directions = 2 ** min(len(columns) + 3, 10)
        frames: list[Callable[[np.ndarray], np.ndarray]] = [
            partial(self._extremes, n_directions=n_directions * k) for k in (1, 4)
        ]
        # Where a long, flat side leaves many points near the hull, a spread of them clears more.
        frames += [lambda points: points[:: 1 + len(points) // _FARTHEST]] * (len(columns) <= 4)
        for frame_of in frames:
            if len(rows) > _FEW * len(columns) > 0:
                frame = np.vstack([self.points[spanning][:, columns], frame_of(points)])
                kept = np.flatnonzero(~self._is_inside(np.unique(frame, axis=0), points))
                rows, points = rows[kept], points[kept]
        return rows

    def boundary(self) -> tuple[Boundary, np.ndarray]:
        """The boundary, and for each row the position of its point there, or −1."""
        place = np.full(len(self.points), -1)
        if not self.points.shape[1]:
            return Boundary(np.zeros(1, int), np.ones(1, bool), np.zeros((1, 0))), place * 0
        columns, rows = self._independent()[0], self.candidates()
        _, first, copies = np.unique(
            self.points[rows], axis=0, return_index=True, return_inverse=True
        )
        points = self.points[rows[first]][:, columns]
        points = points - self._centre(points)
        solution = self.programs.solve(Radius(), points, points)
        on = np.flatnonzero(solution.score >= 1 - ZERO)
        planes, is_strict = -solution.plane[on, 1:-1], np.ones(len(on), bool)
        # A plane with a clear weight on every one-sided column already proves a point strict.
        least = planes[:, : self.n_one_sided].min(axis=1, initial=np.inf)
        if len(unclear := np.flatnonzero(least < 1e-4 * np.abs(planes).max(axis=1))):
            second = self.programs.solve(Surplus(), points[on], points[on[unclear]])
            planes[unclear], is_strict[unclear] = -second.plane[:, 1:-1], second.score <= ZERO
        weights, position = np.zeros((len(on), self.points.shape[1])), np.full(len(first), -1)
        weights[:, columns], position[on] = (
            planes / np.abs(planes).sum(axis=1, keepdims=True),
            range(len(on)),
        )
        place[rows] = position[copies.ravel()]
        return Boundary(rows[first[on]], is_strict, weights), place

    def strengths(self, boundary: Boundary, place: np.ndarray) -> np.ndarray:
        """For each point of the boundary. Removing one uncovers only points of the next layer."""
        outer, rest = self.points[boundary.rows], self.points[place < 0]
        if len(outer) + len(rest) == 1 or not outer.shape[1]:
            return np.array([np.nan])
        uncovered = rest[Hull(rest, self.n_one_sided).candidates()] if len(rest) else rest
        strict, strengths = np.flatnonzero(boundary.is_strict), np.zeros(len(outer))
        points = np.vstack([outer, np.unique(uncovered, axis=0)])
        points -= points.mean(axis=0)
        strengths[strict] = self.programs.solve(
            Strength(), points, points[strict], Barred(strict)
        ).score
        return np.where(strengths > ZERO, strengths, 0.0)

    def _independent(self) -> tuple[list[int], list[int]]:
        """The columns, less two-sided ones that follow from others; and rows that span them."""
        columns, rows = list(range(self.n_one_sided)), [0]
        residuals: dict[int, np.ndarray] = {}
        for column in range(self.n_one_sided, self.points.shape[1]):
            # Gaussian elimination, which pivots on the record farthest from the span so far.
            residual = self.points[:, column] - self.points[0, column]
            for row, earlier in residuals.items():
                residual -= residual[row] * earlier
            row = int(np.abs(residual).argmax())
            if abs(residual[row]) > ZERO:
                columns, rows = [*columns, column], [*rows, row]
                residuals[row] = residual / residual[row]
        return columns, rows

    def _centre(self, points: np.ndarray) -> np.ndarray:
        """A point strictly inside the hull."""
        return points.mean(axis=0) - (np.arange(points.shape[1]) < self.n_one_sided)

    def _extremes(self, points: np.ndarray, n_directions: int) -> np.ndarray:
        """The best points in many directions. Which ones they are affects only the speed."""
        d, typical = points.shape[1], points[:: 1 + len(points) // _FARTHEST]
        centre, spread = typical.mean(axis=0), typical.std(axis=0) + 1e-12
        if len(points) > 2 * _FARTHEST:
            _squared_distances(
                points, centre, 1 / spread, self.n_one_sided, distances := np.empty(len(points))
            )
            cut = np.quantile(distances[:: 1 + len(points) // 50_000], 1 - _FARTHEST / len(points))
            points = np.vstack([points[distances > cut][: 4 * _FARTHEST], typical[::4]])
        directions = np.vstack(
            [np.eye(d), -np.eye(d), np.random.default_rng(0).normal(size=(n_directions, d))]
        )
        directions[:, : self.n_one_sided] = np.abs(directions[:, : self.n_one_sided])
        runs = np.array_split(directions / spread, 1 + len(directions) // 128)
        return points[np.unique(np.concatenate([(run @ points.T).argmax(axis=1) for run in runs]))]

    def _is_inside(self, frame: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Which points are clearly inside the hull of a few."""
        centre, d, planes = self._centre(frame), frame.shape[1], None
        if facets.is_affordable(len(frame), d, len(points)):
            rays = -np.eye(d)[: self.n_one_sided]
            planes = facets.planes_of(frame, rays, rays.sum(axis=0))
        if planes is not None:
            typical = points[:: 1 + len(points) // _FARTHEST]
            middle, spread = typical.mean(axis=0), typical.std(axis=0) + 1e-12
            planes[:, -1] -= _MARGIN * (planes[:, :-1] @ centre + planes[:, -1]) + ZERO
            # Most points lie in the largest ball that fits, and meet no facet at all.
            room = (planes[:, :-1] @ middle + planes[:, -1]) / np.linalg.norm(
                planes[:, :-1] * spread, axis=1
            )
            _squared_distances(
                points, middle, 1 / spread, self.n_one_sided, distances := np.empty(len(points))
            )
            is_inside = distances < max(room.min(), 0) ** 2
            _mark_inside(
                np.ascontiguousarray(planes[np.argsort(room)].T), points, np.empty(64), is_inside
            )
            return is_inside
        if len(points) < 20 * len(frame):
            return np.zeros(len(points), bool)
        return self.programs.solve(Radius(), frame - centre, points - centre).score < 1 - _MARGIN


@kernel
def _squared_distances(
    points: np.ndarray,
    centre: np.ndarray,
    factors: np.ndarray,
    n_one_sided: int,
    distances: np.ndarray,
) -> None:
    """Being below the centre in a one-sided column does not count."""
    for i in range(len(points)):
        total = 0.0
        for k in range(points.shape[1]):
            gap = (points[i, k] - centre[k]) * factors[k]
            gap = max(gap, 0.0) if k < n_one_sided else gap
            total += gap * gap
        distances[i] = total


@kernel
def _mark_inside(
    planes: np.ndarray, points: np.ndarray, room: np.ndarray, is_inside: np.ndarray
) -> None:
    """`planes` has a column for each facet. A run of them is tried at once, without branches."""
    d, n_planes = points.shape[1], planes.shape[1]
    for i in range(len(points)):
        start, n_crossed = 0, 0
        while not is_inside[i] and n_crossed == 0:
            size = min(len(room), n_planes - start)
            offsets = planes[d, start : start + size]
            for j in range(size):
                room[j] = offsets[j]
            for k in range(d):
                value, run = points[i, k], planes[k, start : start + size]
                for j in range(size):
                    room[j] += run[j] * value
            for j in range(size):
                n_crossed += room[j] <= 0
            start += size
            is_inside[i] = start == n_planes and n_crossed == 0
