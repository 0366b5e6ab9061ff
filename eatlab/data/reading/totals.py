"""Keep totals, other statistics and rows with no name from being scored as units."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from pandas.api import types

from eatlab.data.reading.arithmetic import PROOF, Numbers
from eatlab.data.reading.labels import as_text
from eatlab.data.reading.question import Answer, ReadingQuestion
from eatlab.data.text import listed

# Words only spare the user a question. In any other language, the numbers alone raise it.
_TOTALS = (
    "total totals totale totaal subtotal sum summe suma somme gesamt gesamtsumme insgesamt razem "
    "ogółem celkem toplam итого всего 合計 合计 総計 总计 小計 小计 합계 "
    "average avg mean mittelwert durchschnitt moyenne promedio среднее 平均 平均値 平均值 평균 "
    "median mediana médiane медиана 中央値 中位数 std stdev variance "
    "minimum mínimo minimo минимум 最小 最小値 最小值 최소 최솟값 lowest "
    "maximum maksimum максимум 最大 最大値 最大值 최대 최댓값 highest"
)
_ALSO_NAMES = "min mín мин max máx maks макс máximo massimo best worst sd all count media média"
_WORDS = f"{_TOTALS} {_ALSO_NAMES}".split()
_HINT = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b")
_PLAIN = re.compile(rf"\W*(grand |overall )?({'|'.join(_TOTALS.split())})\W*|(.*\W)?totals?(\W.*)?")
_BARE = re.compile(rf"\W*({'|'.join(_ALSO_NAMES.split())})\W*")
_MAX_PERIODS = 60
_DROP_OR_KEEP = (
    Answer("totals", "drop", "Leave it out"),
    Answer("totals", "keep", "Keep it as a unit"),
)


def without_totals(
    frame: pd.DataFrame,
    keys: list[str],
    period: str | None,
    choice: str | None,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Drop a row whose name and numbers both say that it is no unit. Ask if only one does."""
    if choice == "keep" or frame.empty:
        return frame, {}
    texts = keys or frame.select_dtypes(exclude="number").columns[:1].tolist()
    names = [(frame[key] if keys else as_text(frame[key])).to_numpy(object) for key in texts]
    is_nameless, is_hinted = np.zeros((2, len(frame)), bool)
    for column in names:
        is_nameless |= bool(keys) & (column == "")
        is_hinted[_with_a_hint(column)] = True

    def title(k: int) -> str:
        return " ".join(column[k] for column in names).strip() or f"row {frame.index[k]}"

    is_plain = is_nameless.copy()
    for k in np.flatnonzero(is_hinted):
        is_plain[k] |= any(_PLAIN.fullmatch(str(column[k]).lower()) for column in names)
    is_hinted |= is_nameless
    with np.errstate(all="ignore"):
        groups = frame.groupby(period, sort=False).indices.values() if period else ()
        needed = np.select([is_nameless, is_plain, is_hinted], [1, 0, 2], PROOF)
        values = _values(frame.drop(columns=keys))
        found, matching = _computed(values, needed, list(groups))
    # Small numbers prove little, so a first or last "Max" that only matches is worth a question.
    for k in matching:
        if k == 0 or np.isnan(values[k + 1 :]).all():
            is_plain[k] |= any(_BARE.fullmatch(str(column[k]).lower()) for column in names)
    # What follows a block of statistics at the foot is most likely more of them.
    for end in np.flatnonzero(found[1:] & found[:-1])[-1:] + 2:
        if len(found) - end <= 3 < (~found[:end]).sum():
            is_plain[end:] |= np.isfinite(values[end:]).any(axis=1)
    # Under a total, a row with no numbers is a footnote.
    last = len(frame) - 1
    while last > 0 and values.size and np.isnan(values[last]).all() and not is_plain[last]:
        last -= 1
    is_note = (np.arange(len(frame)) > last) & (found[last] | is_plain[last])
    doubtful = np.flatnonzero((found & ~is_hinted) | (is_plain & ~found))
    if len(doubtful) and choice is None:
        if len(nameless := doubtful[is_nameless[doubtful]]) == len(doubtful):
            raise ReadingQuestion(
                f"Row {listed(frame.index[nameless])} has no name in column {listed(keys)}.",
                "Use totals='drop' if it is no unit, or totals='keep' if it is one. If another "
                "column names the units, give that as label=.",
                "totals",
                _DROP_OR_KEEP,
            )
        raise ReadingQuestion(
            f"Row {listed(frame.index[doubtful])} ({listed(map(title, doubtful))}) looks like a "
            "total or another statistic of other rows.",
            "Use totals='drop' to leave it out, or totals='keep' if it is a unit.",
            "totals",
            _DROP_OR_KEEP,
        )
    dropped: dict[str, str] = {}
    is_out = found | is_plain | is_note
    for k in np.flatnonzero(is_out):
        name = f"{title(k)} (row {frame.index[k]})" if title(k) in dropped else title(k)
        if is_note[k]:
            dropped[name] = "a remark under the table"
        elif is_nameless[k] and not found[k]:
            dropped[name] = "it has no name"
        else:
            dropped[name] = "a total or statistic of other rows"
    return frame[~is_out] if dropped else frame, dropped


