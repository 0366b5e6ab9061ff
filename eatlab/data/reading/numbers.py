"""Read numbers as people type them, and never guess what a comma means."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from eatlab.data.text import quoted

_PLACEHOLDERS = {
    *("", "?", "-", "--", "–", "—", "−", ".", "..", "...", "…", ":", "*"),
    *("na", "n/a", "n.a.", "n.a", "nan", "nd", "n.d.", "null", "none", "missing", "<na>"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_MONEY = r"(?:[A-Z]{0,2}[$€£¥₹]\s?)?"
_WRAPPED = re.compile(
    rf"(\()?([-+−–])?{_MONEY}([-−])?(\d[\d.,'’\s]*?|[.,]\d+)([eE][-+]?\d{{1,3}})?\s?(?:(%)|[$€£¥₹])?(?(1)\)|(-)?)"
)


def _pattern(decimal: str) -> re.Pattern[str]:
    marks = r"\s'’" + ("," if decimal == "." else ".")
    # Groups of three, or India's groups of two before the last three.
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"({whole})(?:{re.escape(decimal)}(\d*))?")


_PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}


def is_placeholder(cell: Any) -> bool:
    return cell.strip().lower() in _PLACEHOLDERS if isinstance(cell, str) else bool(pd.isna(cell))


def parse(cell: Any, decimal: str) -> float | None:
    """The cell's value under this decimal mark, NaN for a placeholder, and None for text."""
    if not isinstance(cell, str):
        return (
            float(cell)
            if isinstance(cell, int | float | np.number) and not isinstance(cell, bool)
            else None
        )
    if is_placeholder(cell):
        return math.nan
    # Normalising turns full-width digits and no-break spaces into plain ones, but also m² into m2.
    if not cell.isascii() and not any(unicodedata.category(letter) == "No" for letter in cell):
        cell = unicodedata.normalize("NFKC", cell)
    wrapped = _WRAPPED.fullmatch(cell.strip().lstrip("'")) if len(cell) < 100 else None
    digits = wrapped and _PATTERNS[decimal].fullmatch(wrapped[4])
    if not wrapped or not digits:
        return None
    bracket, sign, late_sign, _, exponent, percent, trailing_sign = wrapped.groups()
    power = int(exponent[1:] if exponent else 0) - 2 * bool(percent)
    value = float(f"0{''.join(filter(str.isdecimal, digits[1]))}.{digits[2] or 0}e{power}")
    return -value if bracket or late_sign or trailing_sign or sign not in (None, "+") else value


def is_number(cell: Any) -> bool:
    return not is_placeholder(cell) and any(parse(cell, decimal) is not None for decimal in ".,")


def is_mostly_numbers(column: pd.Series) -> bool:
    cells = [cell for cell in column.dropna().iloc[:1000] if not is_placeholder(cell)]
    return 2 * sum(map(is_number, cells)) >= len(cells)


def decimal_of(
    cells: pd.DataFrame, usual: str | None, *, is_all: bool, known: str | None = None
) -> str | None:
    """The decimal mark that the text cells prove. `is_all` says that no more cells will come."""
    proofs: dict[str, str] = {} if known is None else {known: "the first rows"}
    doubt = None
    for name, column in cells.items():
        if types.is_numeric_dtype(column) or not is_mostly_numbers(column):
            continue
        for row, cell in column.dropna().drop_duplicates().items():
            if (
                not isinstance(cell, str)
                or not re.search("[.,．，]", cell)
                or is_placeholder(cell)
            ):
                continue
            by_point, by_comma = parse(cell, "."), parse(cell, ",")
            if (by_point is None) != (by_comma is None):
                mark = "," if by_point is None else "."
                proofs.setdefault(
                    mark, f"{cell.strip()!r} in column {quoted(name)}" + f", row {row}" * is_all
                )
                if not is_all:
                    return mark
            elif by_point != by_comma and doubt is None and ("," in cell or usual is None):
                doubt = f"{cell.strip()!r} in column {quoted(name)}, row {row}, could be {by_point:g} or {by_comma:g}"
    if len(proofs) > 1:
        raise ValueError(
            f"The file mixes decimal marks: a point ({proofs['.']}) and a comma ({proofs[',']}). "
            "Correct it, or say which is right with decimal='.' or decimal=','."
        )
    if doubt and is_all and not proofs:
        raise ValueError(
            f"{doubt}, and no other number settles it. Say which mark is the decimal one, with "
            "decimal='.' or decimal=','."
        )
    return next(iter(proofs), "." if is_all else None)


def converted(column: pd.Series, decimal: str | None) -> pd.Series:
    """Numbers where a column is mostly numbers. A stray word stays, for fitting to name."""
    if types.is_bool_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    if not types.is_numeric_dtype(column):
        codes, cells = pd.factorize(column.astype(object))
        if not is_mostly_numbers(column):
            return column.map(
                lambda cell: (cell.strip() or np.nan) if isinstance(cell, str) else cell
            )
        values = [
            cell if (value := parse(cell, decimal or ".")) is None else value for cell in cells
        ]
        column = pd.Series(np.array([*values, np.nan], object)[codes], column.index).infer_objects()
    return column


def with_integers(frame: pd.DataFrame) -> pd.DataFrame:
    """A workbook has only floats, so whole numbers are made integers from every kind of file."""
    floats = frame.select_dtypes(float)
    is_whole = ((floats.round() == floats) & (floats.abs() < 2**53)).all()
    return frame.astype(dict.fromkeys(floats.columns[is_whole], np.int64))
