"""Find the column that names the units, and keep its labels as typed."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from eatlab.data.reading.layout import is_blank, text_of
from eatlab.data.reading.numbers import is_mostly_numbers
from eatlab.data.text import listed, quoted, suggestion

_NAMES_A_UNIT = re.compile(
    r"(.*[\s_.-])?(id|code|name|dmu|key)|(dmu|unit|firm|site|row)?[\s_.-]*(no\.?|nr\.?|number|#)|dmus?|unit|"
    r"firm|site|school|bank|branch|farm|hospital|store|hotel|department|"
    r"sale|rownames|index|unnamed: 0",
    re.I,
)
_RULED = re.compile(r"[-–—=_`\s]+")
_NOTE = re.compile(
    r"(sources?|notes?|quelle|fuente|generated|exported|printed|page \d)\b|[*#†©]", re.I
)


def _given(label: Any, columns: Collection[str]) -> list[str]:
    names = list(label) if types.is_list_like(label) else [label]
    for name in names:
        if name not in list(columns):
            raise ValueError(f"label={quoted(name)} is not a column. {suggestion(name, columns)}")
    return names


def text_columns(head: pd.DataFrame, label: Any, marked: Collection[str]) -> list[str]:
    """The columns to keep as typed: the labels, and codes such as 007."""
    if label is not None and label is not False:
        return _given(label, head.columns)
    first = head.columns[0]
    free = [name for name in head.columns if name not in marked and label is not False]
    worded = [name for name in free if not is_mostly_numbers(head[name])]
    if first in free and head.shape[1] > 1:
        cells = head[first].map(text_of)
        is_code = cells.str.fullmatch(r"0\d+").any() and not cells.str.contains(r"[.,]").any()
        # Beside marked columns, an unmarked first one can only be the names.
        if first in worded or is_code or (marked and not worded):
            return [first]
    named = [name for name in worded if _is_unique(head[name])] or [first] * bool(
        first in free and _NAMES_A_UNIT.fullmatch(first)
    )
    return named[:1]


def _is_unique(column: pd.Series) -> bool:
    texts = column.map(text_of)
    names = texts[texts != ""]
    return bool(names.is_unique and 2 * len(names) > len(texts) - 10)


def as_text(column: pd.Series) -> pd.Series:
    if column.hasnans or types.infer_dtype(column) != "string":
        column = column.map(text_of)
    return pd.Series(list(map(str.strip, column.tolist())), column.index, object)


def without_notes(body: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Leave out empty rows and footnotes. Also returns the remarks that might have been units."""
    numeric = body.select_dtypes("number")
    suspects = body[numeric.isna().all(axis=1)] if numeric.shape[1] else body
    counts = suspects.map(lambda cell: not is_blank(cell)).sum(axis=1)
    # A row of dashes, with no name, is a ruled line.
    counts[
        suspects.map(lambda cell: is_blank(cell) or bool(_RULED.fullmatch(str(cell)))).all(axis=1)
    ] = 0
    is_kept = pd.Series(True, body.index)
    is_kept[counts.index[counts == 0]] = False
    remarks, sparse, is_note = {}, counts.index[counts <= 1], False
    for row in sparse[sparse > body.index.difference(sparse).max()] if body.shape[1] > 1 else ():
        text = "".join(map(text_of, body.loc[row])) if counts[row] else ""
        # After a blank row it is a remark. Straight under the table it may be a unit.
        is_note |= not text or bool(_NOTE.match(text))
        is_kept[row] = bool(text) and not is_note
        if text and is_note and not _NOTE.match(text):
            remarks[text] = "a remark under the table"
    return body if is_kept.all() else body[is_kept], remarks


def indexed(frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Index by the labels. A blank one becomes its row's number."""
    if not keys:
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="unit"))
    rows, levels = frame.index, []
    for key in keys:
        cells = frame[key].to_numpy(object, copy=True)
        for k in np.flatnonzero(cells == ""):
            cells[k] = f"row {rows[k]}"
        levels.append(pd.Index(cells, name=key))
    index = levels[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(levels)
    frame = frame.drop(columns=keys).set_axis(index)
    if index.has_duplicates:
        first = index[index.duplicated()][0]
        others = (
            name
            for name in frame
            if not index.to_frame(index=False).assign(_=frame[name].to_numpy()).duplicated().any()
        )
        raise ValueError(
            f"Column {listed(keys)} repeats the name {quoted(first)}, in rows "
            f"{listed(rows[index.isin([first])])}. Say which columns name a unit, as in "
            f"label={[*keys, next(others, 'year')]}, or number the units with label=False."
        )
    return frame
