"""Find the header among a file's first rows."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from eatlab.data.reading.numbers import is_number, is_placeholder


class Layout(NamedTuple):
    """`names` is keyed by column position, `start` is the body's first row, both from 0."""

    names: dict[int, str]
    numeric: set[int]
    start: int
    skipped: dict[str, str]

    def select(self, frame: pd.DataFrame, names: dict[int, str], is_text: bool) -> pd.DataFrame:
        """The named columns of the body. In text, a cell outside them means a shifted row."""
        names = dict(names)
        for place in frame.columns.difference(list(names)):
            stray = [row for row, cell in frame[place].dropna().items() if not is_blank(cell)]
            if stray and is_text:
                raise ValueError(
                    f"Row {stray[0]} has more cells than the header. Put quotes around a cell that "
                    "holds the separator, or name the extra column."
                )
            if stray:
                names[place] = f"column {letter(place)}"
        return frame.reindex(columns=list(names)).set_axis(list(names.values()), axis=1)


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else bool(pd.isna(cell))


def text_of(cell: Any) -> str:
    """A cell as it was typed. A workbook holds 7 as 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell).strip()


def letter(place: int) -> str:
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(65 + place % 26)


def find_layout(rows: list[list[Any]], header: int | None, is_text: bool) -> Layout:
    filled = [{k for k, cell in enumerate(row) if not is_blank(cell)} for row in rows]
    numeric = [
        {k for k in places if is_number(row[k])} for row, places in zip(rows, filled, strict=True)
    ]
    # The body is what most rows with numbers look like. Titles and notes are narrower.
    body = [k for k, places in enumerate(numeric) if places and k >= (header or 0)]
    if not body:
        raise ValueError(
            "The file has no rows of numbers. It needs a header, and then a row for each unit. "
            "If its cells are parted by an unusual character, give that as sep=."
        )
    widths = sorted(len(filled[k]) for k in body)
    body = [k for k in body if 2 * len(filled[k]) >= widths[len(widths) * 3 // 4]]
    counts = Counter(place for k in body for place in filled[k])
    used = {place for place, count in counts.items() if 2 * count > len(body)} or set(counts)

    place = _header_row(rows, filled, numeric, used) if header is None else header - 1
    cells = list(rows[place]) if place >= 0 else []
    if is_text and place >= 0 and all(len(rows[k]) == len(cells) + 1 for k in body if k > place):
        # R writes no header cell over its row names.
        cells = ["", *cells] if len(cells) in used and 0 not in numeric[body[-1]] else cells
    names = {
        k: " ".join(text_of(cell).split()) for k, cell in enumerate(cells) if not is_blank(cell)
    }
    for k in used - set(names):
        above = (
            rows[place - 1][k]
            if place > 0 and k in filled[place - 1] and len(filled[place - 1]) > 1
            else ""
        )
        if k < len(cells) or not is_text or place < 0:
            names[k] = text_of(above) or (
                "unit" if k == min(used) and place >= 0 else f"column {letter(k)}"
            )

    start, skipped = place + 1, {}
    if header is None and _is_second_header(rows, filled, numeric, start):
        start, skipped = start + 1, {f"row {start + 1}": "a second header row, with no numbers"}
    has_numbers = set().union(*numeric[start:]) & set(names)
    return Layout(dict(sorted(names.items())), has_numbers, start, skipped)


def _header_row(
    rows: list[list[Any]], filled: list[set[int]], numeric: list[set[int]], used: set[int]
) -> int:
    """The fullest row of words above the first full row of numbers."""

    def is_wide(k: int) -> bool:
        return 2 * len(filled[k] & used) > len(used) or filled[k] >= set(sorted(used)[1:] or used)

    def is_years(k: int) -> bool:
        texts = [text_of(rows[k][place]) for place in numeric[k]]
        are_years = all(text.isdigit() and 1900 <= int(text) <= 2100 for text in texts)
        return (
            are_years and len(set(texts)) == len(texts) and (len(texts) > 1 or len(filled[k]) > 2)
        )

    candidates: list[int] = []
    for k in filter(is_wide, range(len(rows))):
        if not numeric[k] or (not candidates and is_years(k)):
            candidates.append(k)
        elif candidates or len(filled[k]) >= len(used) > 2:
            if candidates:
                break
            raise ValueError(
                f"Row {k + 1} holds numbers, and there is no header above it. Give the header's "
                "row number as header=, or header=0 if there is none."
            )
    if not candidates:
        raise ValueError("No row looks like a header. Give its row number as header=, or header=0.")
    # A blank row parts a block of notes from the table.
    gaps = [k for k in range(candidates[-1]) if not filled[k]]
    block = [k for k in candidates if k > max(gaps, default=-1)]
    return max(block, key=lambda k: (len(filled[k] & used), len(set(map(text_of, rows[k]))), -k))


def _is_second_header(
    rows: list[list[Any]], filled: list[set[int]], numeric: list[set[int]], k: int
) -> bool:
    """A row of units of measurement, such as "kg" and "EUR", over every column of numbers."""
    if k + 1 >= len(rows) or numeric[k] or not numeric[k + 1]:
        return False
    cells = [rows[k][place] for place in numeric[k + 1] & filled[k]]
    return 2 * sum(not is_placeholder(cell) for cell in cells) > len(numeric[k + 1])
