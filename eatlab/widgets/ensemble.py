"""A forest or a boosted sum, one tree at a time."""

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
from eatlab.data.text import counted, number
from eatlab.efficiency.section import Section, along, staircase
from eatlab.plots import palette
from eatlab.plots.render import render
from eatlab.plots.scene import padded
from eatlab.plots.viewpoint import Viewpoint
from eatlab.trees.ensemble import Ensemble
from eatlab.trees.forest import RFEAT
from eatlab.widgets import lifetime, markup
from eatlab.widgets.error_chart import ErrorChart
from eatlab.widgets.parts import Html, Plot, Slider
from eatlab.widgets.slicing import SlicedView
from eatlab.widgets.tree_explorer import TreeExplorer
from eatlab.widgets.view import panels, row_of

_TRAILING_TREES = 6


class EnsembleExplorer(SlicedView):
    """Watch the frontier settle as trees are added, and open any tree.

    Traits: `n_trees`, `unit`, `inputs`, `output` and `held`. `curve` is the error by number of
    trees: out of bag for a forest, and on the fitted units for boosting.
    """

    state = ("n_trees", "row", "inputs", "output", "held")
    n_trees = traitlets.Any(1)

    def __init__(
        self, model: Ensemble, *, n_trees: int | None = None, hide: Iterable[str] = ()
    ) -> None:
        if not isinstance(model, Ensemble):
            raise ValueError("EnsembleExplorer shows a fitted RFEAT or EATBoost.")
        super().__init__(model.fitted_units())
        self.model, self.opened = model.snapshot(), ipw.VBox()
        self._is_forest, total = isinstance(model, RFEAT), len(model.routers_)
        self.curve = model.oob_curve_ if isinstance(model, RFEAT) else model.training_errors()
        self.n_trees = total if n_trees is None else n_trees
        self._stages: tuple[Viewpoint | None, list[Section]] = (None, [])

        splits = np.concatenate([router.input[:1] for router in model.routers_])
        menus, sliders = self._slice_controls(
            self.units.inputs.columns[np.bincount(splits).argmax()], None
        )
        transport = self._control(
            "transport", Slider(low=1, high=total, label="Trees", interval=400), "n_trees"
        )
        self.text = Html(is_live=True).add_class("eatlab-sentence")
        self.plot = self._control("plot", Plot(height=360), self._point, trait="pointer")
        self._error_name = "Out-of-bag error" if self._is_forest else "Training error"
        pick = self._handler(lambda size: setattr(self, "n_trees", size))
        self.chart = ErrorChart(self.curve, ("Trees", self._error_name), pick, 300)
        self.controls["chart"] = self.chart.figure
        button = self._control("open", ipw.Button(), lambda _: self.open_tree())
        left = ipw.VBox([row_of(*menus, self._unit_finder()), sliders, self.plot])
        body = panels(left, ipw.VBox([self.text, self.chart.figure, row_of(button)]))
        self._start([transport, body, self.opened], hide)

    @validate("n_trees")
    def _known_count(self, proposal: dict[str, Any]) -> int:
        return settings.whole_number("n_trees", proposal["value"], 1, len(self.model.routers_))

    @property
    def frontier(self) -> pd.DataFrame:
        """The corners of the steps on show."""
        x, y, _ = self._sections()[self.n_trees - 1]
        return pd.DataFrame({self.inputs[0]: x, self.output: y})

    def open_tree(self) -> TreeExplorer:
        """Show the newest tree's own explorer below."""
        before = self.opened.children
        explorer = TreeExplorer(self.model.tree(self.n_trees - 1))
        what = "a bootstrap sample" if self._is_forest else "the residuals of the trees before it"
        heading = Html(value=markup.tag("h4", f"Tree {self.n_trees}, grown on {what}"))
        self.opened.children = [heading, explorer]
        lifetime.discard(before)
        return explorer

    def _sections(self) -> list[Section]:
        view = self.viewpoint
        if self._stages[0] is not view:
            self._stages = (
                view,
                list(self.model.staged_sections(view.column, view.held, view.output)),
            )
        return self._stages[1]

    def _point(self, pointer: dict[str, Any]) -> None:
        self.row = pointer["id"]

    def _one_tree(self, k: int) -> Section:
        view, router = self.viewpoint, self.model.routers_[k]
        x = np.append(
            view.x.min(), router.threshold[(router.left > 0) & (router.input == view.column)]
        )
        return staircase(x, router.levels(along(view.column, x, view.held))[:, view.output])

    def _draw(self) -> None:
        view, sections, k = self.viewpoint, self._sections(), self.n_trees
        self._draw_slice_controls()
        marks = [view.units, *view.units_in_slice()]
        if self._is_forest:
            for earlier in range(max(k - 1 - _TRAILING_TREES, 0), k - 1):
                label = "Trees before it" if earlier == k - 2 else ""
                marks.append(
                    view.line(
                        self._one_tree(earlier), label, color=palette.GREY, width=1, opacity=0.4
                    )
                )
            marks.append(
                view.line(
                    self._one_tree(k - 1),
                    f"Tree {k}",
                    color=palette.SELECTED,
                    width=1.4,
                    dashes=palette.DASHED,
                )
            )
            what = (
                f"Tree {k} saw a bootstrap sample, so it misses some units. The frontier is "
                f"the mean of {counted(k, 'tree')}"
            )
            verdict = "each unit is predicted by the trees that did not see it"
        else:
            marks.append(
                view.line(
                    sections[-1],
                    "With all trees",
                    color=palette.GREY,
                    width=1.2,
                    dashes=palette.DASHED,
                )
            )
            what = (
                f"Tree {k} fits the gaps that the trees before it left, and brings the "
                "frontier down a little"
            )
            verdict = "it can only fall, so it cannot say when to stop"
        marks += [view.line(sections[k - 1], counted(k, "tree"), width=2.8), *view.ring(self.row)]
        scene = view.scene(marks)
        scene.y = padded(scene.y.label, [view.y.min(), view.y.max(), sections[0].y.max()], 0.08)
        self.plot.show(scene)
        self.text.value = markup.note(
            f"{what}. {self._error_name} is {number(self.curve[k], 4)}: {verdict}."
        )
        self.chart.select(k)
        transport = self.controls["transport"]
        with transport.hold_sync():
            transport.value, transport.caption = k, f"Tree {k:,} of {len(sections):,}"
        self.controls["open"].description = f"Open tree {k}"
        self.controls["unit"].value = self._unit_name

    def _paint(self, figure: Figure) -> None:
        render(self.plot.scene, figure.add_subplot())
