"""Inputs, outputs and undesirable outputs of the same units, paired row by row."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eatlab.data import table
from eatlab.data.table import Table
from eatlab.data.text import listed, quoted, suggestion


@dataclass(frozen=True, eq=False)
class Sample:
    """Three tables on one index. `bads` has no columns when there are none."""

    inputs: Table
    outputs: Table
    bads: Table

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def index(self) -> pd.Index:
        return self.inputs.index

    @property
    def tables(self) -> tuple[Table, Table, Table]:
        return self.inputs, self.outputs, self.bads

    @property
    def columns(self) -> pd.Index:
        names = [name for part in self.tables for name in part.columns]
        return pd.Index(names, tupleize_cols=False)

    def frames(self) -> tuple[Any, ...]:
        """X, Y and bads as `fit` takes them, with None for no bads."""
        return tuple(part.frame() if part.width else None for part in self.tables)

    def stacked(self) -> np.ndarray:
        """Inputs, outputs and bads side by side."""
        return np.hstack([part.values for part in self.tables])

    def take(self, rows: np.ndarray) -> Sample:
        return Sample(*(part.take(rows) for part in self.tables))

    def positions(self, unit: Hashable) -> np.ndarray:
        """The rows that carry this label."""
        if not isinstance(unit, Hashable) or unit not in self.index:
            raise ValueError(f"There is no unit {quoted(unit)}. {suggestion(unit, self.index)}")
        return np.atleast_1d(np.arange(len(self))[self.index.get_loc(unit)])

    def position(self, unit: Hashable) -> int:
        """The row of the one unit with this label."""
        rows = self.positions(unit)
        if len(rows) > 1:
            raise ValueError(
                f"{len(rows)} rows carry the label {quoted(unit)}. Give each unit its own label."
            )
        return int(rows[0])

    def canonical_order(self) -> np.ndarray:
        """Rows sorted by their values, so that the user's row order changes no result."""
        first = self.inputs.values[:, 0]
        order = np.argsort(first)
        if np.diff(first[order]).all():
            return order
        return np.lexsort(self.stacked().T[::-1])


def read(X: Any, Y: Any, bads: Any = None, like: Sample | None = None) -> Sample:
    """Check the tables and pair their rows: by label where both have labels, else by position."""
    given = [
        table.read(X, "X", None if like is None else like.inputs),
        table.read(Y, "Y", None if like is None else like.outputs),
    ]
    if like is not None and (bads is None) != (like.bads.width == 0):
        raise ValueError(
            f"The model was fitted with the bads {listed(like.bads.columns)}. Pass bads= too."
            if bads is None
            else "The model was fitted without bads. Pass bads= to fit() first."
        )
    if bads is not None:
        given.append(table.read(bads, "bads", None if like is None else like.bads))
    for other in given[1:]:
        _check_lengths(other, given[0])
    leader = next((part for part in given if part.has_labels), given[0])
    paired = [paired_with(part, leader) for part in given]
    if bads is None:
        paired.append(Table("bads", np.empty((len(leader), 0)), leader.index, pd.Index([])))
    sample = Sample(*paired)
    if sample.columns.has_duplicates:
        repeated = sample.columns[sample.columns.duplicated()]
        raise ValueError(
            f"Column {listed(repeated)} has two roles. A column is an input, an output or a bad: "
            "drop one copy, or rename it if they differ."
        )
    return sample


def paired_with(part: Table, leader: Table) -> Table:
    """The rows of one table in the order, and under the labels, of another."""
    _check_lengths(part, leader)
    if part.has_labels and not part.index.equals(leader.index):
        part = part.take(paired_rows(part.index, leader.index, part.role, leader.role))
    return replace(part, index=leader.index, has_labels=leader.has_labels)


def paired_rows(index: pd.Index, wanted: pd.Index, role: str, leader: str) -> np.ndarray:
    """Where each wanted label is in an index of the same length."""
    if index.equals(wanted):
        return np.arange(len(index))
    for side, labels in ((leader, wanted), (role, index)):
        if labels.has_duplicates:
            raise ValueError(
                f"{leader} and {role} list their units differently, and {side} repeats "
                f"{listed(labels[labels.duplicated()].unique())}, so the rows cannot be paired. "
                "Give both the same index."
            )
    rows = index.to_flat_index().get_indexer(wanted.to_flat_index())
    if (rows < 0).any():
        raise ValueError(
            f"{role} has no row for the units {listed(wanted[rows < 0])} of {leader}. Give both "
            "the same index. Bare arrays, from to_numpy(), are paired by position."
        )
    return rows


def _check_lengths(part: Table, leader: Table) -> None:
    if len(part) == len(leader):
        return
    unpaired = ""
    if part.has_labels and leader.has_labels:
        longer, shorter = sorted((part, leader), key=len, reverse=True)
        alone = longer.index[~longer.index.to_flat_index().isin(shorter.index.to_flat_index())]
        unpaired = f" Only {longer.role} has {listed(alone)}." if len(alone) else ""
    raise ValueError(
        f"{leader.role} has {len(leader)} rows and {part.role} has {len(part)} rows.{unpaired} "
        "Give both one row for each unit."
    )
