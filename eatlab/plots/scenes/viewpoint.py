"""The plane in which units and frontiers are drawn."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eatlab.core.frontier_estimator import FrontierEstimator
from eatlab.core.model import Model
from eatlab.core.section import Section, record_rows
from eatlab.data import table
from eatlab.data.sample import Sample, together
from eatlab.data.text import names_of, number
from eatlab.models.dea import DEA
from eatlab.models.fdh import FDH
from eatlab.models.trees.targets import CLASSES
from eatlab.plots.drawing import palette
from eatlab.plots.drawing.log_scale import is_spread_widely
from eatlab.plots.drawing.scene import Mark, Scene, size_axis, thinned

MAX_DOTS = 2000
_POINTS_ON_A_CURVE = 120


def held_inputs(sample: Sample, at: Any = None) -> np.ndarray:
    """The inputs of a unit, or else the medians with any given values in their place."""
    inputs = sample.inputs
    if at is not None and not isinstance(at, Mapping | pd.Series):
        return inputs.values[sample.position(at)].copy()
    held = np.quantile(inputs.values, 0.5, axis=0, method="higher")
    for name, value in () if at is None else at.items():
        held[inputs.position(name)] = inputs.coded(inputs.position(name), value)
    return held


class Viewpoint:
    """One input against one output, or against a second input. Other inputs are held still."""

    def __init__(
        self, sample: Sample, column: int, output: int, held: np.ndarray, second: int | None = None
    ) -> None:
        self.sample, self.column, self.output = sample, column, output
        self.held, self.second = held, second
        self.others = [j for j in range(sample.inputs.width) if j not in (column, second)]
        self.x, outputs = sample.inputs.values[:, column], sample.outputs.values[:, output]
        self.y = outputs if second is None else sample.inputs.values[:, second]
        self.x_axis = size_axis(sample.inputs, column)
        self.y_axis = (
            size_axis(sample.outputs, output, margin=0.08)
            if second is None
            else size_axis(sample.inputs, second)
        )
        self._rivals: dict[str, Mark] = {}
        self._models: dict[type, FrontierEstimator] = {}

    @classmethod
    def named(
        cls, sample: Sample, input: Any = None, output: Any = None, at: Any = None
    ) -> Viewpoint:
        column = 0 if input is None else sample.inputs.position(input)
        output = 0 if output is None else sample.outputs.position(output)
        return cls(sample, column, output, held_inputs(sample, at))

    def moved(self, held: np.ndarray) -> Viewpoint:
        """The same plane, at other held values. Unless units are thinned, their marks are kept."""
        view = copy.copy(self)
        view.held, view._rivals = held, {}
        if len(self.x) > MAX_DOTS:
            for name in ("rows", "units", "background", "faint", "classes"):
                vars(view).pop(name, None)
        return view

    @cached_property
    def is_log(self) -> bool:
        """Whether the plane opens with logarithmic axes."""
        sides = (self.x_axis, self.x), (self.y_axis, self.y)
        return any(axis.log and is_spread_widely(values) for axis, values in sides)

    @cached_property
    def rows(self) -> np.ndarray:
        """The units that are drawn, with those on the frontier first."""
        outputs, shown = self.sample.outputs.values[:, self.output], [self.column, self.second]
        edges = [
            record_rows(self.sample.inputs.values[:, j], outputs) for j in shown if j is not None
        ]
        if len(self.x) > MAX_DOTS and self.second is not None:
            edges.append(self._fitted(FDH).technology().by_output[self.output].undominated)
        if len(self.x) > MAX_DOTS and self.second is None:
            fits = np.flatnonzero(self.within_slice(self.sample.inputs.values))
            edges.append(fits[record_rows(self.x[fits], outputs[fits])])
        kept = pd.unique(np.concatenate([edge[::-1] for edge in edges]))
        return thinned(len(self.x), MAX_DOTS, kept[: 5 * MAX_DOTS])

    def within_slice(self, inputs: np.ndarray) -> np.ndarray:
        """Which rows use no more of the held inputs."""
        return (inputs[:, self.others] <= self.held[self.others]).all(axis=1)

    def dots(self, rows: Any, *, named: bool = False, **look: Any) -> Mark:
        rows = np.asarray(rows, int)
        names = names_of(self.sample.index, rows) if named else ()
        mark = Mark("dots", self.x[rows], self.y[rows], color=palette.UNITS, width=3.2, ids=rows)
        return replace(mark, names=names, **look)

    @cached_property
    def units(self) -> Mark:
        """All units. Behind a slice they are faint, and those in it are drawn again on top."""
        width, opacity = 3.2 if len(self.x) < 300 else 2, 0.3 if self.others else 0.9
        # Many bare row numbers would only hide the picture, so they are left to the tooltips.
        are_bare = len(self.x) > 60 and isinstance(self.sample.index, pd.RangeIndex)
        look = {"width": width, "opacity": opacity, "are_names_hidden": are_bare}
        return self.dots(self.rows, named=True, is_still=True, **look)

    @cached_property
    def background(self) -> Mark:
        """All units, faint, and named only in tooltips."""
        width = self.units.width - 0.5
        return replace(self.units, width=width, opacity=0.25, are_names_hidden=True)

    @cached_property
    def faint(self) -> Mark:
        """All units, faint and named."""
        return replace(self.units, opacity=0.3)

    @cached_property
    def classes(self) -> list[Mark]:
        """All units by class, in the manner of `by_class`."""
        return self.by_class(self.rows, width=self.units.width, is_still=True)

    def by_class(self, rows: np.ndarray, **look: Any) -> list[Mark]:
        """Where the outputs mark classes, each class's units in a colour of their own."""
        outputs = self.sample.outputs
        if outputs.role != CLASSES or outputs.width > len(palette.CLASSES):
            return []
        return [
            self.dots(rows[is_member > 0], color=color, label=str(name), **look)
            for name, is_member, color in zip(
                outputs.columns, outputs.values[rows].T, palette.CLASSES, strict=False
            )
        ]

    def ring(self, row: int | None) -> list[Mark]:
        """The mark of the chosen unit, if there is one."""
        look: dict[str, Any] = {"kind": "rings", "color": palette.SELECTED, "width": 7}
        return [] if row is None else [self.dots([row], named=True, **look)]

    def units_in_slice(self, is_in: np.ndarray | None = None) -> list[Mark]:
        """`is_in` goes with `rows`. By default: the units that use no more of the held inputs."""
        if not self.others:
            return []
        if is_in is None:
            is_in = self.within_slice(self.sample.inputs.values[self.rows])
        return [self.dots(self.rows[is_in], width=self.units.width)]

    def line(self, section: Section, label: str, **look: Any) -> Mark:
        """A frontier, carried on to the edge of the plot where it stays level."""
        x, y = section.x, section.y
        if section.is_stepped and len(x):
            x, y = np.append(np.repeat(x, 2)[1:], self.x_axis.edges[1]), np.repeat(y, 2)
        elif len(x) > 1:
            # A straight piece is curved on logarithmic axes, so it needs points along the way.
            log, count = self.x_axis.log, _POINTS_ON_A_CURVE
            x = np.union1d(x, (log.spaced if log else np.linspace)(x[0], x[-1], count))
            y = section.at(x)
        color, dashes = palette.line_of(label)
        return replace(Mark("line", x, y, color=color, dashes=dashes, label=label), **look)

    def frontier(self, model: Model, label: str | None = None, **look: Any) -> Mark:
        section = model.section(self.column, self.held, self.output)
        return self.line(section, model.label if label is None else label, **look)

    def rival(self, name: str) -> Mark:
        """FDH or DEA on the same units."""
        if name not in self._rivals:
            model = self._fitted({"FDH": FDH, "DEA": DEA}[name])
            self._rivals[name] = self.frontier(model, width=1.8, is_still=True)
        return self._rivals[name]

    def truth(self, frontier: Any) -> Mark:
        """A known frontier, given as its value at each unit."""
        if self.others or self.second is not None:
            raise ValueError("truth= takes the true frontier at each fitted unit, for one input.")
        outputs = self.sample.outputs
        # Names matter only where they tell several outputs apart.
        is_alone = outputs.width == table.as_frame(frontier, "truth")[0].shape[1] == 1
        truth = table.read(frontier, "truth", like=None if is_alone else outputs)
        values = together(outputs, truth)[1].values[:, self.output]
        rows = np.argsort(self.x)[np.sort(thinned(len(values), 400))]
        return Mark("line", self.x[rows], values[rows], width=1.2, label="True frontier")

    def _fitted(self, kind: type[FDH] | type[DEA]) -> FrontierEstimator:
        if kind not in self._models:
            self._models[kind] = kind().adopt(self.sample)
        return self._models[kind]

    def scene(self, marks: list[Mark], faint: str = "use more of these") -> Scene:
        inputs, notes = self.sample.inputs, []
        if self.others:
            held = [
                f"{inputs.columns[j]} = {number(inputs.shown(j, self.held[j]), 4)}"
                for j in self.others
            ]
            where = (
                ", ".join(held) if len(held) <= 4 else f"fixed values of {len(held)} other inputs"
            )
            notes.append(
                f"A slice at {where}. Faint units {faint}, so the curve need not fit them."
            )
        if len(self.rows) < len(self.x):
            notes.append(
                f"{len(self.rows):,} of {len(self.x):,} units are drawn, the highest among them."
            )
        return Scene(self.x_axis, self.y_axis, marks, " ".join(notes), is_log=self.is_log)
