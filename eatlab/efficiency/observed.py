"""FDH and DEA: the technologies whose reference points are the observed units."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd

from eatlab.data import sample, settings
from eatlab.data.sample import Sample
from eatlab.efficiency.estimator import Frontier
from eatlab.efficiency.technology import RETURNS_TO_SCALE, Technology


class _Observed(Frontier):
    _is_convex: bool

    def __init__(self, rts: str = "vrs") -> None:
        self.rts = rts

    @property
    def label(self) -> str:
        rts = self.technology_.rts if "technology_" in vars(self) else self.rts
        return type(self).__name__ + ("" if rts == "vrs" else f" ({rts})")

    def fit(self, X: Any, Y: Any, *, bads: Any = None) -> Self:
        """Take these units as the reference points. `bads` are undesirable outputs."""
        return self.adopt(sample.read(X, Y, bads), self.rts)

    def adopt(self, units: Sample, rts: str) -> Self:
        """Become the fitted model of units that are checked already."""
        settings.choice("rts", rts, RETURNS_TO_SCALE)
        m, s = units.inputs.width, units.outputs.width
        self.technology_ = Technology(units.stacked(), units.index, m, s, self._is_convex, rts)
        self.sample_ = units
        return self

    def technology(self) -> Technology:
        self.fitted_units()
        return self.technology_


class FDH(_Observed):
    """Free disposal hull: a unit is compared with one observed unit at a time.

    Parameters
    ----------
    rts : {"vrs", "crs", "nirs", "ndrs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
    """

    _is_convex = False


class DEA(_Observed):
    """Data envelopment analysis: a unit is compared with mixes of observed units.

    Parameters
    ----------
    rts : {"vrs", "crs", "nirs", "ndrs"}
        Returns to scale: variable, constant, non-increasing or non-decreasing.
    """

    _is_convex = True

    def scale_efficiency(self, measure: str = "radial_input") -> pd.DataFrame:
        """How much of each unit's inefficiency is due to its size, whatever this model's `rts`.

        The columns are `scale_efficiency` (at most 1), `rts_class` ("irs", "crs" or "drs" at the
        unit's projection), and the radial scores under "crs", "vrs" and "nirs".
        """
        from eatlab.efficiency import measures

        name = measures.find(measure).name
        settings.choice("measure", name, ("radial_input", "radial_output"))
        scores = {
            rts: self._under(rts).efficiency(measure=name).score.to_numpy()
            for rts in ("crs", "vrs", "nirs")
        }
        crs, vrs, nirs = scores.values()
        with np.errstate(invalid="ignore"):
            ratio = crs / vrs if name == "radial_input" else vrs / crs
        agree = [np.isclose(vrs, other, rtol=1e-6, atol=0) for other in (crs, nirs)]
        classes = np.where(np.isnan(ratio), None, np.select(agree, ["crs", "drs"], "irs"))
        columns = {"scale_efficiency": np.minimum(ratio, 1), "rts_class": classes, **scores}
        return pd.DataFrame(columns, self.sample_.index)

    def cross_efficiency(self, goal: str = "aggressive") -> pd.DataFrame:
        """Each unit's mean rating under every unit's weights, with constant returns.

        The columns are `cross_efficiency`, `own` (the radial input score) and `maverick`.

        Parameters
        ----------
        goal : {"aggressive", "benevolent"}
            Among its own best weights, a rater takes those that rate the others lowest or highest.
        """
        from eatlab.efficiency.cross import CrossRatings

        return CrossRatings(self._under("crs"), goal).summary()

    def cross_efficiency_matrix(self, goal: str = "aggressive") -> pd.DataFrame:
        """Every rating behind `cross_efficiency`: a row per rater, a column per rated unit."""
        from eatlab.efficiency.cross import CrossRatings

        return CrossRatings(self._under("crs"), goal).matrix()

    def _under(self, rts: str) -> DEA:
        if self.fitted_units().bads.width:
            raise ValueError("Radial scores cannot allow for bads. Fit the model without bads=.")
        return DEA(rts).adopt(self.sample_, rts)
