"""The error of predicted scores on held-out units. Run: python -m benchmarks.prediction FILE

FILE is a CSV of banks, with unit, period, cost, equity, securities, loans and provisions.
"""

import sys

import pandas as pd

import eatlab as el

frame = pd.read_csv(sys.argv[1], index_col=[0, 1]).query("period >= 2003 and unit <= 266244")
parts = (["cost", "equity"], 0.02), (["securities", "loans"], 0.02), (["provisions"], 0.1)
X, Y, bads = (el.Interval.around(frame[columns], share) for columns, share in parts)
crs, vrs = (el.IntervalDEA(rts).fit(X, Y, bads=bads) for rts in ("crs", "vrs"))
technical, pure, scale = crs.efficiency(), vrs.efficiency(), crs.scale_efficiency()
targets = [
    (technical.lower, technical.upper),
    (pure.lower, pure.upper),
    (scale.pessimistic, scale.optimistic),
]
fold = pd.factorize(frame.index.get_level_values(0), sort=True)[0] % 5


def error(kernel, score):
    gaps = []
    for k in range(5):
        train, test = (
            [frame.loc[rows, columns] for columns, _ in parts] for rows in (fold != k, fold == k)
        )
        model = el.EfficiencySVR(kernel).fit(train[0], train[1], score[fold != k], train[2])
        gaps.append(model.predict(*test) - score[fold == k])
    return f"{1000 * (pd.concat(gaps) ** 2).mean():.2f}"


print("| Kernel | Technical | Pure technical | Scale |\n|---|---|---|---|")
for kernel in ("rbf", "poly", "tanh"):
    cells = (" / ".join(error(kernel, score) for score in pair) for pair in targets)
    print(f'| `"{kernel}"` | {" | ".join(cells)} |')
