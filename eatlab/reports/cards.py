"""What one unit should change: its actual values, its targets and its peers."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from eatlab.core.scores import Scores
from eatlab.data.sample import Sample
from eatlab.data.text import as_subject, in_prose, names_of, number
from eatlab.reports.reading import reading
from eatlab.reports.words import unit_called

_FEW = 3
# A target in which one peer has more than this share of the weights is nearly that peer's figures.
_DOMINANT = 0.9
_ROLES = ("input", "output", "bad")


class Line(NamedTuple):
    """One column of the data. `peers` has its value for each peer whose figures are on show."""

    name: str
    role: str
    actual: str
    target: str
    change: str
    percent: str
    peers: list[str]


class Card(NamedTuple):
    """`target` has the numbers behind the lines, apart from categories."""

    name: str
    sentence: str
    lines: list[Line]
    peer_names: list[str]
    about_peers: str
    target: dict[Hashable, float]


class Advice(NamedTuple):
    """A target, its peers' rows among the fitted units, the weightiest first, and a sentence."""

    target: np.ndarray
    peers: list[int]
    about: str


def cards(scores: Scores, shows_fitted: bool, n_peer_columns: int = _FEW) -> Iterator[Card]:
    """A card for each unit. Other units' figures can be read from it only with `shows_fitted`."""
    units, fitted = scores.sample, scores.model.fitted_units()
    actual = units.stacked()
    roles = np.repeat(_ROLES, [part.width for part in units.tables]).tolist()
    adviser = _Adviser(scores, shows_fitted)
    for row, name in enumerate(names_of(units.index)):
        target, peers, about = adviser.of(row)
        peers = peers[:n_peer_columns] if shows_fitted else []
        lines = [
            Line(
                str(column),
                roles[k],
                _shown(units, k, actual[row, k]),
                _shown(units, k, target[k]),
                *_change(actual[row, k], target[k], k in units.inputs.categories),
                [_shown(units, k, adviser.data[peer, k]) for peer in peers],
            )
            for k, column in enumerate(units.columns)
        ]
        yield Card(
            as_subject(name),
            reading(scores, name, row),
            lines,
            names_of(fitted.index, peers),
            about,
            {
                column: float(target[k])
                for k, column in enumerate(units.columns)
                if k not in units.inputs.categories
            },
        )


def _shown(units: Sample, column: int, value: float) -> str:
    if np.isnan(value):
        return ""
    if column in units.inputs.categories:
        return str(units.inputs.categories[column][round(value)])
    return amount(value)


