"""Data that nothing was tuned on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import eatlab as el

SHAPES = ("ties", "15 inputs", "heavy tails", "nearly all efficient", "sorted rows")
PERIODS = 5


@dataclass
class Data:
    X: pd.DataFrame
    Y: pd.DataFrame
    z: pd.Series

    @cached_property
    def frame(self):
        return self.X.join(self.Y)

    @cached_property
    def panel(self):
        """The same rows, as a fifth as many units over five periods."""
        index = pd.MultiIndex.from_arrays(np.divmod(np.arange(len(self.X)), PERIODS))
        return self.X.set_axis(index), self.Y.set_axis(index)

    @cached_property
    def light_tailed(self):
        """Outputs whose inefficiency a truncated normal can fit."""
        distance = np.random.default_rng(0).uniform(1, 2, len(self.X))
        return (self.X ** (0.7 / self.X.shape[1])).prod(axis=1).rename("y") / distance

    @cached_property
    def boxes(self):
        return el.Interval.around(self.X, 0.05), el.Interval.around(self.Y, 0.05)

    @cached_property
    def orientation(self):
        return dict.fromkeys(self.X, "min") | dict.fromkeys(self.Y, "max")


def make(shape, n):
    """Three inputs and one output, unless the shape says otherwise."""
    rng = np.random.default_rng([99, n])
    X = rng.gamma(4, size=(n, 15 if shape == "15 inputs" else 3))
    shortfall = rng.exponential(0.3, n)
    if shape == "heavy tails":
        X = np.exp(rng.normal(0, 1.5, (n, 1)) + rng.normal(0, 0.5, X.shape))
    elif shape == "nearly all efficient":
        shortfall *= rng.random(n) < 0.05
    y = 10 * np.prod(X ** (0.7 / X.shape[1]), axis=1) * np.exp(-shortfall)
    if shape == "ties":
        X, y = np.ceil(X), np.ceil(y / 3)
    order = np.argsort(y) if shape == "sorted rows" else np.arange(n)
    inputs = pd.DataFrame(X[order]).add_prefix("x")
    return Data(inputs, pd.DataFrame({"y": y[order]}), pd.Series(rng.uniform(0, 1, n), name="z"))
