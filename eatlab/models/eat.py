"""Efficiency Analysis Trees (Esteve, Aparicio, Rabasa and Rodríguez-Sala 2020)."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from eatlab.core.estimator import Traits
from eatlab.core.frontier import Frontier
from eatlab.core.section import Section
from eatlab.core.setting import Setting
from eatlab.data import settings
from eatlab.data.sample import Sample
from eatlab.data.text import counted, number
from eatlab.models.trees import explanation
from eatlab.models.trees.base import GROWTH, LOSS, NUM_STOP, SEED, TreeEstimator
from eatlab.models.trees.frontier import LeafFrontier
from eatlab.models.trees.growing import pruning
from eatlab.models.trees.growing.candidates import Curve, Search
from eatlab.models.trees.growing.folds import make_folds
from eatlab.models.trees.growing.growth import Rules, grow
from eatlab.models.trees.tree import Tree, Words

Kind = TypeVar("Kind", bound="EAT")
ANCHORS = ("scaled", "units", "corners")


class EAT(Tree, TreeEstimator):
    """A tree that cuts the inputs into boxes, each with a level of output that no unit exceeds.

    Parameters
    ----------
    num_stop : int
        A node with at most this many units is not split.
    cv : int, splitter, list of (train, test) positions, or None
        The folds that choose the tree's size. None keeps the full tree.
    max_depth, max_leaves : int, optional
        Stop growth early. With either one, the tree is not pruned.
    growth : {"best-first", "depth-first"}
        Split the leaf that gains most, or follow the published order, left child first.
    random_state : int
        Shuffles the folds.
    loss : {"relative", "squared"}, optional
        Measure a gap as log(level) − log(y), or as level − y, which sees only the largest units.
        The default is "relative", and the published "squared" with depth-first growth.
    anchor : {"scaled", "units", "corners"}, optional
        The points that the convex tree joins. "scaled" gives each unit the best ratio of output to
        size in its leaf, up to the leaf's level. "units" gives each unit the whole level, which
        suits only units of like size. "corners" puts the level at the leaf's lower corner. The
        default is "scaled", and the published "corners" with depth-first growth. It changes
        nothing in a tree of steps.

    Attributes
    ----------
    n_leaves_ : int
        The size of the tree.
    growth_ : Growth
        The whole growth sequence, as arrays. It goes on past `n_leaves_` if the tree was pruned.

    References
    ----------
    Esteve, M., Aparicio, J., Rabasa, A. and Rodriguez-Sala, J. J. (2020). Efficiency analysis
    trees: A new methodology for estimating production frontiers through decision trees. Expert
    Systems with Applications, 162, 113783.

    Examples
    --------
    >>> import eatlab as el
    >>> outputs = [2, 5, 4, 8, 7, 11, 9, 12, 10, 14, 13, 12]
    >>> el.EAT(max_leaves=2, loss="squared").fit(range(1, 13), outputs)
    [1] root  y: [14]  R: 39.0833  n: 12
    |  [2] x1 < 6  y: [8]  R: 5.16667  n: 5  <leaf>
    |  [3] x1 ≥ 6  y: [14]  R: 4.91667  n: 7  <leaf>
    """

    traits = Traits("Tree (EAT)", wording="an efficiency analysis tree [@esteve2020]")
    settings: ClassVar = {
        "num_stop": NUM_STOP,
        "cv": Setting("Folds for pruning"),
        "max_depth": Setting.whole("Greatest depth", 0, allows=(None,)),
        "max_leaves": Setting.whole("Most leaves", 1, allows=(None,)),
        "growth": GROWTH,
        "random_state": SEED,
        "loss": LOSS,
        "anchor": Setting(
            "Points of the hull", partial(settings.choice, choices=ANCHORS), allows=(None,)
        ),
    }
    _is_convex = False

    def __init__(
        self,
        num_stop: int = 5,
        cv: Any = 5,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        growth: str = "best-first",
        random_state: Any = 0,
        loss: str | None = None,
        anchor: str | None = None,
    ) -> None:
        self.num_stop = num_stop
        self.cv = cv
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.growth = growth
        self.random_state = random_state
        self.loss = loss
        self.anchor = anchor

    @property
    def words(self) -> Words:
        return Words("Frontier", "Frontier level", self.loss_.error_name, source="set by ")

    @property
    def is_best_first(self) -> bool:
        return self.growth == "best-first"

    @property
    def follows_paper(self) -> bool:
        return not self.is_best_first

    @property
    def account(self) -> str:
        if not self.__sklearn_is_fitted__():
            return super().account
        is_chosen = self.validation_ is not None and self.validation_.chosen == self.n_leaves_
        how = ", a number chosen by cross-validation" * is_chosen
        size = counted(self.n_leaves_, "leaf", "leaves")
        return f"{super().account} The tree has {size}{how}, under the {self.loss_.name} loss."

    def _fit(self, units: Sample) -> Frontier:
        rules = Rules(self.num_stop, self.is_best_first, self.max_depth, self.max_leaves)
        training, folds = self._training(units, rules), None
        if self.cv is not None:
            folds = make_folds(self.cv, units, self.random_state, training.rows)
        growth, validation = grow(training, rules), None
        if folds and growth.n_leaves > 1 and rules.max_depth is None and rules.max_leaves is None:
            validation = pruning.cross_validate(growth, training, rules, folds)
        return self.adopt(units, training.with_observed_levels(growth), validation).frontier_

    def _resize(self, n_leaves: int) -> None:
        super()._resize(n_leaves)
        self.anchor_ = self.anchor or ("corners" if self.follows_paper else "scaled")
        anchor = self.anchor_ if self._is_convex else None
        self.frontier_ = LeafFrontier(self.sample_, self.growth_, n_leaves, anchor)

    def calls_after_fit(self) -> dict[str, Any]:
        natural = self.validation_.chosen if self.validation_ else self.growth_.n_leaves
        return {} if self.n_leaves_ == natural else {"at": self.n_leaves_}

    @property
    def pruning_(self) -> pd.DataFrame:
        """For each size: `training_error`, `alpha`, `cv_error`, `standard_error` and `chosen`."""
        growth = self._growth()
        sizes, errors = pd.RangeIndex(1, growth.n_leaves + 1), growth.training_errors()
        return pruning.path(
            sizes, errors, pruning.alphas(growth), self.validation_, growth.n_leaves
        )

    def convex(self, anchor: str | None = None) -> CEAT:
        """The same tree, with its levels joined convexly. `anchor` replaces the tree's own.

        Parameters
        ----------
        anchor : {"scaled", "units", "corners"}, optional

        Returns
        -------
        CEAT
        """
        anchor = self.settings["anchor"].checked("anchor", anchor)
        return self._as_kind(CEAT, **{"anchor": anchor} if anchor else {})

    def as_steps(self) -> EAT:
        return self._as_kind(EAT)

    def _as_kind(self, kind: type[Kind], **changes: Any) -> Kind:
        units, params = self.fitted_units(), self.fitted_params_ | changes
        return kind(**params).adopt(units, self.growth_, self.validation_).at(self.n_leaves_)

    def levels(self, inputs: np.ndarray) -> np.ndarray:
        return self.single_frontier().levels(inputs)

    def section(self, column: int, held: np.ndarray, output: int) -> Section:
        return self.single_frontier().section(column, held, output)

    def search(self, node: int) -> Search:
        return Search(self.growth_, self.sample_, node)

    def level_sources(self, node: int) -> list[str]:
        return explanation.frontier_sources(self, node)

    def explain_root(self) -> str:
        levels = ", ".join(map(number, self.growth_.router.level[0]))
        return f"the frontier is flat at the largest output, {levels}"

    def explain_levels(self, curve: Curve, cut: int, output: int) -> str:
        return explanation.frontier_level(self.sample_, curve, cut, output)

    def frontier_levels(self) -> pd.DataFrame:
        """The distinct levels of the leaves, each under the id of the first leaf that has it.

        Returns
        -------
        DataFrame
            A column for each output.
        """
        leaves = self._growth().leaves(self.n_leaves_)
        levels, ids = self.growth_.router.level[leaves], pd.Index(leaves + 1, name="leaf")
        return pd.DataFrame(levels, ids, self.sample_.outputs.columns).drop_duplicates()

    def importance(self) -> pd.Series:
        """Each input's best gain, summed over the inner nodes. The top input has 100.

        Returns
        -------
        Series
            By input, with the most important first.
        """
        growth = self._growth()
        gains = np.nansum(growth.gains[np.flatnonzero(growth.is_inner(self.n_leaves_))], axis=0)
        return self._ranked(100 * (gains / (gains.max() or 1)))


class CEAT(EAT):
    """The same tree as `EAT`, whose technology is a convex hull of points under its levels.

    The parameters are those of `EAT`.

    References
    ----------
    Esteve, M., Aparicio, J., Rabasa, A. and Rodriguez-Sala, J. J. (2020). Efficiency analysis
    trees: A new methodology for estimating production frontiers through decision trees. Expert
    Systems with Applications, 162, 113783.
    """

    traits = Traits(
        "Convex tree (CEAT)", wording="a convexified efficiency analysis tree [@esteve2020]"
    )
    _is_convex = True
