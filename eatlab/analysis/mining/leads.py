"""How far each outlier can lead the runner-up, and the weights under which it does."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from eatlab.analysis.mining import programs
from eatlab.analysis.mining.hull import Boundary, Hull
from eatlab.analysis.mining.programs import ZERO

# The largest lead may need a weight of 0 on a one-sided column, where an outlier's must not be.
# This share of its supporting plane keeps every sign, and moves the lead by as little.
_SHARE_FOR_SIGNS = 1e-7


class Leads(NamedTuple):
    """A row for each point of a boundary."""

    strengths: np.ndarray
    weights: np.ndarray


def largest_leads(hull: Hull, boundary: Boundary, place: np.ndarray) -> Leads:
    """Removing one point of the boundary uncovers only points of the next layer."""
    outer, rest = hull.points[boundary.rows], hull.points[place < 0]
    if len(outer) + len(rest) == 1 or not outer.shape[1]:
        return Leads(np.array([np.nan]), np.zeros((1, outer.shape[1])))
    uncovered = rest[Hull(rest, hull.n_one_sided).candidates()] if len(rest) else rest
    strict = np.flatnonzero(boundary.is_strict)
    points = np.vstack([outer, np.unique(uncovered, axis=0)])
    points -= points.mean(axis=0)
    gaps, planes = programs.strength(points, strict, hull.n_one_sided)

    is_tied, one_sided = gaps <= ZERO, planes[:, : hull.n_one_sided]
    planes[is_tied] = 0
    one_sided[one_sided < 0] = 0
    unsigned = is_tied | (one_sided == 0).any(axis=1)
    planes[unsigned] += _SHARE_FOR_SIGNS * hull.signed_weights(boundary, strict[unsigned])
    strengths, weights = np.zeros(len(outer)), np.zeros(outer.shape)
    strengths[strict] = np.where(is_tied, 0, gaps)
    weights[strict] = planes / np.abs(planes).sum(axis=1, keepdims=True)
    return Leads(strengths, weights)
