"""The published designs, and other shapes to check that a gain carries over."""

from functools import partial

import numpy as np
from scipy.stats import norm

import eatlab as el


def published(n, seed, m):
    data = el.simulate.single_output(n, m, seed)
    return data.X.to_numpy(), data.Y.to_numpy(), data.frontier.to_numpy()


def two_outputs(n, seed, noise):
    data = el.simulate.two_outputs(n, noise=noise, random_state=seed)
    return data.X.to_numpy(), data.Y.to_numpy(), data.frontier.to_numpy()


def other(n, seed, m, shape):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(n, 1)) * 0.8**0.5 + rng.normal(size=(n, m)) * 0.2**0.5
    X = 1 + 9 * (norm.cdf(shared) if shape == "correlated inputs" else rng.random((n, m)))
    exponents = np.arange(1, m + 1) / np.arange(1, m + 1).sum()
    size = np.prod(X**exponents, axis=1, keepdims=True)
    frontier = {
        "S-shaped": 10 / (1 + np.exp(-1.2 * (size - 5))),
        "bottleneck": 3 * np.sqrt(X[:, -3:].min(axis=1, keepdims=True)),
        "jumps": 3 + np.floor(X[:, -1:] / 3) + 1.5 * (X[:, -2:-1] > 5),
        "CES": 3 * (X**-2.0 @ exponents[:, None]) ** -0.3,
    }.get(shape, 3 * np.sqrt(size))
    shortfall = np.abs(rng.normal(0, 0.4, (n, 1)))
    if shape == "exponential inefficiency":
        shortfall = rng.exponential(0.3, (n, 1))
    if shape == "uneven inefficiency":
        shortfall *= 0.4 + X[:, -1:] / 8
    return X, frontier * np.exp(-shortfall), frontier


PUBLISHED = {f"{m}": partial(published, m=m) for m in (1, 3, 6, 9, 12, 15)}
TWO_OUTPUTS = {
    "no noise": partial(two_outputs, noise=False),
    "noise": partial(two_outputs, noise=True),
}
OTHERS = {
    f"{shape}, {m}": partial(other, m=m, shape=shape)
    for shape in (
        "S-shaped",
        "bottleneck",
        "exponential inefficiency",
        "correlated inputs",
        "uneven inefficiency",
        "CES",
        "jumps",
    )
    for m in (3, 9)
}
