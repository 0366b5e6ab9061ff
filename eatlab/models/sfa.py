"""Stochastic frontier analysis."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from eatlab.core.estimator import Traits
from eatlab.core.frontier import Frontier
from eatlab.core.result import Tables
from eatlab.core.scores import Scores
from eatlab.core.setting import Setting
from eatlab.core.state import State
from eatlab.data import sample, table
from eatlab.data.sample import Sample
from eatlab.data.table import Table
from eatlab.data.text import counted, listed
from eatlab.models.noise import saving
from eatlab.models.noise.circumstances import MAX_REGRESSORS, Regressors, refuse_collinear
from eatlab.models.noise.composed import DISTRIBUTIONS
from eatlab.models.noise.distance import refuse_nonpositive
from eatlab.models.noise.estimator import NoisyEstimator, misled_by
from eatlab.models.noise.forms import Form, ParametricFrontier
from eatlab.models.noise.likelihood import Estimate, maximise
from eatlab.models.noise.outliers import hiding_inefficiency
from eatlab.models.noise.panels import panel_of
from eatlab.models.noise.scores import Split
from eatlab.models.noise.summary import (
    SFASummary,
    coefficient_table,
    explanations,
    mixed_chi_square,
)

if TYPE_CHECKING:
    from eatlab.core.measures.base import Measure

MAX_CELLS = 50_000_000


class SFA(NoisyEstimator):
    r"""Stochastic frontier analysis, by maximum likelihood.

    The model is :math:`\ln y = f(\ln x) + v - u`, with normal noise :math:`v` and inefficiency
    :math:`u \ge 0`.

    Parameters
    ----------
    form : {"cobb-douglas", "translog"}
        Whether f is linear or quadratic in the logarithms.
    distribution : {"half-normal", "exponential", "truncated-normal"}
        The distribution of u. With determinants it is a truncated normal.
    orientation : {"output", "input"}
        "output" fits a production function, or an output distance function if there are several
        outputs. "input" fits an input distance function, which for one input that is a cost is the
        cost frontier.
    panel : {None, "constant", "decay"}
        With rows labelled by (unit, period), a unit has one u for all its periods, or one that is
        multiplied by :math:`\exp(-\eta (t - T))`. None gives each row a u of its own.

    Attributes
    ----------
    coefficients_ : DataFrame
        `estimate`, `standard_error`, `z` and `pvalue`, for the intercept and each term. A
        translog's logarithms are centred, so its first-order terms are the elasticities at the
        geometric means.
    delta_ : DataFrame
        The same for the mean of a truncated normal: an intercept, and each determinant.
    eta_ : float
        The rate at which inefficiency decays. It is 0 unless ``panel="decay"``.
    log_likelihood_ : float
    sigma_u_, sigma_v_ : float
        The scale of u, which for the exponential is its mean, and the standard deviation of v.
    caveats : tuple of str
        Explanations, if the likelihood has no ordinary optimum or an outlier hides the
        inefficiency. `fit` warns of each.

    See Also
    --------
    StoNED, SmoothFrontier : Frontiers with noise that assume no formula.

    References
    ----------
    Aigner, Lovell and Schmidt (1977) and Meeusen and van den Broeck (1977) give the model. The
    scores are those of Battese and Coelli (1988), with the bounds of Horrace and Schmidt (1996).
    Panels follow Pitt and Lee (1981) and Battese and Coelli (1992), and determinants follow Battese
    and Coelli (1995).

    Examples
    --------
    >>> import eatlab as el
    >>> rice = el.datasets.load("rice").frame
    >>> model = el.SFA().fit(rice[["AREA", "LABOR", "NPK", "OTHER"]], rice["PROD"])
    >>> round(model.sigma_u_, 2), round(model.sigma_v_, 2)
    (0.47, 0.16)
    """

    traits = Traits("SFA", takes_environment=True, takes_zeros=False, envelops=False)
    settings: ClassVar[Mapping[str, Setting]] = {
        "form": Setting.choice("Formula of the frontier", ("cobb-douglas", "translog")),
        "distribution": Setting.choice("Distribution of inefficiency", DISTRIBUTIONS),
        **NoisyEstimator.settings,
        "panel": replace(
            Setting.choice("A unit's inefficiency over time", ("constant", "decay"), None),
            offered=(None, "constant", "decay"),
        ),
    }
    determinants_: Table | None = None
    # The units that were passed to efficiency() with determinants of their own.
    _given: tuple[tuple[Sample, Table], ...] = ()

    def __init__(
        self,
        form: str = "cobb-douglas",
        distribution: str = "half-normal",
        orientation: str = "output",
        panel: str | None = None,
    ) -> None:
        self.form, self.distribution = form, distribution
        self.orientation, self.panel = orientation, panel

    def fit(
        self, X: Any, Y: Any, *, bads: Any = None, environment: Any = None, determinants: Any = None
    ) -> Self:
        """Estimate the frontier of these units.

        Parameters
        ----------
        X, Y : DataFrame, Series or array
            Inputs and outputs, all positive.
        bads : None
            SFA takes none.
        environment : DataFrame, Series or array, optional
            Circumstances that move the frontier, such as a time trend. Numbers enter as they are,
            and categories as dummies.
        determinants : DataFrame, Series or array, optional
            Columns Z that move the inefficiency: u is a normal of mean δ₀ + Zδ, truncated at 0.

        Returns
        -------
        self
        """
        return self.fit_units(sample.read(X, Y, bads, environment=environment), determinants)

    def fit_units(self, units: Sample, determinants: Any = None) -> Self:
        self.check_roles(bool(units.bads.width))
        with self._fitting() as draft:
            draft.sample_ = units
            if determinants is not None:
                draft.determinants_ = _read_determinants(determinants, units)
            draft.frontier_ = draft._fit(units)
        self._warn()
        return self

    def efficiency(
        self,
        X: Any = None,
        Y: Any = None,
        measure: str | Measure | None = None,
        *,
        determinants: Any = None,
        **options: Any,
    ) -> Scores:
        """Score the given units, or the fitted ones.

        Parameters
        ----------
        X, Y : DataFrame, Series or array, optional
            Units to score, with the fitted columns. In a panel, a unit's score draws on all the
            rows that are given for it.
        measure : str or Measure, optional
            By default the radial measure of the model's orientation, with the noise taken out.
            Any other is a distance to the fitted frontier.
        determinants : DataFrame, Series or array, optional
            Those of the given units. Fitted units keep their own.
        **options
            `environment`, and the options of `FrontierEstimator.efficiency`.

        Returns
        -------
        NoisyScores
        """
        model = copy.copy(self)
        if determinants is not None:
            sample.are_given(X, Y, determinants)
            self._require_fitted()
            sample.check_given(self.determinants_, determinants, "determinants")
            units = sample.read(X, Y, None, self.sample_, options.get("environment"))
            model._given = ((units, _read_determinants(determinants, units, self.determinants_)),)
        return NoisyEstimator.efficiency(model, X, Y, measure, **options)

    @property
    def label(self) -> str:
        form = self.settings["form"].checked("form", self.snapshot().form)
        return "SFA (translog)" if form == "translog" else "SFA"

    @property
    def wording(self) -> str:
        model = self.snapshot()
        form = "translog" if model.form == "translog" else "Cobb-Douglas"
        law = vars(self).get("distribution_", model.distribution)
        extension = {"constant": " [@pitt1981]", "decay": " [@battese1992]"}.get(
            model.panel or "", ""
        )
        if self.determinants_ is not None:
            extension = (
                f" whose mean depends on {listed(self.determinants_.columns)} [@battese1995]"
            )
        return (
            f"a {form} stochastic frontier [@aigner1977; @meeusen1977] with {law} inefficiency"
            f"{_OVER_TIME.get(model.panel, '')}{extension}, fitted by maximum likelihood"
        )

    @property
    def caveats(self) -> tuple[str, ...]:
        self._require_fitted()
        units = self.sample_
        outliers = units.index[hiding_inefficiency(-self._gaps(units))]
        return misled_by(outliers) + explanations(self.estimate_)

    @property
    def coefficients_(self) -> pd.DataFrame:
        """The frontier's estimates."""
        environment, form = self.fitted_units().environment, self.formula_.form
        names, matrix, offset = form.in_columns()
        effects = Regressors(environment).names
        to_shown = np.zeros((len(names) + len(effects), form.width + len(effects)))
        to_shown[: len(names), : form.width] = matrix
        to_shown[len(names) :, form.width :] = np.eye(len(effects)) * (1 if form.is_output else -1)
        values = to_shown @ self.estimate_.coefficients + np.pad(offset, (0, len(effects)))
        errors = np.sqrt(np.diag(to_shown @ self.estimate_.covariance @ to_shown.T))
        return coefficient_table([*names, *effects], values, errors)

    @property
    def delta_(self) -> pd.DataFrame:
        """The estimates for the mean of a truncated normal. Other distributions have none."""
        self._require_fitted()
        names = ["intercept", *Regressors(self.determinants_).names][: len(self.estimate_.delta)]
        return coefficient_table(names, self.estimate_.delta, self.estimate_.delta_errors)

    def elasticities(self) -> pd.DataFrame:
        """Each unit's elasticities on the frontier, and its `returns_to_scale`.

        Under the output orientation they are those of output by each input, and their sum is the
        returns to scale. Under the input orientation they are those of input, or cost, by each
        output, and the returns to scale are 1 over their sum.

        Returns
        -------
        DataFrame
        """
        index, form = self.fitted_units().index, self.formula_.form
        slopes = self.formula_.slopes()[:, : form.n_held]
        with np.errstate(divide="ignore"):
            returns = slopes.sum(axis=1) ** (1 if form.is_output else -1)
        names = pd.Index([*form.columns[: form.n_held], "returns_to_scale"], tupleize_cols=False)
        return pd.DataFrame(np.column_stack([slopes, returns]), index, names)

    def summary(self) -> SFASummary:
        """The estimates, a test for no inefficiency, and a check that the frontier is monotone.

        Returns
        -------
        SFASummary
        """
        units, estimate, form = self.fitted_units(), self.estimate_, self.formula_.form
        inefficiency = self.delta_
        if self.panel_ == "decay":
            decay = coefficient_table(["eta"], [estimate.eta], [estimate.eta_error])
            inefficiency = pd.concat([inefficiency, decay])
        gain = estimate.log_likelihood - estimate.least_squares_log_likelihood
        ratio = 2 * gain if self.finds_inefficiency else 0.0
        slopes = self.formula_.slopes()
        slopes[:, form.n_held :] *= -1
        statistics = {
            "rows": len(units),
            "log_likelihood": estimate.log_likelihood,
            "sigma_u": estimate.sigma_u,
            "sigma_v": estimate.sigma_v,
            "mean_efficiency": self._split(units, self._gaps(units)).posterior.efficiency().mean(),
            "likelihood_ratio": ratio,
            "pvalue": mixed_chi_square(ratio, 1 + len(inefficiency)),
            "not_monotone": (slopes < -1e-12).any(axis=1).sum(),
        }
        kind = "production function" if form.is_output else "cost or input frontier"
        if form.n_walked > 1:
            kind = f"{'output' if form.is_output else 'input'} distance function"
        description = (
            f"A {'translog' if form.is_translog else 'Cobb-Douglas'} {kind} of "
            f"{listed(form.columns[form.n_held :])}, with {self.distribution_} inefficiency"
            f"{_OVER_TIME[self.panel_]}."
        )
        return SFASummary(
            description,
            self.coefficients_,
            inefficiency,
            pd.Series(statistics),
            self.caveats,
            self.account,
        )

    def tables(self) -> Tables:
        """Those of the summary, and the elasticities."""
        return self.summary().tables() | {"elasticities": self.elasticities}

    def further_data(self, units: Sample | None = None) -> list[Table]:
        found = self.determinants_ if units is None else self._determinants_of(units)
        return [] if found is None else [found]

    def _fit(self, units: Sample) -> Frontier:
        refuse_nonpositive(units, "SFA")
        form, distribution = self._form(units), self._distribution()
        names, circumstances = self._circumstances(units)
        regressors = Regressors(self.determinants_)
        _check_size(len(units), form.width + len(names), len(regressors.names))
        held, walked = form.logs(units)
        term_names, terms = form.named_terms(held, walked)
        refuse_collinear(
            np.hstack([terms, circumstances]),
            term_names + names,
            "SFA works in logarithms, where a multiple or a product of columns adds nothing. Leave "
            f"a column out{', or use the Cobb-Douglas form' * form.is_translog}.",
        )
        determinants = regressors.of(self.determinants_, len(units))
        refuse_collinear(determinants, regressors.names, "Leave it out of determinants=.")
        panel = panel_of(units.index, units.index, self.panel)
        if panel is not None and panel.age is not None and not panel.age.any():
            raise ValueError("panel='decay' needs more than one period. Use panel=None.")
        design = np.hstack([form.terms(held, walked), circumstances])
        shifters = determinants if regressors.names else None
        return self._adopt(
            form, maximise(design, walked.mean(axis=1), distribution, panel, shifters)
        )

    def _form(self, units: Sample) -> Form:
        return Form(units, self.is_output, self.form == "translog")

    def _distribution(self) -> str:
        if self.determinants_ is None:
            return self.distribution
        if self.panel is not None or self.distribution == "exponential":
            setting = "panel=" if self.panel else "distribution='exponential'"
            raise ValueError(
                "With determinants, each row's u is a truncated normal of its own. "
                f"Leave out {setting}."
            )
        return "truncated-normal"

    def _adopt(self, form: Form, estimate: Estimate) -> Frontier:
        self.estimate_, self.panel_, self.distribution_ = estimate, self.panel, self._distribution()
        self.log_likelihood_, self.eta_ = estimate.log_likelihood, estimate.eta
        self.sigma_u_, self.sigma_v_ = estimate.sigma_u, estimate.sigma_v
        coefficients, effects = np.split(estimate.coefficients.copy(), [form.width])
        coefficients[0] += (usual := self._mean_shift(effects))
        self.formula_ = ParametricFrontier(self.sample_, form, coefficients)
        return self._shifted(self.formula_, effects, lift=-usual)

    def _split(self, units: Sample, gaps: np.ndarray) -> Split:
        panel = panel_of(units.index, self.sample_.index, self.panel_)
        determinants = Regressors(self.determinants_).of(self._determinants_of(units), len(units))
        prior, posterior = self.estimate_.inefficiency(-gaps, panel, determinants)
        return Split(gaps, prior, posterior)

    def _determinants_of(self, units: Sample) -> Table | None:
        if (own := self.determinants_) is None:
            return None
        for known, values in (*self._given, (self.sample_, own)):
            if units.equals(known):
                return values
            if known.index.is_unique and known.inputs.has_labels and units.inputs.has_labels:
                rows = known.index.to_flat_index().get_indexer(units.index.to_flat_index())
                if (rows >= 0).all() and (known.stacked()[rows] == units.stacked()).all():
                    return values.take(rows)
        raise ValueError(
            f"The model was fitted with the determinants {listed(own.columns)}. "
            "Pass determinants= too."
        )

    def _state(self) -> State:
        return saving.store(super()._state(), self.estimate_, self.determinants_)

    def _restore(self, state: State) -> None:
        units = self.sample_ = Sample(*state.tables)
        refuse_nonpositive(units, "SFA")
        if (determinants := saving.stored_determinants(state)) is not None:
            self.determinants_ = _read_determinants(determinants, units)
        form = self._form(units)
        width = form.width + len(Regressors(units.environment).names)
        n_rates = 1 + len(Regressors(self.determinants_).names)
        n_delta = n_rates * (self._distribution() == "truncated-normal")
        self.frontier_ = self._adopt(form, saving.stored_estimate(state, width, n_rates, n_delta))


_OVER_TIME = {
    None: "",
    "constant": " that is constant for each unit",
    "decay": " that changes at one rate for all units",
}


def _read_determinants(data: Any, units: Sample, like: Table | None = None) -> Table:
    return sample.paired_with(table.read(data, "determinants", like), units.inputs)


def _check_size(n: int, n_coefficients: int, n_determinants: int) -> None:
    needed = n_coefficients + n_determinants + 3
    if n < needed:
        raise ValueError(
            f"SFA needs at least {needed} units for its {counted(n_coefficients, 'coefficient')} "
            f"and the error, and this has {n}. Use fewer columns, or the Cobb-Douglas form."
        )
    if n_coefficients > MAX_REGRESSORS or n * n_coefficients > MAX_CELLS:
        raise ValueError(
            f"SFA takes at most {MAX_REGRESSORS} coefficients, and {MAX_CELLS:,} as units times "
            f"coefficients. This has {n:,} units and {n_coefficients:,} coefficients. Use fewer "
            "columns, the Cobb-Douglas form, or a sample."
        )
