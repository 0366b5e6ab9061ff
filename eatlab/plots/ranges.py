"""Each unit's range of scores, ranked."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from eatlab.data.text import names_of
from eatlab.plots import canvas, palette
from eatlab.plots.render import render
from eatlab.plots.scene import Axis, Mark, Scene, padded, thinned

MAX_RANGES = 150
MAX_NAMED = 50


def bounds_of(result: Any) -> pd.DataFrame:
    frame = (
        result if isinstance(result, pd.DataFrame) else getattr(result, "to_frame", pd.DataFrame)()
    )
    if not {"lower", "upper"} <= set(frame.columns) or frame["lower"].isna().all():
        raise ValueError(
            "Pass a result with lower and upper values, such as that of bootstrap or IntervalDEA."
        )
    return frame


def is_rising(frame: pd.DataFrame) -> bool:
    """Whether a higher score is worse."""
    return frame.attrs.get("measure", "radial_input") != "radial_input"


def ranked_rows(frame: pd.DataFrame) -> np.ndarray:
    """The rows to draw, best first."""
    middle = frame.get("bias_corrected", (frame["lower"] + frame["upper"]) / 2).to_numpy()
    order = np.argsort(middle if is_rising(frame) else -middle, kind="stable")
    order = order[np.isfinite(middle[order])]
    return order[thinned(len(order), MAX_RANGES)]


def scene_of(
    drawn: pd.DataFrame,
    ids: np.ndarray,
    total: int,
    row: int | None = None,
    x_axis: Axis | None = None,
) -> Scene:
    """`drawn` holds the rows `ids`, best first. Those that overlap the chosen one stand out."""
    low, high, n = drawn["lower"].to_numpy(), drawn["upper"].to_numpy(), len(drawn)
    y, names, is_chosen = np.arange(n - 1.0, -1, -1), names_of(drawn.index, range(n)), ids == row
    is_named, marks = n <= MAX_NAMED, []
    width = 5.0 if is_named else 1.8
    overlaps = np.ones(n, bool)
    if is_chosen.any():
        start, end = low[is_chosen][0], high[is_chosen][0]
        overlaps = (low <= end) & (start <= high)
        marks.append(
            Mark(
                "area",
                [start, end, end, start],
                [-1, -1, n, n],
                color=palette.SELECTED,
                opacity=0.08,
            )
        )
    for rows, color, label in (
        (~overlaps, palette.GREY, "Clearly better or worse"),
        (
            overlaps & ~is_chosen,
            palette.BLUE,
            "Overlaps the chosen unit" if is_chosen.any() else "Range",
        ),
        (is_chosen, palette.SELECTED, ""),
    ):
        if (rows := rows & np.isfinite(low + high)).any():
            marks.append(
                Mark(
                    "segments",
                    low[rows],
                    y[rows],
                    high[rows],
                    y[rows],
                    color,
                    width,
                    0.6,
                    label=label,
                )
            )
    points = {"score": (palette.GREY, "Score"), "bias_corrected": (palette.INK, "Bias-corrected")}
    dots = [(drawn[key].to_numpy(), *look) for key, look in points.items() if key in drawn]
    for x, color, label in dots or [(low, palette.INK, "Worst and best"), (high, palette.INK, "")]:
        rows = np.isfinite(x)
        look: dict[str, Any] = {
            "ids": ids[rows],
            "names": np.array(names, object)[rows].tolist(),
            "are_names_hidden": True,
        }
        marks.append(
            Mark(
                "dots",
                x[rows],
                y[rows],
                color=color,
                width=2.6 if is_named else 1.7,
                label=label,
                **look,
            )
        )
    y_axis = (
        Axis("", -1, n, tuple(names[::-1]))
        if is_named
        else Axis("Units, with the best on top", -1, n, ("",))
    )
    x_axis = x_axis or padded(
        drawn.attrs.get("measure", "Score"), np.concatenate([low, high, *(dot[0] for dot in dots)])
    )
    return Scene(
        x_axis, y_axis, marks, f"{n:,} of {total:,} units are drawn, evenly by rank." * (n < total)
    )


def intervals(result: Any, *, ax: Axes | None = None) -> Axes:
    """The ranges of `bootstrap` or `IntervalDEA`, with the best unit on top."""
    frame = bounds_of(result)
    rows = ranked_rows(frame)
    ax = canvas.axes(ax, (6.4, 1.6 + 0.16 * len(rows) if len(rows) <= MAX_NAMED else 5.5))
    return render(scene_of(frame.iloc[rows], rows, len(frame)), ax, names=False)
