"""Look for what would spoil an efficiency analysis."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from eatlab.core.result import Result, Tables
from eatlab.data import sample
from eatlab.data.sample import Sample
from eatlab.data.text import counted, listed, quoted
from eatlab.data.types import TableLike
from eatlab.models.dea import DEA

_MAX_SCORED = 300


class Finding(NamedTuple):
    """`kind` is "data", "few_units", "falling_input", "zeros", "negative", "constant" or
    "dominant_unit".
    """

    kind: str
    message: str


class Findings(Result, list[Finding]):
    """A list that prints as sentences. It is empty when nothing was found."""

    @property
    def sentence(self) -> str:
        return "\n".join(f"- {finding.message}" for finding in self) or "No problems found."

    @property
    def account(self) -> str:
        return (
            "The data were checked for too few units, inputs that fall as outputs rise, zeros, "
            "negative and constant columns, and one unit that sets most of the frontier. That "
            f"gave {counted(len(self), 'finding')}."
        )

    def tables(self) -> Tables:
        frame = pd.DataFrame(list(self), columns=Finding._fields)
        return {"findings": frame.rename_axis("finding").copy}

    def displayed(self) -> dict[str, pd.DataFrame]:
        return {}


def check(X: TableLike, Y: TableLike) -> Findings:
    """Look for what would spoil an analysis of these data. Nothing is changed.

    It reports too few units, inputs that fall as outputs rise, zeros, negative and constant
    columns, and one unit that sets most of the frontier.

    Parameters
    ----------
    X, Y : DataFrame, Series or array
        Inputs and outputs.

    Returns
    -------
    Findings
        A list, in which each finding has a `kind` and a `message`.
    """
    try:
        units = sample.read(X, Y)
    except ValueError as error:
        return Findings([Finding("data", str(error))])
    checks = (_few_units, _falling_inputs, _special_values, _dominant_unit)
    return Findings(finding for look in checks for finding in look(units))


def _few_units(units: Sample) -> Iterator[Finding]:
    m, s = units.inputs.width, units.outputs.width
    if len(units) < (wanted := max(m * s, 3 * (m + s))):
        yield Finding(
            "few_units",
            f"Too few units: {len(units)} for {counted(m, 'input')} and {counted(s, 'output')}, "
            f"where the rule of thumb asks for {wanted}. Most will look efficient. Drop or combine "
            "columns, or add units.",
        )


def _falling_inputs(units: Sample) -> Iterator[Finding]:
    if len(units) < 4:
        return
    m = units.inputs.width
    correlations = pd.DataFrame(units.stacked()).rank().corr().to_numpy()[:m, m:]
    for name, row in zip(units.inputs.columns, correlations, strict=True):
        row = row[np.isfinite(row)]
        # Beyond what chance gives to an input that has no effect.
        if (
            len(row)
            and row.max() < 0
            and row.mean() < -max(0.1, min(0.5, 1.65 / len(units) ** 0.5))
        ):
            yield Finding(
                "falling_input",
                f"Input {quoted(name)} falls as the outputs rise (rank correlation "
                f"{row.mean():.2f}), but every model here assumes that more input never hurts. "
                "Invert it, or drop it.",
            )


def _special_values(units: Sample) -> Iterator[Finding]:
    for part in units.tables:
        for k, (name, values) in enumerate(zip(part.columns, part.values.T, strict=True)):
            if len(values) > 1 and np.ptp(values) == 0:
                yield Finding(
                    "constant",
                    f"Column {quoted(name)} is the same for all units, so it tells none apart.",
                )
            elif (values < 0).any():
                yield Finding(
                    "negative",
                    f"Column {quoted(name)} is negative for {listed(part.index[values < 0])}. Only "
                    "'additive', 'additive_ram' and some directions can score that.",
                )
            elif k not in part.categories and (values == 0).any():
                yield Finding(
                    "zeros",
                    f"Column {quoted(name)} is zero for {listed(part.index[values == 0])}. If "
                    "zero stands for a missing value, correct it: a zero input makes a unit hard "
                    "to beat, and a zero output hard to scale.",
                )


def _dominant_unit(units: Sample) -> Iterator[Finding]:
    """Score a spread of the units with and without each of DEA's most used peers."""
    X, Y = units.inputs.values, units.outputs.values
    if len(units) < 4 or (units.stacked() < 0).any() or len(units.columns) > 100:
        return
    rows = units.canonical_order()[:: -(-len(units) // _MAX_SCORED)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scores = DEA().fit(X, Y).efficiency(X[rows], Y[rows])
        _, peers, _ = scores.peer_positions
        for peer in np.argsort(-np.bincount(peers, minlength=1), kind="stable")[:2]:
            others = rows[rows != peer]
            without = (
                DEA()
                .fit(np.delete(X, peer, 0), np.delete(Y, peer, 0))
                .efficiency(X[others], Y[others])
            )
            change = scores.score[rows != peer].to_numpy() / without.score.to_numpy() - 1
            if (share := (change > 0.2).mean()) > 0.5:
                yield Finding(
                    "dominant_unit",
                    f"Unit {quoted(units.index[peer])} sets most of the frontier: it worsens the "
                    f"DEA score of {share:.0%} of the others by more than a fifth. Check its "
                    "numbers, and report the results with and without it.",
                )
                return
