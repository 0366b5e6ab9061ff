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

PLACEHOLDERS = {
    *("", "?", "-", "--", "–", "—", "−", ".", "..", "...", "…", ":", "*"),
    *("na", "n/a", "n.a.", "n.a", "nan", "nd", "n.d.", "null", "none", "missing", "<na>"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_SAY_WHICH = "Say which mark is the decimal one, with decimal='.' or decimal=','."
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
    return cell.strip().lower() in PLACEHOLDERS if isinstance(cell, str) else bool(pd.isna(cell))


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
    if isinstance(cell, str) and cell.replace(".", "", 1).isdecimal():
        return True
    return not is_placeholder(cell) and any(parse(cell, decimal) is not None for decimal in ".,")


def only_groups_digits(mark: str, text: str) -> bool:
    """Whether this mark, wherever it touches a digit, is a proper thousands separator."""
    m = re.escape(mark)
    wrong_after = r"(?<=[0-9].)(?![0-9]{3}(?![0-9]))"
    wrong_before = r"(?=[0-9])(?:(?<![0-9].)|(?<=[0-9]{4}.)|(?<=[^0-9.,]0.)|(?<=[^0-9.,]0[0-9].))"
    return not re.search(f"{m}(?:{wrong_after}|{wrong_before})", f" {text}")


def only_groups_in_quotes(text: str) -> bool:
    """The same for commas in a comma-separated file, where only a quoted cell can hold one."""
    grouped = r"-?+[1-9][0-9]{0,2}+(?:,[0-9]{3})++(?:\.[0-9]++)?+"
    # A cell with no comma, or with a letter that no number has, is in no danger.
    cell = rf'"(?:{grouped}"|[^",]*+"|[^"A-DF-Za-df-z]*+[A-DF-Za-df-z][^"]*+")'
    return bool(re.fullmatch(f'(?:[^"]*+{cell})*+[^"]*+', text))


def is_mostly_numbers(column: pd.Series) -> bool:
    cells = [cell for cell in column.dropna().iloc[:100] if not is_placeholder(cell)]
    return 2 * sum(map(is_number, cells)) >= len(cells)


def proven_decimal(cells: pd.DataFrame, usual: str | None, *, is_all: bool) -> str | None:
    """The decimal mark, from the first cell that can be read only one way.

    `is_all` says that no more cells will come, so that a doubt is final.
    """
    doubt = None
    for name, column in cells.items():
        if types.is_numeric_dtype(column) or not is_mostly_numbers(column):
            continue
        for row, cell in column.dropna().drop_duplicates().items():
            if not isinstance(cell, str) or not re.search("[.,．，]", cell) or is_placeholder(cell):
                continue
            by_point, by_comma = parse(cell, "."), parse(cell, ",")
            if (by_point is None) != (by_comma is None):
                return "," if by_point is None else "."
            if by_point != by_comma and doubt is None and ("," in cell or usual is None):
                doubt = f"{_place(cell, name, row)} could be {by_point:g} or {by_comma:g}"
    if doubt and is_all:
        raise ValueError(f"{doubt}, and no other number settles it. {_SAY_WHICH}")
    return None


def refuse_other_decimal(frame: pd.DataFrame, decimal: str) -> None:
    """A number that was left as text because it has the other mark puts all others in doubt."""
    other = "," if decimal == "." else "."
    for name, column in frame.items():
        if column.dtype == object and is_mostly_numbers(column):
            for row, cell in column.items():
                if isinstance(cell, str) and parse(cell, other) is not None:
                    raise ValueError(
                        f"The file mixes decimal marks: {_place(cell, name, row)} has {other!r}, "
                        f"and other numbers have {decimal!r}. Correct the file. {_SAY_WHICH}"
                    )


def _place(cell: str, column: Any, row: Any) -> str:
    return f"{cell.strip()!r} in column {quoted(column)}, row {row},"


def converted(column: pd.Series, decimal: str) -> pd.Series:
    """Numbers where a column is mostly numbers. A stray word stays, for fitting to name."""
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    if not is_mostly_numbers(column):
        return column.map(lambda cell: (cell.strip() or np.nan) if isinstance(cell, str) else cell)
    cells, is_filled = column.to_numpy(object), column.notna().to_numpy()
    values = np.full(len(cells), np.nan)
    if (plain := _all_at_once(cells[is_filled].tolist(), decimal)) is not None:
        values[is_filled] = plain
        return pd.Series(values, column.index)
    codes, distinct = pd.factorize(cells)
    parsed = [cell if (value := parse(cell, decimal)) is None else value for cell in distinct]
    return pd.Series(np.array([*parsed, np.nan], object)[codes], column.index).infer_objects()


def _all_at_once(cells: list[Any], decimal: str) -> np.ndarray | None:
    """The quick way, for a column whose only oddities are spaces and thousands separators."""
    if types.infer_dtype(cells) != "string":
        return None
    text, mark = "\n".join(cells) + "\n", "," if decimal == "." else "."
    grouped = rf"[1-9][0-9]{{0,2}}+(?:[{mark} \xa0][0-9]{{3}})++"
    line = rf" *+-?+(?:{grouped}|[0-9]++)(?:[{decimal}][0-9]*+)?+ *+\n"
    if text.count("\n") != len(cells) or not re.fullmatch(f"(?:{line})*+", text):
        return None
    for spacer in (mark, " ", "\xa0"):
        text = text.replace(spacer, "")
    return np.fromiter(map(float, text.replace(decimal, ".").split()), float)


def with_integers(frame: pd.DataFrame) -> pd.DataFrame:
    """A workbook has only floats, so whole numbers are made integers from every kind of file."""
    floats = frame.select_dtypes(float)
    is_whole = ((floats.round() == floats) & (floats.abs() < 2**53)).all()
    return frame.astype(dict.fromkeys(floats.columns[is_whole], np.int64))
