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
    named = []
    text = "\n".join(map(str, names)).lower()
    if any(stem in text for stem in _STEMS.split()):
        named = [k for k, name in enumerate(names) if _SUMMARY.fullmatch(str(name))]
    others = np.delete(values, named, axis=0)
    sure = [k for k in named if _adds_up(values[k], others, means=True)]
    doubtful = [
        k
        for k in named
        if k not in sure and re.fullmatch(rf"\W*({_WORDS})\W*|.*\btotal\W*", str(names[k]), re.I)
    ]
    ends = np.delete(np.arange(len(frame)), named)
    for end in (0, -1) if len(others) > 3 else ():
        if _adds_up(others[end], np.delete(others, end, axis=0), means=False):
            (sure if texts and not names[ends[end]] else doubtful).append(int(ends[end]))
    titles = {k: str(names[k] or f"row {frame.index[k]}") for k in sure + doubtful}
    if doubtful and choice is None:
        raise ValueError(
            f"Row {listed(frame.index[doubtful])} ({listed(titles[k] for k in doubtful)}) "
            "looks like a "
            "total of other rows. Use totals='drop' to leave it out, or totals='keep' if it "
            "is a unit."
        )
    dropped = dict.fromkeys(titles.values(), "a total or mean of other rows")
    return frame.drop(index=frame.index[list(titles)]) if titles else frame, dropped


def _adds_up(row: np.ndarray, others: np.ndarray, means: bool) -> bool:
    """With a telling name, half the columns are proof. Without one, nearly all must add up."""
    is_filled = np.isfinite(row) & (row != 0)
    if len(others) < 2 or not is_filled.any():
        return False
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        sums = np.nansum(others, axis=0)
        matches = np.isclose(row, sums, rtol=1e-3, atol=0)
        if means:
            matches |= np.isclose(row, sums / np.isfinite(others).sum(axis=0), rtol=1e-2, atol=0)
    count = matches[is_filled].sum()
    return bool(2 * count >= is_filled.sum() if means else count >= max(2, 0.6 * is_filled.sum()))
