"""Print the tables of docs/accuracy.md. An argument sets the number of samples per cell."""

import sys

import numpy as np
from joblib import Parallel, delayed

import eatlab as el
from benchmarks.accuracy.designs import OTHERS, PUBLISHED, TWO_OUTPUTS

# The defaults of EATBoost were chosen on other seeds than these.
FIRST_SEED = 2000
GRID = {"n_estimators": [5, 10, 20, 40, 80, 160]}


def tuned(X, Y, by):
    model = el.EATBoost(20, 0.1, 8)
    return model.set_params(**el.tune(model, X, Y, GRID, by=by).attrs["best"])


MODELS = {
    "FDH": lambda X, Y: el.FDH(),
    "DEA": lambda X, Y: el.DEA(),
    "Depth-first": lambda X, Y: el.EAT(growth="depth-first"),
    "`EAT()`": lambda X, Y: el.EAT(),
    "`CEAT()`": lambda X, Y: el.CEAT(),
    "`RFEAT()`": lambda X, Y: el.RFEAT(),
    "Enveloping": lambda X, Y: el.RFEAT(50, round(1.5 * len(X) ** 0.5), None, envelop=True),
    "20 boosts": lambda X, Y: el.EATBoost(20, 0.1, 8),
    "`EATBoost()`": lambda X, Y: el.EATBoost(),
}
TUNINGS = {
    "Tuned by RMSE": lambda X, Y: tuned(X, Y, "rmse"),
    "Tuned by quantile loss": lambda X, Y: tuned(X, Y, "quantile_loss"),
}


def errors(models, design, n, seed):
    """Each model's estimate is the unit's outputs times its radial output score."""
    X, Y, frontier = design(n, seed)
    scores = (make(X, Y).fit(X, Y).efficiency().score.to_numpy() for make in models.values())
    return [((Y * score[:, None] - frontier) ** 2).mean() for score in scores]


def table(title, designs, sizes, n_samples, models=MODELS):
    print(f"\n| {title} | Units | {' | '.join(models)} |\n|{'---|' * (len(models) + 2)}")
    for name, design in designs.items():
        for n in sizes:
            seeds = range(FIRST_SEED, FIRST_SEED + n_samples)
            runs = Parallel(-1)(delayed(errors)(models, design, n, seed) for seed in seeds)
            means = np.mean(runs, axis=0)
            cells = [f"{e:,.0f}" if e >= 100 else f"{e:.3f}" for e in means]
            cells[means.argmin()] = f"**{cells[means.argmin()]}**"
            print(f"| {name} | {n:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    n_samples = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    table("Inputs", PUBLISHED, (50, 100, 500, 1000), n_samples)
    table("Two outputs", TWO_OUTPUTS, (50, 100, 500, 1000), n_samples)
    table("Shape, inputs", OTHERS, (500,), n_samples)
    table("Inputs", {m: PUBLISHED[m] for m in ("3", "9", "15")}, (500,), n_samples, TUNINGS)
