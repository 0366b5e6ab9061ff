"""What the tree, the forest and boosting share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eatlab.data.sample import Sample
from eatlab.efficiency.estimator import Frontier

if TYPE_CHECKING:
    from eatlab.efficiency.measures.base import Measure
    from eatlab.efficiency.scores import Scores


class TreeFrontier(Frontier):
    """A frontier made of boxes."""

    def _checked(self, measure: Measure, options: dict[str, Any]) -> dict[str, Any]:
        options = super()._checked(measure, options)
        if "super_efficiency" in options:
            raise ValueError(
                f"Super-efficiency leaves a unit out of the reference points, and {self.label} "
                "refers to boxes, not units. Use FDH or DEA, or fit without the unit and score it."
            )
        return options

    def _score_on_surface(self, scored: Sample, measure: Measure, options: dict[str, Any]) -> Scores:
        from eatlab.efficiency import admissible
        from eatlab.efficiency.options import units_of
        from eatlab.efficiency.scores import Scores
        from eatlab.efficiency.surface import SurfaceEvaluation

        options, fitted = self._checked(measure, options), self.sample_
        admissible.check_samples(measure, "vrs", options, fitted, scored)
        admissible.check_weight_bounds(options, is_convex=False)
        steps = [np.unique(values) for values in fitted.inputs.values.T]
        units = units_of(scored, fitted, options)
        return Scores(self, scored, SurfaceEvaluation(measure, self.levels, steps, units), options)

    def _ranked(self, importance: np.ndarray) -> pd.Series:
        series = pd.Series(importance, self.sample_.inputs.columns, name="importance")
        return series.sort_values(ascending=False, kind="stable")