def _with_a_hint(names: np.ndarray) -> list[int]:
    text = "\0".join(names.tolist()).lower()
    # Most long files have none of the words' letters, which is quick to see.
    letters = {letter for letter in set("".join(_WORDS)) if letter in text}
    if not any(set(word) <= letters and word in text for word in _WORDS):
        return []
    return [k for k, name in enumerate(text.split("\0")) if _HINT.search(name)]


def _values(frame: pd.DataFrame) -> np.ndarray:
    columns = (
        column.map(_number) if column.dtype == object else column for _, column in frame.items()
    )
    # More columns would add time, and no certainty.
    numbers = [column for column in columns if types.is_numeric_dtype(column) and column.count()]
    return np.array(numbers[:40], float).reshape(-1, len(frame)).T


def _number(cell: object) -> float:
    return cell if isinstance(cell, float) else np.nan


def _computed(
    values: np.ndarray, needed: np.ndarray, periods: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row is computed from others, by the digits of proof that its name needs.

    The second part lists the hinted rows near either end that match a statistic, however weakly.
    """
    is_hinted = needed < PROOF
    numbers, found = Numbers(values), np.zeros(len(values), bool)
    periods = periods if len(periods) <= _MAX_PERIODS else []
    hinted, plain = np.flatnonzero(is_hinted), np.flatnonzero(~is_hinted)
    # A row may sum up the whole table, its period, or the run of rows on either side of it.
    trials = [(rows[is_hinted[rows]][-50:], rows[~is_hinted[rows]]) for rows in periods]
    trials += [(hinted[:25], plain), (hinted[25:][-25:], plain)]
    runs = np.split(plain, np.flatnonzero(np.diff(plain) > 1) + 1) if len(plain) else []
    for run in runs[:500]:
        place = np.searchsorted(hinted, run[0])
        trials.append((hinted[max(place - 1, 0) : place + 2], run))
    for rows, others in trials if values.size else ():
        if len(rows) and len(others):
            found[rows[numbers.digits(rows, others) >= needed[rows]]] = True
    found[numbers.summaries(np.flatnonzero(~found))] = True
    # What sums up each period shows in the fullest one.
    for rows in sorted(periods, key=len, reverse=True):
        found[numbers.summaries(rows[~found[rows]], PROOF + 0.5)] = True
        if not found[rows].any():
            break

    # In a block of statistics at either end, "Min" needs only to match.
    ends = hinted[(hinted < 12) | (hinted >= len(found) - 12)]
    if not (len(ends) and len(plain) and values.size):
        return found, ends[:0]
    matching = ends[numbers.digits(ends, plain) >= 0]
    block = np.union1d(matching, np.flatnonzero(found))
    found[matching[np.isin(matching - 1, block) | np.isin(matching + 1, block)]] = True
    return found, matching
