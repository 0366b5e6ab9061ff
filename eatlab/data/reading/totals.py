"""Keep a row of totals or means from being scored as a unit."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from eatlab.data.text import listed

_WORDS = (
    r"(grand |sub-?|overall )?totals?|sum|average|mean|avg|gesamt(summe)?|summe|insgesamt|"
    r"mittelwert|totale|totaal|suma|somme|moyenne|promedio|итого|всего|合計|合计"
)
_SUMMARY = re.compile(rf"\W*({_WORDS})\b.{{0,30}}|.{{0,30}}\b(total|average)\W*", re.I)
_PLAINLY = re.compile(rf"\W*({_WORDS})\W*|(.*\W)?totals?(\W.*)?", re.I)
# A quick test before the slow pattern.
_STEMS = "tot sum aver mean avg gesamt mittel somme moyen prome итог всег 合計 合计"


def without_totals(
    frame: pd.DataFrame, keys: list[str], choice: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Drop a row whose name and numbers both say that it is a total. Ask if only one does."""
    if choice == "keep":
        return frame, {}
    values = frame.select_dtypes("number").to_numpy(float)
    texts = keys[:1] or frame.select_dtypes(exclude="number").columns[:1].tolist()
    names = frame[texts[0]].tolist() if texts else [""] * len(frame)
    named, text = [], "\n".join(names if keys else map(str, names)).lower()
    if any(stem in text for stem in _STEMS.split()):
        named = [k for k, name in enumerate(names) if _SUMMARY.fullmatch(str(name))]
    is_counted = np.isfinite(values)
    is_counted[named] = False
    sums, counts = values.sum(axis=0, where=is_counted), is_counted.sum(axis=0)

    # With a telling name, half the columns are proof. Without one, most must add up.
    is_sum = {k: _matches(values[k], sums, 1e-3) for k in named}
    means = sums / np.maximum(counts, 1)
    sure = [
        k for k in named if _share(is_sum[k] | _matches(values[k], means, 1e-2), values[k]) >= 0.5
    ]
    doubtful = [k for k in named if k not in sure and _PLAINLY.fullmatch(str(names[k]))]
    others = np.delete(np.arange(len(frame)), named)
    for k in others[[0, -1]].tolist() if len(others) > 3 else ():
        adds_up = _matches(values[k], sums - values[k], 1e-3)
        if adds_up.sum() >= 2 and _share(adds_up, values[k]) >= 0.6:
            (sure if texts and not names[k] else doubtful).append(k)
    titles = {k: str(names[k] or f"row {frame.index[k]}") for k in sure + doubtful}
    if doubtful and choice is None:
        raise ValueError(
            f"Row {listed(frame.index[doubtful])} ({listed(titles[k] for k in doubtful)}) looks "
            "like a total of other rows. Use totals='drop' to leave it out, or totals='keep' if "
            "it is a unit."
        )
    dropped = dict.fromkeys(titles.values(), "a total or mean of other rows")
    return frame.drop(index=frame.index[list(titles)]) if titles else frame, dropped


def _matches(row: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    return np.isclose(row, expected, rtol=tolerance, atol=0) & np.isfinite(row) & (row != 0)


def _share(matches: np.ndarray, row: np.ndarray) -> float:
    """Among the row's cells that hold a number other than 0."""
    return matches.sum() / max((np.isfinite(row) & (row != 0)).sum(), 1)
