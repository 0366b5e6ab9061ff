"""Ranked ranges of scores: from resampling, or from imprecise data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd
import traitlets
from matplotlib.figure import Figure
from traitlets import validate

from eatlab.data import settings
from eatlab.data.text import as_subject, counted, number
from eatlab.panel.intervals import IntervalDEA
from eatlab.plots import ranges
from eatlab.plots.render import render
from eatlab.plots.scene import Axis
from eatlab.widgets import markup
from eatlab.widgets.parts import Html, Plot, Slider
from eatlab.widgets.selection import UnitView
from eatlab.widgets.view import row_of

_MAX_PERCENT = 30


class IntervalRanking(UnitView):
    """The intervals of `bootstrap`, ranked. Choose a unit to see which others it differs from.

    Trait: `unit`. `drawn` is the table on show.
    """

    state: tuple[str, ...] = ("row",)
    picture_size = (7.0, 6.0)
    _x_axis: Axis | None = None

    def __init__(self, result: Any, *, unit: Any = None, hide: Iterable[str] = ()) -> None:
        self.frame = ranges.bounds_of(result)
        super().__init__(self.frame.index)
        self._ranked, self.unit = ranges.ranked_rows(self.frame), unit
        height = (
            60 + 14 * max(len(self._ranked), 8) if len(self._ranked) <= ranges.MAX_NAMED else 480
        )
        self.text = Html(is_live=True)
        self.plot = self._control("plot", Plot(height=height), self._point, trait="pointer")
        self._start([row_of(*self._sliders(), self._unit_finder()), self.text, self.plot], hide)

    @property
    def drawn(self) -> pd.DataFrame:
        return self.frame.iloc[self._rows]

    @property
    def sentence(self) -> str:
        drawn = self.drawn
        low, high = drawn["lower"].to_numpy(), drawn["upper"].to_numpy()
        if self.row is None:
            apart = (low[:, None] > high).sum() / max(len(low) * (len(low) - 1) / 2, 1)
            return (
                f"Only ranges that do not overlap can be ranked: {apart:.0%} of all pairs here. "
                "Click a unit."
            )
        start, end = drawn[["lower", "upper"]].to_numpy()[self._rows == self.row][0]
        better, worse = [(low > end).sum(), (high < start).sum()][
            :: -1 if ranges.is_rising(self.frame) else 1
        ]
        return (
            f"{as_subject(self._unit_name)} lies between {number(start, 3)} and {number(end, 3)}. "
            f"It is clearly behind {counted(better, 'unit')}, clearly ahead of {worse}, and "
            f"overlaps {len(low) - 1 - better - worse}."
        )

    @property
    def _rows(self) -> np.ndarray:
        is_shown = self.row is None or self.row in self._ranked
        return self._ranked if is_shown else np.append(self._ranked, self.row)

    def _sliders(self) -> list[ipw.Widget]:
        return []

    def _point(self, pointer: dict[str, Any]) -> None:
        rows = self._rows[::-1]
        row = int(rows[min(max(round(pointer["y"]), 0), len(rows) - 1)])
        self.row = None if row == self.row else row

    def _draw(self) -> None:
        self.plot.show(
            ranges.scene_of(self.drawn, self._rows, len(self.frame), self.row, self._x_axis)
        )
        self.text.value = markup.note(self.sentence)

    def _paint(self, figure: Figure) -> None:
        render(self.plot.scene, figure.add_subplot(), names=False)


class IntervalExplorer(IntervalRanking):
    """Each unit's range under `IntervalDEA`, as every bound moves outwards.

    Traits: `widening`, a share of each value, and `unit`. `drawn` is the table on show.
    """

    state = ("row", "widening")
    widening = traitlets.Any(0.0)
    _x_axis = Axis("Radial input score", 0, 1.03)

    def __init__(
        self,
        model: IntervalDEA,
        *,
        widening: float = 0.0,
        unit: Any = None,
        hide: Iterable[str] = (),
    ) -> None:
        if not isinstance(model, IntervalDEA):
            raise ValueError("IntervalExplorer shows a fitted IntervalDEA.")
        self._boxes, self._rts = model.fitted_boxes(), model.rts_
        self._known: dict[tuple, pd.DataFrame] = {}
        super().__init__(model.efficiency(), unit=unit, hide=hide)
        self.widening = widening

    @validate("widening")
    def _known_share(self, proposal: dict[str, Any]) -> float:
        if settings.share("widening", proposal["value"], allow_zero=True) == 1:
            raise ValueError("widening must be below 1, or the lower bounds would reach 0.")
        return float(proposal["value"])

    @property
    def drawn(self) -> pd.DataFrame:
        key = self.widening, len(self._rows), self._rows[-1]
        if key not in self._known:
            boxes = self._boxes.widened(self.widening)
            self._known[key] = (
                IntervalDEA(self._rts).adopt(boxes).score_units(boxes.take(self._rows)).to_frame()
            )
        return self._known[key]

    def _sliders(self) -> list[ipw.Widget]:
        slider = Slider(high=_MAX_PERCENT, label="Extra uncertainty", interval=300)
        return [
            self._control(
                "widening", slider, lambda percent: setattr(self, "widening", percent / 100)
            )
        ]

    def _draw(self) -> None:
        self.controls["widening"].show(
            round(100 * self.widening), f"Every value uncertain by a further ±{self.widening:.0%}"
        )
        super()._draw()
