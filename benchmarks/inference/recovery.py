"""Whether planted outliers, effects, latent factors and networks are found again."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.stats import beta

import eatlab as el
from benchmarks.inference.hypotheses import draw


def robust(scale):
    rng, flags = np.random.default_rng(2027), []
    for _ in range(scale(200)):
        X, y, _ = draw(rng, 100)
        flagged = el.order_m_outliers(np.append(X, 5), np.append(y, 2 * 5**0.5))["flagged"]
        flags.append([flagged.iloc[-1], flagged.iloc[:-1].sum()])
    print("Outlier found in {:.2f} of samples, with {:.2f} other flags".format(*np.mean(flags, 0)))
    marks = []
    for seed in range(scale(40)):
        data = el.simulate.industry(100, 3, random_state=seed)
        data.Y.iloc[5] *= 2
        marks.append(el.order_m_outliers(data.X, data.Y)[["flagged", "stands_out"]])
    shares = np.mean(marks, axis=0)
    print("Skewed sizes, flagged and standing out:", shares[5], "others", shares.sum(0) - shares[5])

    def slopes(model, shift, smoothing, extra=lambda X, z: {"z": z}, at=lambda X: None):
        found = []
        for _ in range(scale(100 if smoothing == 0.5 else 20)):
            X, y, z = draw(rng, shift=shift)
            frame = el.environment_effect(model, X, y, extra(X, z), smoothing=smoothing, at=at(X))
            found.append(frame["slope" if "slope" in frame else "slope_z"].mean())
        return f"{min(found):+.3f} to {max(found):+.3f}"

    def with_noise(X, z):
        return {"z": z, "noise": rng.normal(size=len(z))}

    def ranked(X, z):
        return {"z": pd.Categorical(z.astype(int), ordered=True)}

    for shift in (0.3, 0):
        fixed = el.OrderM(bandwidth=0.8)
        print(f"Mean slope at a = {shift}:", slopes(fixed, shift, 0.5))
        print("  smoothing='cv':", slopes(fixed, shift, "cv"))
        print(
            "  at the input's quartiles:",
            slopes(fixed, shift, "cv", at=lambda X: pd.Series(X[:, 0], name="x")),
        )
        print(
            "  all by cross-validation, with an irrelevant column:",
            slopes(el.OrderM(), shift, "cv", with_noise),
        )
        for title, extra in (("z and noise", with_noise), ("z as 4 ordered levels", ranked)):
            samples = (draw(rng, shift=shift) for _ in range(scale(20)))
            chosen = [
                el.OrderM().fit(X, y, environment=extra(X, z)).bandwidth_ for X, y, z in samples
            ]
            print(
                f"  median bandwidths for {title}:", np.median(chosen, axis=0).round(2), flush=True
            )

    found = []
    for _ in range(scale(100)):
        size, quality = rng.uniform(1, 10, 300), rng.uniform(0, 1, 300)
        found.append(np.corrcoef([el.latent(size * (0.5 + quality), size), quality, size])[0, 1:])
    least, most = np.min(found, axis=0)[0], np.abs(found).max(axis=0)[1]
    print(f"Latent: correlation ≥ {least:.2f} with the truth, and ≤ {most:.2f} with the instrument")


def planted(strength):
    """A ring of 8 nodes, with one negative chord."""
    couplings = nx.to_numpy_array(nx.cycle_graph(8)) * strength
    couplings[0, 4] = couplings[4, 0] = -strength
    return couplings


def ising(rng, couplings, periods, field=0.0):
    states = np.array(list(itertools.product((-1, 1), repeat=8)))
    chances = np.exp(
        ((states @ couplings) * states).sum(axis=1) / 2 + field * states[:, ::2].sum(axis=1)
    )
    return pd.DataFrame(rng.choice(states, periods, p=chances / chances.sum()))


def spins(rng, couplings, periods, units=20, persistence=0.0):
    """A Gibbs chain for each period. `persistence` blends each period with the one before."""
    d = units - 1

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    state, cosines = unit(rng.normal(size=(8, periods, d))), np.linspace(-1, 1, 2002)[1:-1]
    base = beta.pdf((cosines + 1) / 2, (d - 1) / 2, (d - 1) / 2)
    for node in np.tile(np.arange(8), 50):
        pull = np.tensordot(couplings[node], state, 1) + 1e-9 * rng.normal(size=(periods, d))
        # The cosine with the pull is drawn from its distribution on a grid.
        cumulative = (base * np.exp(np.outer(np.linalg.norm(pull, axis=1), cosines))).cumsum(axis=1)
        cosine = cosines[(cumulative < rng.random((periods, 1)) * cumulative[:, -1:]).sum(axis=1)]
        pull, across = unit(pull), rng.normal(size=(periods, d))
        across = unit(across - (across * pull).sum(axis=1, keepdims=True) * pull)
        state[node] = cosine[:, None] * pull + np.sqrt(1 - cosine**2)[:, None] * across
    for period in range(1, periods):
        state[:, period] = (
            persistence * state[:, period - 1] + (1 - persistence**2) ** 0.5 * state[:, period]
        )
    values = state @ null_space(np.ones((1, units))).T
    return pd.DataFrame(
        values.reshape(8, -1).T, pd.MultiIndex.from_product([range(periods), range(units)])
    )


def networks(scale):
    for title, strength, make, options, fields in (
        ("Ising, T = 1,000", 0.4, ising, (1000,), False),
        ("Ising, T = 1,000", 0, ising, (1000,), False),
        ("D = 20, T = 40", 5.7, spins, (40,), False),
        ("D = 20, T = 40", 0, spins, (40,), False),
        ("D = 20, T = 17", 5.7, spins, (17,), False),
        ("Ising with fields, fields=True", 0.4, ising, (1000, 0.3), True),
        ("Ising with fields, fields=False", 0.4, ising, (1000, 0.3), False),
        ("D = 20, T = 40, fields=True", 5.7, spins, (40,), True),
        ("D = 20, T = 40, persistence 0.8", 0, spins, (40, 20, 0.8), False),
        ("D = 20, T = 40, persistence 0.8", 5.7, spins, (40, 20, 0.8), False),
    ):
        rng, truth, rows = np.random.default_rng(2027), planted(strength), []
        for _ in range(scale(40)):
            graph = el.interaction_network(make(rng, truth, *options), fields=fields)
            found = nx.to_numpy_array(graph)
            error = np.sqrt(np.mean((found - truth)[truth != 0] ** 2)) / strength if strength else 0
            rows.append(
                [
                    (np.sign(found) == np.sign(truth)).all(),
                    error,
                    (found != 0)[truth == 0].sum() / 2,
                ]
            )
        exact, error, false = np.mean(rows, axis=0)
        print(
            f"{title}, c = {strength}: exact in {exact * len(rows):.0f} of {len(rows)}, "
            f"error {error:.2f}, {false:.1f} false edges",
            flush=True,
        )
