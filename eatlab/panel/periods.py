"""Rows labelled by (unit, period), and any model's scores on chosen sets of them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from eatlab.data import sample
from eatlab.data.sample import Sample
from eatlab.data.text import listed, quoted
from eatlab.efficiency.estimator import Frontier
from eatlab.efficiency.options import sliced
from eatlab.panel.intervals import Boxes, Interval, IntervalDEA


class Panel:
    """`unit` and `period` are each row's position among the sorted `units` and `periods`."""

    def __init__(self, model: Any, X: Any, Y: Any, bads: Any = None) -> None:
        self.model, self.boxes = model, None
        if isinstance(model, IntervalDEA):
            self.boxes = Boxes.read(X, Y, bads)
        elif not isinstance(model, Frontier):
            raise ValueError(
                f"{type(model).__name__} estimates no frontier, so it has no distances to compare "
                "over time. Use DEA, FDH, a frontier tree, a partial frontier or IntervalDEA."
            )
        elif any(isinstance(part, Interval) for part in (X, Y, bads)):
            raise ValueError(
                f"{model.label} takes exact numbers. For intervals, use IntervalDEA()."
            )
        elif bads is not None and not model.takes_bads:
            raise ValueError(f"{model.label} cannot allow for bads. Use DEA or FDH.")
        self.rows: Sample = self.boxes.best if self.boxes else sample.read(X, Y, bads)
        index = self.rows.index
        if index.nlevels != 2:
            raise ValueError(
                "A panel's rows are labelled by (unit, period). Give X and Y that index, with "
                "frame.set_index(['firm', 'year'])."
            )
        if index.has_duplicates:
            raise ValueError(
                f"The panel repeats the (unit, period) {listed(index[index.duplicated()])}. "
                "Add those rows up, or drop the copies."
            )
        (self.unit, self.units), (self.period, self.periods) = (_sorted(index, k) for k in (0, 1))
        self.names = [index.names[0] or "unit", index.names[1] or "period"]
        order = np.lexsort((self.unit, self.period))
        self._by_period = np.split(order, np.cumsum(np.bincount(self.period))[:-1])

    def during(self, first: int, last: int) -> np.ndarray:
        """The rows of these periods, both included."""
        return np.concatenate(self._by_period[max(first, 0) : last + 1])

    def fitted(self, rows: np.ndarray, **params: Any) -> Any:
        """A clone of the model, fitted on these rows."""
        model = clone(self.model).set_params(**params)
        if self.boxes:
            return model.adopt(self.boxes.take(rows))
        return model.fit_units(self.rows.take(rows))

    def scores(
        self,
        reference: np.ndarray,
        scored: np.ndarray,
        measure: Any,
        options: Mapping[str, Any],
        **params: Any,
    ) -> tuple[np.ndarray, np.ndarray]:
        """A row of scores, or for intervals the lower and the upper ones; and each status."""
        model = self.fitted(reference, **params)
        if self.boxes:
            found = model.score_units(self.boxes.take(scored))
            return np.array([found.lower, found.upper]), found.status.to_numpy()
        found = model.score_units(
            self.rows.take(scored), measure, sliced(options, self.rows, scored)
        )
        return found.score.to_numpy()[None], found.status.to_numpy()


def _sorted(index: pd.Index, level: int) -> tuple[np.ndarray, pd.Index]:
    labels = index.get_level_values(level)
    for row in np.flatnonzero(labels.isna())[:1]:
        raise ValueError(
            f"The row {quoted(index[row])} lacks its {('unit', 'period')[level]}. Fill it in."
        )
    codes, distinct = pd.factorize(labels, sort=True)
    is_ordered = getattr(labels.dtype, "ordered", False)
    if level == 1 and not is_ordered and any(isinstance(period, str) for period in distinct):
        _check_order(distinct)
    return codes, distinct


def _check_order(periods: pd.Index) -> None:
    """Text sorts '10' before '9', and 'Feb' before 'Jan', which would pair the wrong periods."""
    texts = [str(period) for period in periods]
    numbers = [[int(digits) for digits in re.findall(r"\d+", text)] for text in texts]
    is_clear = all(len(text) == 1 for text in texts)
    if len({re.sub(r"\d+", "#", text) for text in texts}) == 1:
        moving = [values for values in zip(*numbers, strict=True) if len(set(values)) > 1]
        # Of several numbers, only a leading year is sure to be the one that counts most.
        is_clear = numbers == sorted(numbers) and (len(moving) <= 1 or min(moving[0]) >= 1000)
    if not is_clear:
        raise ValueError(
            f"The periods are text, and sort as {listed(periods)}, which may not be their order in "
            "time. Make them numbers, dates, or an ordered categorical."
        )
