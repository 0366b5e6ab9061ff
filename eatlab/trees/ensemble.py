"""What the forest and boosting share: a monotone frontier made of many trees."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eatlab.data import settings, table
from eatlab.data.sample import Sample
from eatlab.efficiency.technology import Technology
from eatlab.trees.base import TreeFrontier

if TYPE_CHECKING:
    from eatlab.efficiency.measures.base import Measure
    from eatlab.efficiency.scores import Scores

MAX_TREES = 10_000


class Ensemble(TreeFrontier):
    def staged_levels(self, inputs: np.ndarray) -> Iterator[np.ndarray]:
        """`levels` after 1, 2, … trees."""
        raise NotImplementedError

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        return deque(self.staged_levels(inputs), maxlen=1).pop()

    def staged_predict(self, X: Any) -> Iterator[pd.DataFrame]:
        """The prediction after 1, 2, … trees."""
        fitted = self._fitted()
        inputs = table.read(X, "X", like=fitted.inputs)
        return (
            pd.DataFrame(levels, inputs.index, fitted.outputs.columns)
            for levels in self.staged_levels(inputs.values)
        )

    def _score(self, scored: Sample, measure: Measure, options: dict[str, Any]) -> Scores:
        from eatlab.efficiency.evaluation import Evaluation
        from eatlab.efficiency.scores import Scores
        from eatlab.efficiency.surface import SURFACE_MEASURES, SurfaceEvaluation

        fitted, options = self.sample_, dict(options)
        is_exact = settings.flag("exact", options.pop("exact", True))
        if is_exact and not (measure.is_builtin and measure.name in SURFACE_MEASURES):
            return super()._score(scored, measure, options)
        options = self._checked(measure, options)
        if is_exact:
            surface = SurfaceEvaluation.of(measure, self.levels, fitted, scored, options)
            return Scores(self, scored, surface, options)
        points = np.hstack([fitted.inputs.values, self.levels(fitted.inputs.values)])
        technology = Technology(points, fitted.index, fitted.inputs.width, fitted.outputs.width, False)
        evaluation = Evaluation.of(measure, technology, fitted, scored, options)
        return Scores(self, scored, evaluation, options, exact=False)

    def _too_many_boxes(self, cause: str) -> ValueError:
        return ValueError(
            f"{cause} 'radial_output', 'radial_input' and 'directional' are exact at any size. For "
            "other measures pass exact=False, which refers only to the predictions at the fitted "
            "units, and can understate inefficiency."
        )
