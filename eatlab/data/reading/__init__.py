"""Read a spreadsheet as people really save it."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Hashable, Sequence
from typing import IO, Any

import pandas as pd

from eatlab.data import settings
from eatlab.data.reading import labels, numbers, sources
from eatlab.data.reading import totals as total_rows
from eatlab.data.reading.layout import find_layout
from eatlab.data.text import listed

_MARKER = re.compile(r"^[(（\[{]\s*(I|O|OBad)\s*[)）\]}]\s*(.+)$|^(.+?)\s*\((I|O|OBad)\)$", re.I)
_ROLES = {"i": "inputs", "o": "outputs", "obad": "bads"}


def read_table(
    path: str | os.PathLike[str] | IO[Any],
    *,
    sheet: str | int | None = None,
    header: int | None = None,
    label: Hashable | Sequence[Hashable] | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    totals: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, delimited text, xlsx, xls or ods file into a table indexed by unit.

    The arguments are needed only when an error asks for one.

    Parameters
    ----------
    path
        A path, or an open file.
    sheet
        A workbook's sheet, by name or by number from 1.
    header
        The row that holds the column names, numbered from 1 as in a spreadsheet. 0 for none.
    label
        The column, or columns, that name the units. False numbers them instead.
    decimal : {".", ","}
    sep
        The character between cells.
    encoding
        A text file's encoding, such as "cp1250".
    totals : {"drop", "keep"}
        What to do with a row that looks like a total or a mean.

    Returns
    -------
    DataFrame
        Headers marked (I), (O) or (OBad) lose the mark, and are listed in ``attrs["inputs"]``,
        ``attrs["outputs"]`` and ``attrs["bads"]``. ``attrs["dropped"]`` maps each row that was
        left out to the reason.
    """
    for name, value, choices in (
        ("decimal", decimal, (".", ",")),
        ("totals", totals, ("drop", "keep")),
    ):
        if value is not None:
            settings.choice(name, value, choices)
    source = sources.open_table(path, sheet, sep, encoding)
    layout = find_layout(source.head, settings.limit("header", header, 0), source.is_text)
    names, roles = _names_and_roles(layout.names)
    marked = {name for members in roles.values() for name in members}

    cells = [[row[k] if k < len(row) else "" for k in names] for row in source.head[layout.start :]]
    head = pd.DataFrame(cells, columns=list(names.values()), dtype=object)
    as_typed = labels.text_columns(head, label, marked)
    mark = decimal or numbers.proven_decimal(
        head.drop(columns=as_typed), source.usual_decimal, is_all=False
    )
    body, remarks = labels.without_notes(source.body(layout, names, as_typed, mark))
    dropped = layout.skipped | remarks
    mark = (
        mark
        or numbers.proven_decimal(body.drop(columns=as_typed), source.usual_decimal, is_all=True)
        or "."
    )
    frame = pd.DataFrame(
        {
            name: labels.as_text(column) if name in as_typed else numbers.converted(column, mark)
            for name, column in body.items()
        }
    )
    if decimal is None:
        numbers.refuse_other_decimal(frame.drop(columns=as_typed), mark)
    frame, sums = total_rows.without_totals(frame, as_typed, totals)
    frame = labels.indexed(numbers.with_integers(frame), as_typed)
    if (sums and totals is None) or dropped:
        warnings.warn(
            f"Left out as no unit: {listed(dropped | sums)}. See attrs['dropped'].", stacklevel=2
        )
    frame.attrs = {**roles, "dropped": dropped | sums}
    return frame


def _names_and_roles(headers: dict[int, str]) -> tuple[dict[int, str], dict[str, list[str]]]:
    names: dict[int, str] = {}
    roles: dict[str, list[str]] = {role: [] for role in _ROLES.values()}
    for place, text in headers.items():
        match = _MARKER.match(text)
        names[place] = (match[2] or match[3]) if match else text
        if match:
            roles[_ROLES[(match[1] or match[4]).lower()]].append(names[place])
    index = pd.Index(names.values())
    if index.has_duplicates:
        raise ValueError(
            f"The header repeats the name {listed(index[index.duplicated()].unique())}. Rename one "
            "in the file or, if that row is not the header, give its row number as header=."
        )
    return names, roles
