"""Inputs, outputs and undesirable outputs of the same units, paired row by row."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eatlab.data import table
from eatlab.data.table import Table
from eatlab.data.text import listed, quoted, suggestion


@dataclass(frozen=True, eq=False)
class Sample:
    """Three tables on one index. `bads` has no columns when there are none.

    `environment` holds circumstances, which are no part of the technology.
    """

    inputs: Table
    outputs: Table
    bads: Table
    environment: Table | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def index(self) -> pd.Index:
        return self.inputs.index

    @property
    def tables(self) -> tuple[Table, Table, Table]:
        return self.inputs, self.outputs, self.bads

    @cached_property
    def columns(self) -> pd.Index:
        names = [name for part in self.tables for name in part.columns]
        return pd.Index(names, tupleize_cols=False)

    @property
    def signs(self) -> np.ndarray:
        """+1 for a column of which less is better, and −1 for an output."""
        return np.repeat([1.0, -1.0, 1.0], [part.width for part in self.tables])

    def frames(self) -> tuple[Any, ...]:
        """X, Y and bads as `fit` takes them, with None for no bads."""
        return tuple(part.frame() if part.width else None for part in self.tables)

    def stacked(self) -> np.ndarray:
        """Inputs, outputs and bads side by side."""
        return np.hstack([part.values for part in self.tables])

    def take(self, rows: np.ndarray) -> Sample:
        environment = None if self.environment is None else self.environment.take(rows)
        return Sample(
            self.inputs.take(rows), self.outputs.take(rows), self.bads.take(rows), environment
        )

    def equals(self, other: Sample) -> bool:
        """Whether these are the same units with the same values, in the same order."""
        pairs = zip(
            (*self.tables, self.environment), (*other.tables, other.environment), strict=True
        )
        return self.index.equals(other.index) and all(
            mine is theirs or (mine and theirs and np.array_equal(mine.values, theirs.values))
            for mine, theirs in pairs
        )

    def position(self, unit: Hashable) -> int:
        return position_in(self.index, unit)

    def canonical_order(self) -> np.ndarray:
        """Rows sorted by their values, so that the user's row order changes no result."""
        first = self.inputs.values[:, 0]
        order = np.argsort(first)
        if np.diff(first[order]).all():
            return order
        others = [] if self.environment is None else [self.environment.values]
        columns = [pd.factorize(v, sort=True) for v in np.hstack([self.stacked(), *others]).T]
        # Small whole numbers sort several times as fast as floats.
        ranks = [rank.astype(np.min_scalar_type(len(distinct))) for rank, distinct in columns]
        return np.lexsort(ranks[::-1])


def positions_in(index: pd.Index, label: Hashable, what: str = "unit") -> np.ndarray:
    """The rows that carry this label."""
    if not isinstance(label, Hashable) or label not in index:
        raise ValueError(f"There is no {what} {quoted(label)}. {suggestion(label, index.unique())}")
    return np.atleast_1d(np.arange(len(index))[index.get_loc(label)])


def position_in(index: pd.Index, label: Hashable, what: str = "unit") -> int:
    """The one row with this label."""
    rows = positions_in(index, label, what)
    if len(rows) > 1:
        raise ValueError(
            f"{len(rows)} rows carry the label {quoted(label)}. Give each {what} its own label."
        )
    return int(rows[0])


def read(
    X: Any, Y: Any, bads: Any = None, like: Sample | None = None, environment: Any = None
) -> Sample:
    """Check the tables and pair their rows: by label where both have labels, else by position."""
    data = {"X": X, "Y": Y, "bads": bads, "environment": environment}
    fitted = dict(zip(data, (*like.tables, like.environment), strict=True)) if like else {}
    given = {}
    for role, values in data.items():
        is_optional = role in ("bads", "environment")
        if like and is_optional:
            check_given(fitted[role], values, role)
        if values is not None or not is_optional:
            given[role] = table.read(values, role, fitted.get(role))
            _check_lengths(given[role], given["X"])
    paired = dict(zip(given, together(*given.values()), strict=True))
    no_bads = Table("bads", np.empty((len(paired["X"]), 0)), paired["X"].index, pd.Index([]))
    sample = Sample(
        paired["X"], paired["Y"], paired.get("bads", no_bads), paired.get("environment")
    )
    if sample.columns.has_duplicates:
        repeated = sample.columns[sample.columns.duplicated()]
        raise ValueError(
            f"Column {listed(repeated)} has two roles. A column is an input, an output or a bad: "
            "drop one copy, or rename it if they differ."
        )
    return sample


def read_pair(test: Any, like: Sample) -> Sample:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise ValueError("test must be a pair of tables: test=(X_test, Y_test).")
    return read(test[0], test[1], like=like)


def are_given(X: Any, Y: Any, *others: Any) -> bool:
    """Whether a call names units to score, in place of the fitted ones."""
    if isinstance(X, str):
        raise ValueError(f"The first argument is X. Write efficiency(measure={X!r}).")
    if (X is None or Y is None) and any(part is not None for part in (X, Y, *others)):
        raise ValueError("Pass both X and Y, or neither to score the fitted units.")
    return X is not None


def check_given(fitted: Table | None, given: Any, role: str) -> None:
    """New units need a table of this role exactly when the fitted ones had it."""
    if fitted is not None and fitted.width and given is None:
        raise ValueError(
            f"The model was fitted with the {role} {listed(fitted.columns)}. Pass {role}= too."
        )
    if (fitted is None or not fitted.width) and given is not None:
        raise ValueError(f"The model was fitted without {role}. Pass {role}= to fit() first.")


def together(*parts: Table) -> list[Table]:
    """The tables in the order, and under the labels, of the first that has labels."""
    leader = next((part for part in parts if part.has_labels), parts[0])
    return [paired_with(part, leader) for part in parts]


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