def amount(value: float) -> str:
    """Four digits, but a whole part is never rounded."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e10 else number(float(value), 4)


def signed_percent(share: float) -> str:
    text = f"{100 * share:+.2g}%" if abs(share) < 0.1 else f"{100 * share:+,.0f}%"
    return text.replace("-", "−")


def _change(actual: float, target: float, is_category: bool) -> tuple[str, str]:
    if is_category or np.isnan(target):
        return "", ""
    if np.isclose(actual, target, rtol=1e-6, atol=0):
        return "none", ""
    sign = "+" if target > actual else "−"
    percent = signed_percent(target / actual - 1) if actual > 0 else ""
    return sign + amount(abs(target - actual)), percent


class _Adviser:
    """Chooses the target to show and finds real units behind it, on any kind of frontier."""

    def __init__(self, scores: Scores, shows_fitted: bool) -> None:
        self.scores, self.fitted = scores, scores.model.fitted_units()
        self.data, self.technology = self.fitted.stacked(), scores.technology
        self.shows_fitted, self.actual, walk = shows_fitted, scores.sample.stacked(), scores.walk()
        # `scored` makes only the changes that the score counts, and `targets` removes slack too.
        self.scored, self.targets = walk[int(scores.definition.scores_slacks)], walk[1]
        self._positions: Any = None if self.technology is None else scores.peer_positions

    def of(self, row: int) -> Advice:
        if np.isnan(self.scores.score.iloc[row]):
            return Advice(self.targets[row], [], "")
        if self.technology is not None:
            _, points, weights = (part[self._positions[0] == row] for part in self._positions)
            order = np.argsort(-weights, kind="stable")
            points, weights = points[order], weights[order]
            are_units = self.technology.labels is self.fitted.index
            if are_units and np.array_equal(self.technology.points[points], self.data[points]):
                return self._mix(row, points.tolist(), weights)
            if setters := self._setters(self.technology.points[points]):
                return self._levels(row, setters)
        if not self.shows_fitted:
            return self._unnamed(row, [])
        if self.scores.model.windows_ is not None:
            return Advice(self.targets[row], [], "")
        return Advice(self.targets[row], *self._rivals(self.actual[row]))

    def _names(self, rows: Any) -> list[str]:
        return list(map(unit_called, names_of(self.fitted.index, rows)))

    def _others(self, row: int, peers: list[int]) -> list[int]:
        return [peer for peer in peers if (self.data[peer] != self.actual[row]).any()]

    def _mix(self, row: int, peers: list[int], weights: np.ndarray) -> Advice:
        names, target, others = self._names(peers), self.targets[row], self._others(row, peers)
        if not others:
            return Advice(target, [], "It has no peer but itself.")
        if not self.shows_fitted:
            is_blend = len(np.unique(self.data[others], axis=0)) > 1
            if not is_blend or weights[0] > _DOMINANT * weights.sum():
                return self._unnamed(row, others)
            # With the weights, two such pages could be solved for the peers' figures.
            names = sorted(names)
        elif len(peers) == 1 and np.isclose(weights[0], 1):
            return Advice(target, peers, f"Its peer is {names[0]}.")
        else:
            names = [f"{name} × {number(w, 2)}" for name, w in zip(names, weights, strict=True)]
        about = f"Its target is made of its peers: {in_prose(names, len(names))}."
        return Advice(target, peers, about)

    def _unnamed(self, row: int, peers: list[int]) -> Advice:
        """No names, and of any peer's figures only the one that the score itself implies."""
        target = self.scored[row]
        is_changed = ~np.isclose(target, self.actual[row], rtol=1e-6, atol=0)
        is_copied = is_changed & np.isclose(target, self.data[peers], rtol=1e-6, atol=0)
        if (is_copied.sum(axis=1) > 1).any():
            about = "Its target would show another unit's figures, so this page leaves it out."
            return Advice(np.full_like(target, np.nan), [], about)
        about = (
            "To keep other units' figures private, this page names no peer, and its target makes "
            "only the changes that the score counts."
        )
        return Advice(target, [], about * bool(peers))

    def _setters(self, points: np.ndarray) -> list[int]:
        """For each level of these points, the smallest unit that makes exactly that much."""
        inputs, outputs = self.fitted.inputs.values, self.fitted.outputs.values
        found, start = [], self.fitted.inputs.width
        for levels in points[:, start : start + outputs.shape[1]]:
            for k, level in enumerate(levels):
                if not len(makers := np.flatnonzero(outputs[:, k] == level)):
                    return []
                found.append(int(makers[np.argmin(inputs[makers, 0])]))
        return list(dict.fromkeys(found))

    def _levels(self, row: int, setters: list[int]) -> Advice:
        """For a tree, whose leaves pair a group's best outputs with its least inputs."""
        others, target = self._others(row, setters), self.targets[row].copy()
        if others and not self.shows_fitted:
            return self._unnamed(row, others)
        # No unit need have managed with a leaf's least inputs, so their slack is no advice.
        inputs = slice(self.fitted.inputs.width)
        target[inputs] = self.scored[row, inputs]
        names = in_prose(self._names(others))
        who = f"peer is {names}" if len(others) == 1 else f"peers are {names}"
        about = (
            f"Its {who}, whose output sets the target."
            if others
            else "It sets the best level of output in its own group."
        )
        if not np.allclose(target[inputs], self.actual[row, inputs], rtol=1e-6, atol=0):
            about += " The cuts reach a group's lower limits, so read them as a bound, not a plan."
        elif not np.allclose(target, self.targets[row], rtol=1e-6, atol=0):
            about += " Slack in inputs is left out, since no real unit shows that it can be saved."
        return Advice(target, others, about)

    def _rivals(self, actual: np.ndarray) -> tuple[list[int], str]:
        leads = (actual - self.data) * self.fitted.signs
        rows = np.flatnonzero((leads >= 0).all(axis=1) & (leads > 0).any(axis=1))
        if not len(rows):
            return [], "The target comes from the model. No real unit does better in every column."
        sizes = np.abs(self.data).max(axis=0).clip(np.finfo(float).tiny)
        rows = rows[np.argsort(-(leads[rows] / sizes).sum(axis=1), kind="stable")]
        names = in_prose(self._names(rows[:_FEW]))
        return rows.tolist(), (
            f"The target comes from the model. In every column, {names} did at least as well."
        )
