"""A simplex method in fractions, with `linprog`'s interface. Rounding cannot mislead it."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np

fractions = np.frompyfunc(lambda value: Fraction(float(value)), 1, 1)


def linprog(cost, rows, rhs, _, __, bounds, options=None):
    """Minimise cost·z where rows·z ≤ rhs."""
    cost, rows, rhs, n = fractions(cost), fractions(rows), fractions(rhs), len(bounds)
    # z = low + parts·w, where w ≥ 0 and a free variable is the difference of two.
    low, eye = fractions([side or 0 for side, _ in bounds]), fractions(np.eye(n))
    parts = np.hstack([eye, -eye[:, [side is None for side, _ in bounds]]])
    capped = [k for k, (_, high) in enumerate(bounds) if high is not None]
    rows, rhs = (
        np.vstack([rows, eye[capped]]),
        np.r_[rhs, fractions([bounds[k][1] for k in capped])],
    )
    free = parts[:, n:].any(axis=1)
    wide = np.hstack([rows, -rows[:, free]])
    status, w = _solve(np.r_[cost, -cost[free]], wide, rhs - rows @ low)
    if status:
        return SimpleNamespace(status=status, fun=np.nan, x=None)
    z = low + parts @ w
    return SimpleNamespace(status=0, fun=float(cost @ z), x=z.astype(float))


def _solve(cost, rows, rhs):
    m, n = rows.shape
    # After the slacks comes one column that loosens every row, which the first phase drives out.
    table = np.column_stack([rows, fractions(np.eye(m)), fractions(-np.ones(m)), rhs])
    basis, loose = list(range(n, n + m)), n + m
    if rhs.min() < 0:
        _pivot(table, basis, rhs.argmin(), loose)
        _minimise(table, basis, fractions(np.arange(loose + 1) == loose))
        if loose in basis:
            row = basis.index(loose)
            if table[row, -1] > 0:
                return 2, None
            _pivot(table, basis, row, np.flatnonzero(table[row, :loose])[0])
    table[:, loose] = 0
    if not _minimise(table, basis, np.r_[cost, fractions(np.zeros(m + 1))]):
        return 3, None
    values = fractions(np.zeros(loose))
    values[basis] = table[:, -1]
    return 0, values[:n]


def _minimise(table, basis, cost):
    """By Bland's rule, which cannot cycle. False if there is no least value."""
    while len(gaining := np.flatnonzero(cost - cost[basis] @ table[:, :-1] < 0)):
        column = gaining[0]
        limiting = np.flatnonzero(table[:, column] > 0)
        if not len(limiting):
            return False
        row = min(limiting, key=lambda k: (table[k, -1] / table[k, column], basis[k]))
        _pivot(table, basis, row, column)
    return True


def _pivot(table, basis, row, column):
    pivot_row = table[row] / table[row, column]
    table -= np.outer(table[:, column], pivot_row)
    table[row], basis[row] = pivot_row, column
