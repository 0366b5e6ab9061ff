"""Python code that gives a result again."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from eatlab.data.sample import Sample
from eatlab.data.table import Table
from eatlab.efficiency.estimator import Frontier
from eatlab.efficiency.options import units_of
from eatlab.efficiency.scores import Scores
from eatlab.trees.eat import EAT
from eatlab.trees.folds import make_folds


def literal(value: Any) -> str:
    """Code for a value. Labels of a kind that has no literal, such as dates, become text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.Series):
        value = value.tolist()
    if isinstance(value, list | tuple | set | range):
        items = ", ".join(map(literal, value))
        return f"({items}{',' * (len(value) == 1)})" if isinstance(value, tuple) else f"[{items}]"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return repr(value if value is None or isinstance(value, str | int | float) else str(value))


def portable_params(model: Any) -> dict[str, Any]:
    """The settings as plain values. A splitter becomes its folds, and a generator no seed."""
    params = model.get_params(deep=False)
    if isinstance(params.get("random_state"), np.random.Generator | np.random.RandomState):
        params["random_state"] = None
    if not np.isscalar(params.get("cv", 0)) and params["cv"] is not None:
        try:
            folds = make_folds(params["cv"], model.fitted_units(), None)
            params["cv"] = [(train.tolist(), test.tolist()) for train, test in folds]
        except ValueError:
            # A generator of folds can be read only once.
            params["cv"] = None
    return params


def constructor(model: Frontier) -> str:
    """Such as ``el.EAT(num_stop=3)``, with only the settings that differ from the defaults."""
    defaults = inspect.signature(type(model)).parameters
    params = portable_params(model)
    if model.windows_ is not None and not isinstance(params["bandwidth"], str):
        params["bandwidth"] = model.windows_.bandwidths.tolist()
    changed = {k: v for k, v in params.items() if literal(v) != literal(defaults[k].default)}
    return (
        f"el.{type(model).__name__}({', '.join(f'{k}={literal(v)}' for k, v in changed.items())})"
    )


def _parts(units: Sample) -> list[Table]:
    return [part for part in (*units.tables, units.environment) if part is not None and part.width]


def data_code(units: Sample, suffix: str = "") -> str:
    """The tables themselves, so that the code needs no other file."""
    lines = [f"units{suffix} = pd.Index({literal(units.index)})"]
    for table in _parts(units):
        lines.append(f"{table.role}{suffix} = pd.DataFrame({{")
        for k, name in enumerate(table.columns):
            values = repr(table.values[:, k].tolist())
            if k in table.categories:
                codes = table.values[:, k].astype(int).tolist()
                values = (
                    f"pd.Categorical.from_codes({codes}, {literal(table.categories[k])}, "
                    f"ordered={k not in table.unordered})"
                )
            lines.append(f"    {literal(name)}: {values},")
        lines.append(f"}}, index=units{suffix})")
    return "\n".join(lines)


def scores_code(scores: Scores) -> tuple[str, str]:
    """The data, and then the analysis."""
    model, fitted, scored = scores.model, scores.model.fitted_units(), scores.sample
    data = ["import pandas as pd", data_code(fitted)]
    extras = [part.role for part in _parts(fitted)[2:]]
    keywords = "".join(f", {role}={role}" for role in extras)
    fit = f"model = {constructor(model)}.fit(X, Y{keywords})"
    if isinstance(model, EAT):
        natural = model.validation_.chosen if model.validation_ else model.growth_.n_leaves
        fit += f".at({model.n_leaves_})" * (model.n_leaves_ != natural)
    arguments, lines = [], ["import eatlab as el", fit]
    if scored is not fitted:
        data.append(data_code(scored, "_new"))
        arguments += ["X_new", "Y_new", *(f"{role}={role}_new" for role in extras)]
    if scores.definition.is_builtin:
        arguments.append(f"measure={scores.measure!r}")
    else:
        lines.append(f"# First define the measure {scores.measure}.")
        arguments.append(f"measure={scores.measure}")

    units = units_of(scored, fitted, scores.options)
    input_prices, output_prices, _ = units.split(units.prices)
    width = int(units.has_slack.size - units.z.shape[1])
    arrays = {"direction": units.direction, "weights": units.weights[:, :width]}
    arrays |= {"input_prices": input_prices, "output_prices": output_prices}
    for name, value in (scores.options | ({} if scores.exact else {"exact": False})).items():
        if name in arrays and not isinstance(value, str):
            rows = arrays[name]
            data.append(f"{name} = {(rows[:1] if (rows == rows[0]).all() else rows).tolist()}")
            arguments.append(f"{name}={name}")
        else:
            arguments.append(f"{name}={literal(value)}")
    return "\n".join(data), "\n".join(
        [*lines, f"scores = model.efficiency({', '.join(arguments)})"]
    )
