"""What the tree, the forest and boosting share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from eatlab.efficiency.estimator import Frontier

if TYPE_CHECKING:
    from eatlab.efficiency.measures.base import Measure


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
