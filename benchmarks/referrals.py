"""How often the simplex leaves a program to HiGHS. Run: python -m benchmarks.referrals"""

import warnings

import numpy as np

import eatlab as el
from eatlab.solvers import Family

MEASURES = (
    *("radial_output", "radial_input", "directional", "russell_output", "russell_input"),
    *("additive_mip", "additive_ram", "sbm"),
)
STRAINS = {
    "ordinary": lambda v, rng: v,
    "whole numbers, with ties": lambda v, rng: v.round(),
    "zeros": lambda v, rng: np.where(rng.random(v.shape) < [0, 0.3, 0.3, 0.3, 0], 0, v),
    "sizes over eight decades": lambda v, rng: v * 10 ** rng.uniform(0, 8, (len(v), 1)),
    "independent heavy tails": lambda v, rng: rng.lognormal(0, 3, v.shape),
    "1e-8 for zero": lambda v, rng: np.where(rng.random(v.shape) < [0, 0.3, 0.3, 0.3, 0], 1e-8, v),
    "constant to seven digits": lambda v, rng: v + np.array([1e8, 0, 0, 1e8, 0]),
    "constant to nine digits": lambda v, rng: v + np.array([1e10, 0, 0, 1e10, 0]),
}


def referrals():
    """500 units, with their targets, for eight measures and all returns to scale."""
    solve, answers = Family.solve, []
    Family.solve = lambda *arguments: answers.append(solve(*arguments)) or answers[-1]
    for name, strain in STRAINS.items():
        rng, n_unscored = np.random.default_rng(0), 0
        answers.clear()
        for rts in ("vrs", "crs", "nirs", "ndrs"):
            for measure in MEASURES:
                model = el.DEA(rts).fit(*np.hsplit(strain(rng.uniform(1, 9, (500, 5)), rng), [3]))
                n_unscored += model.efficiency(measure=measure).targets.isna().any(axis=1).sum()
        is_referred = np.concatenate([found.is_referred for found in answers])
        print(f"{name:<28}{is_referred.mean():7.2%} go to HiGHS; {n_unscored} units are unscored")
    Family.solve = solve


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    referrals()
