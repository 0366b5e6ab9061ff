"""Samples whose true scores are known."""

import numpy as np


def production(rng, n, n_variables, measure, shape="uniform"):
    """X, Y and each unit's true score. Units fall short in the direction that is measured.

    "uniform" is the usual design. The others change what a method might have been tuned to.
    """
    s = 2 if shape == "two outputs" else 1
    m = n_variables - s
    X, returns = rng.uniform(1, 10, (n, m)), 0.5
    shortfall = np.abs(rng.normal(0, 0.3, n))
    if shape == "skewed":
        X = np.exp(rng.normal(0, 0.7, (n, 1)) + rng.normal(0, 0.35, (n, m)))
        shortfall, returns = rng.exponential(0.25, n), 0.85
    elif shape == "two outputs":
        shortfall, returns = np.abs(rng.normal(0, 0.5, n)), 0.8
    elif shape == "efficient":
        shortfall = np.abs(rng.normal(0, 0.1, n))
    elif shape == "uneven":
        shortfall *= X[:, 0] / 4
    shares = np.abs(rng.normal(size=(n, s)))
    size = np.prod(X ** (returns / m), axis=1, keepdims=True)
    Y = size * shares / np.linalg.norm(shares, axis=1, keepdims=True)
    distance = np.exp(shortfall)
    if measure == "radial_input" and shape != "from outputs":
        return X * distance[:, None], Y, 1 / distance
    Y = Y / distance[:, None]
    if measure == "directional":
        return X, Y, _directional(distance, returns)
    return X, Y, distance if measure == "radial_output" else distance ** (-1 / returns)


def _directional(distance, returns):
    """The β with distance·(1 − β)^returns = 1 + β, by bisection."""
    low, high = np.zeros(len(distance)), np.ones(len(distance))
    for _ in range(50):
        middle = (low + high) / 2
        is_inside = distance * (1 - middle) ** returns > 1 + middle
        low, high = np.where(is_inside, middle, low), np.where(is_inside, high, middle)
    return low


def partial_truth(model, rng, X, Y, n_variables, measure, shape):
    """A partial frontier's scores against so many units that they stand for the population."""
    population = production(rng, 100_000, n_variables, measure, shape)[:2]
    return model.fit(*population).efficiency(X, Y, measure).score.to_numpy()
