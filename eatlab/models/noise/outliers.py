"""Units so far above all the others that no normal noise put them there.

The likelihood can explain one only by bending the frontier up to it, which ruins the scores of its
neighbours. A unit far below the others needs no such care, since inefficiency explains it.
"""

from __future__ import annotations

import numpy as np
from scipy.special import stdtrit
from scipy.stats import skew

# An outlier must clear the others by both: a factor, and a multiple of their standard deviation.
_CLEARANCE, _DEVIATIONS = np.log(3), 4.0
_UNITS_PER_OUTLIER, _LEAST_FREEDOM = 50, 15
# The share of samples in which normal noise alone would put a unit past the limit.
_FALSE_ALARMS = 0.01
_SKEW_LOST, _LEAST_REST, _NO_SPREAD = 0.25, 10, 1e-6
# The 2.5% point of a normal.
_CLEAR_SKEW = 1.96


def far_above(
    held: np.ndarray, walked: np.ndarray, environment: np.ndarray | None = None
) -> np.ndarray:
    """Mark the few rows that stand clear of all the rest, around a linear fit to that rest.

    The arguments are those of `fit_smooth`.
    """
    n, volume = len(held), walked.mean(axis=1)
    parts = [np.ones(n), held, (walked - volume[:, None])[:, 1:]]
    design = np.column_stack(parts if environment is None else [*parts, environment])
    n_suspects = _n_suspects(n)
    if n - n_suspects - design.shape[1] < _LEAST_FREEDOM:
        return np.zeros(n, bool)
    design[:, 1:] -= design[:, 1:].mean(axis=0)
    design /= np.where(np.ptp(design, axis=0) > 1e-9, design.std(axis=0), 1)
    residuals = volume - design @ np.linalg.lstsq(design, volume, rcond=1e-9)[0]
    is_rest = residuals <= np.sort(residuals)[-n_suspects - 1]
    rest = design[is_rest]
    inverse = np.linalg.pinv(rest.T @ rest, rcond=1e-12, hermitian=True)
    residuals = volume - design @ (inverse @ (rest.T @ volume[is_rest]))
    # A unit unlike the rest is predicted less surely.
    residuals /= np.sqrt(1 + (design @ inverse * design).sum(axis=1))
    return clear_of_the_rest(residuals)


def clear_of_the_rest(residuals: np.ndarray) -> np.ndarray:
    """Mark the few highest log residuals, if a wide gap parts them from all the others."""
    ordered, n_suspects = np.sort(residuals), _n_suspects(len(residuals))
    if len(residuals) - n_suspects < _LEAST_REST:
        return np.zeros(len(residuals), bool)
    clearance = max(_CLEARANCE, _DEVIATIONS * ordered[:-n_suspects].std())
    top = ordered[-n_suspects - 1 :]
    return residuals >= top[1:][np.diff(top) > clearance].min(initial=np.inf)


def hiding_inefficiency(residuals: np.ndarray) -> np.ndarray:
    """Mark the few highest residuals, if they are past normal noise and spoil the others' skew.

    Inefficiency shows only in that skew, and one such unit can outweigh hundreds.
    """
    n, ordered = len(residuals), np.sort(residuals)
    if (n_rest := n - _n_suspects(n)) < _LEAST_REST:
        return np.zeros(n, bool)
    # Each suspect is judged against all the residuals below it.
    centred, sizes = ordered - np.median(ordered), np.arange(n_rest, n)
    means, squares = (np.cumsum(part)[sizes - 1] / sizes for part in (centred, centred**2))
    deviations = np.sqrt(np.maximum(squares - means**2, 0) * (sizes + 1) / (sizes - 1))
    limits = stdtrit(sizes - 1, 1 - _FALSE_ALARMS / n) * np.maximum(deviations, _NO_SPREAD)
    is_stray = residuals >= ordered[sizes][centred[sizes] - means > limits].min(initial=np.inf)
    rest = residuals[~is_stray]
    if not is_stray.any() or rest.std() <= _NO_SPREAD or is_skewed_the_wrong_way(rest):
        return np.zeros(n, bool)
    return is_stray & (skew(residuals) - skew(rest) > _SKEW_LOST)


def is_skewed_the_wrong_way(residuals: np.ndarray) -> bool:
    """Whether they lean to the high side by more than chance explains."""
    has_spread = residuals.std() > _NO_SPREAD
    return bool(has_spread and skew(residuals) * np.sqrt(len(residuals) / 6) > _CLEAR_SKEW)


def _n_suspects(n: int) -> int:
    return max(2, n // _UNITS_PER_OUTLIER)
