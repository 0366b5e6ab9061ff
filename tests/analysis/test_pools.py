"""Cross-validation over pools of units, against leaving out each unit in turn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eatlab as el
from eatlab.analysis.environment.smoothing import LocalLinear
from eatlab.data import table
from eatlab.frontiers import pools
from eatlab.frontiers.bandwidths import DistributionLoss
from eatlab.frontiers.pools import Pools


def tied(seed, n=24):
    """Two columns of data, and circumstances that some units share."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"z": rng.integers(0, 9, n), "kind": rng.choice(["a", "b"], n)})
    return rng.integers(0, 6, (n, 2)) * 1.0, frame, table.read(frame, "environment")


def others_weights(frame, kernel, h, share):
    z, kind = frame["z"].to_numpy(), frame["kind"].to_numpy(str)
    weights = kernel((z - z[:, None]) / h) * np.where(kind == kind[:, None], 1, share)
    np.fill_diagonal(weights, 0)
    weights[weights.sum(axis=1) == 0] = 1
    np.fill_diagonal(weights, 0)
    return weights


@given(st.integers(0, 999), st.sampled_from([0.5, 1.5, 4, np.inf]), st.sampled_from([0, 0.3, 1]))
def test_the_distribution_s_loss_is_exact_with_ties(seed, h, share):
    data, frame, environment = tied(seed)
    weights = others_weights(frame, lambda u: (1 - u**2).clip(0), h, share)
    is_at_most = (data[:, None] <= data).all(axis=2)
    errors = is_at_most - weights @ is_at_most / weights.sum(axis=1, keepdims=True)
    loss = DistributionLoss(data, Pools.of(environment), "epanechnikov")
    expected = np.square(errors[~np.eye(len(data), dtype=bool)]).mean()
    assert loss(np.array([h, share])) == pytest.approx(expected, rel=1e-11)


@given(st.integers(0, 999), st.sampled_from([1.5, 4, np.inf]), st.sampled_from([0.1, 1]))
def test_the_regression_s_loss_is_exact_with_ties(seed, h, share):
    data, frame, environment = tied(seed)
    z, y = frame["z"], data[:, 0]
    weights = others_weights(frame, lambda u: np.exp(-(u**2) / 2), h, share)
    fitted = [np.polyfit(z - z[i], y, 1, w=row**0.5)[1] for i, row in enumerate(weights)]
    loss = LocalLinear(environment, y, [1, 1])._loss_over(Pools.of(environment))
    assert loss(np.array([h, share])) == pytest.approx(np.square(y - fitted).mean(), rel=1e-9)


def test_pooling_neighbours_keeps_the_choice_in_any_row_order(monkeypatch):
    rng, n = np.random.default_rng(0), 1500
    z, x = pd.Series(rng.lognormal(0, 0.7, n)), pd.Series(rng.lognormal(0, 1, n))
    y = x**0.8 * z**-0.6 * np.exp(-abs(rng.normal(0, 0.3, n)))

    def chosen(rows=slice(None)):
        return el.latent((y / x)[rows], z[rows]).attrs["bandwidth"].iloc[0]

    pooled = chosen()
    assert chosen(rng.permutation(n)) == pytest.approx(pooled)
    monkeypatch.setattr(pools, "_ENOUGH_POOLS", n)
    assert chosen() == pytest.approx(pooled)


def test_too_many_categories_are_refused():
    n = 20_001
    with pytest.raises(ValueError, match=r"the categories of 'code' make 20,001\. Merge"):
        el.latent(np.arange(n), pd.Series([f"c{k}" for k in range(n)], name="code"))
