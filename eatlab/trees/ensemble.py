"""What the forest and boosting share: a monotone frontier made of many trees."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eatlab.data import settings, table
from eatlab.data.sample import Sample
from eatlab.efficiency.section import Section, along, staircase
from eatlab.efficiency.technology import Technology
from eatlab.trees.base import TreeFrontier
from eatlab.trees.eat import EAT
from eatlab.trees.growth import Router

if TYPE_CHECKING:
    from eatlab.efficiency.measures.base import Measure
    from eatlab.efficiency.scores import Scores
    from eatlab.widgets import EnsembleExplorer

MAX_TREES = 10_000
# More steps than a figure has pixels.
_MAX_STEPS = 2000


class Ensemble(TreeFrontier):
    routers_: list[Router]

    @property
    def n_leaves_(self) -> float:
        """The mean number of leaves in a tree."""
        self.fitted_units()
        return float(np.mean([(len(router.left) + 1) // 2 for router in self.routers_]))

    @property
    def estimators_(self) -> list[EAT]:
        """Every tree, as `tree(k)` gives it."""
        self.fitted_units()
        return [self.tree(k) for k in range(len(self.routers_))]

    def tree(self, k: int) -> EAT:
        raise NotImplementedError

    def staged_levels(self, inputs: np.ndarray) -> Iterator[np.ndarray]:
        """`levels` after 1, 2, … trees."""
        raise NotImplementedError

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        return deque(self.staged_levels(inputs), maxlen=1).pop()

    def staged_predict(self, X: Any) -> Iterator[pd.DataFrame]:
        """The prediction after 1, 2, … trees."""
        fitted = self.fitted_units()
        inputs = table.read(X, "X", like=fitted.inputs)
        return (
            pd.DataFrame(levels, inputs.index, fitted.outputs.columns)
            for levels in self.staged_levels(inputs.values)
        )

    def training_errors(self) -> pd.Series:
        """The mean squared gap to the fitted units after 1, 2, … trees."""
        units = self.fitted_units()
        stages = self.staged_levels(units.inputs.values)
        errors = [((levels - units.outputs.values) ** 2).mean() for levels in stages]
        return pd.Series(errors, pd.RangeIndex(1, len(errors) + 1, name="trees"), name="error")

    def section(self, column: int, held: np.ndarray, output: int) -> Section:
        return deque(self.staged_sections(column, held, output), maxlen=1).pop()

    def staged_sections(self, column: int, held: np.ndarray, output: int) -> Iterator[Section]:
        """`section` after 1, 2, … trees."""
        steps = np.unique(self.fitted_units().inputs.values[:, column])
        steps = steps[np.unique(np.linspace(0, len(steps) - 1, _MAX_STEPS).round().astype(int))]
        for levels in self.staged_levels(along(column, steps, held)):
            yield staircase(steps, levels[:, output])

    def explore(self, **options: Any) -> EnsembleExplorer:
        """Add the trees one by one, and open any of them."""
        from eatlab import widgets

        return widgets.EnsembleExplorer(self, **options)

    def _score(self, scored: Sample, measure: Measure, options: dict[str, Any]) -> Scores:
        from eatlab.efficiency.evaluation import Evaluation
        from eatlab.efficiency.measures import walks_a_ray
        from eatlab.efficiency.scores import Scores
        from eatlab.efficiency.surface import SurfaceEvaluation

        fitted, options = self.sample_, dict(options)
        is_exact = settings.flag("exact", options.pop("exact", True))
        if is_exact and not walks_a_ray(measure):
            return super()._score(scored, measure, options)
        options = self._checked(measure, options)
        if is_exact:
            surface = SurfaceEvaluation.of(measure, self.levels, fitted, scored, options)
            return Scores(self, scored, surface, options)
        points = np.hstack([fitted.inputs.values, self.levels(fitted.inputs.values)])
        technology = Technology(
            points, fitted.index, fitted.inputs.width, fitted.outputs.width, False
        )
        evaluation = Evaluation.of(measure, technology, fitted, scored, options)
        return Scores(self, scored, evaluation, options, exact=False)

    def _too_many_boxes(self, cause: str) -> ValueError:
        return ValueError(
            f"{cause} 'radial_output', 'radial_input' and 'directional' are exact at any size. For "
            "other measures pass exact=False, which refers only to the predictions at the fitted "
            "units, and can understate inefficiency."
        )
