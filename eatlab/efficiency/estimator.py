"""What every frontier estimator shares."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from eatlab.data import sample, table
from eatlab.data.sample import Sample
from eatlab.data.text import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from eatlab.efficiency.measures.base import Measure
    from eatlab.efficiency.scores import Scores
    from eatlab.efficiency.technology import Technology


class Frontier(BaseEstimator):
    """An estimate of the most that units can make from their inputs.

    The scoring modules are imported when they are first needed, so that fitting loads no cvxpy.
    """

    sample_: Sample

    @property
    def label(self) -> str:
        """A short name for legends and messages."""
        return type(self).__name__

    @property
    def X_(self) -> pd.DataFrame:
        """The fitted inputs."""
        return self._fitted().inputs.frame()

    @property
    def Y_(self) -> pd.DataFrame:
        """The fitted outputs."""
        return self._fitted().outputs.frame()

    def predict(self, X: Any) -> pd.DataFrame:
        """The outputs on the frontier, for each row of inputs."""
        fitted = self._fitted()
        inputs = table.read(X, "X", like=fitted.inputs)
        return pd.DataFrame(self.levels(inputs.values), inputs.index, fitted.outputs.columns)

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        """`predict` on a plain array, unchecked, with categories as their codes."""
        from eatlab.efficiency import admissible, engine

        fitted, technology = self._fitted(), self.technology()
        if fitted.bads.width or (technology.convex and fitted.outputs.width > 1):
            raise ValueError(
                f"{self.label} has no single prediction for "
                f"{listed([*fitted.outputs.columns, *fitted.bads.columns])}: on its frontier one "
                "trades against another. Fit one output, or use efficiency().targets."
            )
        admissible.check_categories(technology, fitted)
        if technology.rts != "vrs":
            admissible.refuse_negatives(fitted)
        return engine.largest_outputs(technology, inputs)

    def efficiency(
        self,
        X: Any = None,
        Y: Any = None,
        measure: str | Measure = "radial_output",
        *,
        bads: Any = None,
        **options: Any,
    ) -> Scores:
        """Score the given units, or the fitted ones.

        Parameters
        ----------
        X, Y, bads : DataFrame, Series or array, optional
            Units to score, with the fitted columns.
        measure : str or Measure
            "radial_output", "radial_input", "directional", "hyperbolic", "russell_output",
            "russell_input", "additive", "additive_mip", "additive_ram", "sbm", "cost", "revenue",
            "profit", R's spelling of one of these, or a function under `eatlab.measure`.
        **options
            `direction` ("mean", "ones" or numbers), `weights`, `input_prices`, `output_prices`,
            `fixed` (inputs that cannot be reduced), `weight_bounds` and `super_efficiency`.
        """
        from eatlab.efficiency import measures

        scored = fitted = self._fitted()
        if isinstance(X, str):
            raise ValueError(f"The first argument is X. Write efficiency(measure={X!r}).")
        if X is not None or Y is not None or bads is not None:
            if X is None or Y is None:
                raise ValueError("Pass both X and Y, or neither to score the fitted units.")
            scored = sample.read(X, Y, bads, like=fitted)
        # A copy, so that a later fit cannot change what these scores refer to.
        return copy.copy(self)._score(scored, measures.find(measure), options)

    def technology(self) -> Technology:
        """The reference points, and how they are joined."""
        raise NotImplementedError

    def plot(self, *, ax: Axes | None = None, **options: Any) -> Axes:
        """The frontier over the units. See `eatlab.plots.frontier`."""
        from eatlab import plots

        return plots.frontier(self, ax=ax, **options)

    def _score(self, scored: Sample, measure: Measure, options: dict[str, Any]) -> Scores:
        from eatlab.efficiency.evaluation import Evaluation
        from eatlab.efficiency.scores import Scores

        options = self._checked(measure, options)
        evaluation = Evaluation.of(measure, self.technology(), self.sample_, scored, options)
        return Scores(self, scored, evaluation, options)

    def _checked(self, measure: Measure, options: dict[str, Any]) -> dict[str, Any]:
        from eatlab.efficiency.options import checked

        return checked(measure, options)

    def _fitted(self) -> Sample:
        if "sample_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call fit(X, Y) first.")
        return self.sample_
