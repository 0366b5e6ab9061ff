"""A figure as plain data, which matplotlib draws for print and a widget draws live."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from eatlab.data.table import Table
from eatlab.plots.palette import INK


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    categories: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Mark:
    """One layer of a figure.

    A `line` joins (x, y), and an `area` fills them. `dots` and `rings` stand at them. `segments`
    and `arrows` run from (x, y) to (x2, y2). `boxes` and `outlines` have those as corners. A `rule`
    is a vertical line. `names` go in tooltips, and unless hidden, beside the points where they fit.
    `ids` say which row a dot is, or at which step a box appears. Under a colour scale, a box is
    coloured by its `value`.
    """

    kind: Literal[
        "line", "dots", "rings", "segments", "arrows", "boxes", "outlines", "rule", "area"
    ]
    x: Any
    y: Any = ()
    x2: Any = ()
    y2: Any = ()
    color: str = INK
    width: float = 2
    opacity: float = 1
    dashes: tuple[float, ...] = ()
    label: str = ""
    names: Sequence[str] = ()
    are_names_hidden: bool = False
    ids: Any = ()
    value: Any = ()
    # The same object from step to step, so that a widget sends it once.
    is_still: bool = False


@dataclass
class Scene:
    """`colors` is the scale of box values. Boxes that appear after `step` are not drawn."""

    x: Axis
    y: Axis
    marks: list[Mark] = field(default_factory=list)
    caption: str = ""
    colors: Axis | None = None
    step: int = 0


def padded(label: Any, values: Any, margin: float = 0.05) -> Axis:
    """An axis that holds the values with a little room."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = margin * (high - low) or 0.1 * abs(high) or 1.0
    return Axis(str(label), low - room, high + room)


def axis_of(table: Table, column: int, values: Any = None, margin: float = 0.05) -> Axis:
    axis = padded(
        table.columns[column], table.values[:, column] if values is None else values, margin
    )
    if column not in table.categories:
        return axis
    names = tuple(map(str, table.categories[column]))
    return axis._replace(low=axis.low - 0.3, high=axis.high + 0.6, categories=names)


def thinned(n: int, limit: int, kept: Any = ()) -> np.ndarray:
    """At most about `limit` positions: the kept ones first, then others spread evenly."""
    kept = np.asarray(kept, int)
    others = np.arange(n) if n <= limit else np.linspace(0, n - 1, limit).round().astype(int)
    return np.concatenate([kept, others[~np.isin(others, kept)]])
