"""Mining, panels, prediction and the robust methods. Run: python -m benchmarks.families"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

import eatlab as el
from benchmarks.scores import cvxpy_loop, design
from benchmarks.timing import PRINT_PEAK_MB, in_new_process, report, seconds


def mining():
    for n, d, goal in ((1_000_000, 4, 3), (100_000, 6, 1)):
        frame = pd.DataFrame(np.random.default_rng(d).normal(size=(n, d)))
        (theirs,) = seconds(lambda frame=frame: ConvexHull(frame), repeats=2)
        for n_both in (1, d):
            words = dict(enumerate(["both"] * n_both + ["max", "min"] * d))
            words = {k: words[k] for k in frame}
            (ours,) = seconds(lambda f=frame, w=words: el.oriented_outliers(f, w), repeats=3)
            report(f"Mining {n:,} × {d}, {n_both} two-sided / ConvexHull", ours, theirs, goal)
    code = """import eatlab as el, numpy as np, pandas as pd
frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 4)))
el.oriented_outliers(frame, dict.fromkeys(frame, "both")).strength
"""
    print(
        "Peak memory at 1,000,000 × 4, with strengths: "
        f"{float(in_new_process(code + PRINT_PEAK_MB)[1]):.0f} MB"
    )


def panel_of(n, periods):
    index = pd.MultiIndex.from_product([range(n), range(periods)])
    X, Y = (pd.DataFrame(values, index) for values in design(n * periods))
    return X, Y.mul(1.02 ** index.get_level_values(1), axis=0)


def panels():
    X, Y = panel_of(1000, 10)
    parts = [(X.xs(t, level=1), Y.xs(t, level=1)) for t in range(10)]

    def runs(model):
        for t, part in enumerate(parts):
            model.fit(*part)
            for other in parts[max(t - 1, 0) : t + 2]:
                model.efficiency(*other)
            if model.rts == "crs":
                el.DEA().fit(*part).efficiency()

    for model in (el.DEA("crs"), el.FDH()):
        times = seconds(lambda m=model: el.malmquist(m, X, Y), lambda m=model: runs(m), repeats=2)
        report(f"Malmquist, 1,000 × 10, {model.label} / its scoring runs", *times, 1.5)
    X, Y = parts[0]
    boxes = el.Interval.around(X, 0.05), el.Interval.around(Y, 0.05)
    exact, plain = el.IntervalDEA().fit(*boxes), el.DEA("crs").fit(X, Y)
    report(
        "IntervalDEA, 1,000 units / DEA",
        *seconds(exact.efficiency, lambda: plain.efficiency(measure="radial_input")),
        None,
    )
    svr, score = el.EfficiencySVR(), exact.efficiency().upper
    report(
        "EfficiencySVR.fit / exact scores",
        *seconds(lambda: svr.fit(*boxes, score), exact.efficiency, repeats=1),
        None,
    )
    report(
        "EfficiencySVR.predict / exact scores",
        *seconds(lambda: svr.predict(*boxes), exact.efficiency),
        None,
    )


def robust():
    rng, n = np.random.default_rng(0), 9521
    x = np.exp(rng.normal(8, 1, n)).round()
    y = (x * np.exp(rng.normal(0, 0.4, n))).round()
    if len(sys.argv) > 2:
        x, y = pd.read_csv(sys.argv[2]).iloc[:, -2:].to_numpy(float).T
    for model, measure in (
        (el.OrderM(), "radial_output"),
        (el.OrderM(), "directional"),
        (el.OrderAlpha(), "radial_input"),
    ):
        times = seconds(
            lambda m=model, k=measure: m.fit(x, y).efficiency(measure=k),
            lambda: [np.sort(y)[0] for _ in y],
            repeats=2,
        )
        report(f"{type(model).__name__}, {measure}, {len(y):,} units / a sort each", *times, 4)

    X, Y = design(100, 2, 1)
    ours, theirs = seconds(
        lambda: el.bootstrap(el.DEA(), X, Y, method="smoothed"), cvxpy_loop(X, Y, 100), repeats=3
    )
    report("Smoothed bootstrap, 2,000 × 100 / a cvxpy loop", ours, 2000 * theirs, 50, faster=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for part in (mining, panels, robust):
        if part.__name__ in (sys.argv[1:2] or [part.__name__]):
            part()
