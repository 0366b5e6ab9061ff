"""Names beside points, placed so that none covers another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from eatlab.plots.canvas import ink
from eatlab.plots.palette import GREY

_FONT_SIZE = 7.5
MAX_NAMES = 120
_DIRECTIONS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (-1, 1), (1, -1), (1, 1), (-1, -1)])
# In points. Past the first distance, a thin line ties the name to its point.
_DISTANCES = (4, 11, 20, 32)


def place(
    ax: Axes, points: np.ndarray, names: Sequence[str], colors: Sequence[str], others: np.ndarray
) -> int:
    """Write as many names as fit, the first ones first, clear of the other points too.

    Call it last, when the layout is settled. Returns how many were written.
    """
    ax.figure.draw_without_rendering()
    to_points, font = 72 / ax.figure.dpi, FontProperties(size=_FONT_SIZE)
    frame = ax.bbox.extents * to_points
    anchors, dots = (ax.transData.transform(part) * to_points for part in (points, others))
    taken, written = np.hstack([dots - 2, dots + 2]), 0
    steps = np.vstack([_DIRECTIONS] * len(_DISTANCES))
    reach = np.repeat(_DISTANCES, len(_DIRECTIONS)) / np.linalg.norm(steps, axis=1)
    named = zip(points, anchors, names, colors, strict=True)
    for point, anchor, name, color in islice(named, MAX_NAMES):
        name = " ".join(name.split())
        width = TextToPath().get_text_width_height_descent(name, font, False)[0]
        half = np.array([1.05 * width / 2 + 1.5, _FONT_SIZE * 0.62])
        centres = anchor + steps * (reach[:, None] + half)
        spots = np.hstack([centres - half, centres + half])
        is_inside = (spots[:, :2] >= frame[:2]).all(axis=1) & (spots[:, 2:] <= frame[2:]).all(
            axis=1
        )
        overlaps = (spots[:, None, :2] < taken[:, 2:]) & (spots[:, None, 2:] > taken[:, :2])
        for k in np.flatnonzero(is_inside & ~overlaps.all(axis=2).any(axis=1))[:1]:
            line = {"arrowstyle": "-", "lw": 0.4, "color": GREY, "shrinkA": 0, "shrinkB": 2}
            ax.annotate(
                name,
                tuple(point),
                tuple(centres[k] - anchor),
                textcoords="offset points",
                ha="center",
                va="center",
                fontsize=_FONT_SIZE,
                color=ink(color),
                arrowprops=line if k >= len(_DIRECTIONS) else None,
            ).set_in_layout(False)
            taken, written = np.vstack([taken, spots[k]]), written + 1
    return written
