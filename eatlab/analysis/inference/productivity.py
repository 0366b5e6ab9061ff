"""Intervals for Malmquist indices, from their errors in panels whose frontiers are known."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from eatlab.analysis.inference import resampling
from eatlab.analysis.inference.panel_samples import (
    OWN,
    OWN_VARIABLE_RETURNS,
    KernelPanels,
    PanelDistances,
    SmoothPanels,
)
from eatlab.analysis.inference.population import INTERVAL_SOURCE, interval_method
from eatlab.analysis.inference.resampling import Resampler
from eatlab.analysis.productivity.changes import Changes
from eatlab.analysis.productivity.distances import EARLIER, LATER, Steps
from eatlab.data import settings
from eatlab.models.dea import DEA

_SOURCES = {
    "semiparametric": INTERVAL_SOURCE,
    "calibrated": "eatlab's own, which widens the intervals of Simar and Wilson (1999)",
    "smoothed": "Simar and Wilson (1999), but in logarithms. It can cover far less than it says",
}
_NEEDS = (
    "Intervals for the index need DEA, a radial measure, reference='contemporaneous', and neither "
    "bads nor interval data. Leave out n_resamples."
)
# The known frontier is an estimate too, so each error gains this share of the typical one.
_SHARED_MARGIN = 0.7
# The index itself errs only through the frontier's slopes, which a smooth fit evens out.
_INDEX_MARGIN = 1.2
# In a small panel, samples from DEA's own frontiers show about this many times too little error.
_KERNEL_MARGIN = 3


def add_intervals(
    result: Changes,
    steps: Steps,
    parts: Callable,
    options: Mapping[str, Any],
    n_resamples: int,
    method: str,
    level: float,
    random_state: Any,
) -> None:
    """Give each column of an index, and of its means, a `_lower` and an `_upper` one."""
    panel, measure, level = steps.panel, result.attrs["measure"], resampling.checked_level(level)
    is_plain = not (panel.boxes or panel.rows.bads.width) and steps.reference == "contemporaneous"
    if not (is_plain and measure.startswith("radial") and isinstance(panel.model, DEA)):
        raise ValueError(_NEEDS)
    count = resampling.checked_count("n_resamples", n_resamples, 2, result.size)
    distances, names = PanelDistances(panel, measure, options), list(result.columns)
    method = settings.choice("method", method, ("auto", *_SOURCES))
    method = interval_method(distances.function, method)
    panels = (SmoothPanels if method == "semiparametric" else KernelPanels)(distances)
    logs = partial(_log_changes, steps, parts)
    errors = Resampler.of(random_state, None).repeat(
        lambda rng: logs(distances.by_period(panels.draw(rng)) / panels.truth), count, "Resampling"
    )
    errors[np.isinf(errors)] = np.nan
    period, is_whole = panel.period[steps.later], result.notna().all(axis=1).to_numpy()
    groups = [*(is_whole & (period == k) for k in range(1, len(panel.periods))), is_whole]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        # A change that has no value has no interval either.
        by_unit = _error_limits(errors, method, level)
        means = (np.nanmean(errors[..., rows], axis=-1, keepdims=True) for rows in groups)
        by_mean = np.concatenate([_error_limits(mean, method, level) for mean in means], axis=-1)
    for table, (low, high) in ((result, by_unit), (result.means, by_mean)):
        for k, name in enumerate(names):
            table[f"{name}_lower"] = table[name] * np.exp(-high[k])
            table[f"{name}_upper"] = table[name] * np.exp(-low[k])
    result.attrs |= {"method": method, "level": level}
    result.account += (
        f" The {level * 100:g}% intervals came from a bootstrap of {count:,} resamples. Its method "
        f"was {_SOURCES[method]}."
    )
    result.sentence += (
        f"\nThe {level * 100:g}% intervals ({method}) allow for the frontiers being estimates, and "
        f"not for noise in a unit's own figures.\nMethod: {_SOURCES[method]}."
    )


def _log_changes(steps: Steps, parts: Callable, distances: np.ndarray) -> np.ndarray:
    """A row for each column of the result. It is linear in the logarithms of the distances."""
    ends = EARLIER, LATER
    with np.errstate(divide="ignore", invalid="ignore"):
        E = {(a, b): 1 / distances[OWN + a - b, steps.rows[b]] for a in ends for b in ends}
        columns = parts(E, E, ends)
        pure = np.divide(*(distances[OWN_VARIABLE_RETURNS, rows] for rows in steps.rows))
        return np.log([*columns.values(), pure, columns["efficiency_change"] / pure])


def _error_limits(errors: np.ndarray, method: str, level: float) -> np.ndarray:
    """The lower and the upper limits of errors, given by resample, column and change."""
    if method == "smoothed":
        return np.nanquantile(errors, [(1 - level) / 2, (1 + level) / 2], axis=0)
    # The sign of an error rests on slopes that the data hardly show, so only its size is used.
    sizes = np.nanquantile(np.abs(errors), level, axis=0, method="weibull")
    limits = np.hypot(sizes, _SHARED_MARGIN * np.nanmedian(sizes, axis=-1, keepdims=True))
    if method == "calibrated":
        limits *= _KERNEL_MARGIN
    else:
        limits[0] *= _INDEX_MARGIN
    return np.array([-limits, limits])
