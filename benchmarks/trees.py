"""Tree growth beside scikit-learn. Run: python -m benchmarks.trees"""

import os
import tempfile
import tracemalloc

from sklearn.tree import DecisionTreeRegressor

import eatlab as el
from benchmarks.timing import in_new_process, report, seconds

FIRST_FIT = "import eatlab as el; d = el.datasets.load('schools'); el.EAT().fit(d.X, d.Y)"


def growth(n, m, has_goal=True):
    data = el.simulate.single_output(n, m, random_state=n + m)
    models = {
        "full tree, depth-first": (el.EAT(cv=None, growth="depth-first"), 1.5),
        "full tree, best-first": (el.EAT(cv=None), 2),
        "EAT().fit, with pruning": (el.EAT(), 12),
    }
    fits = [DecisionTreeRegressor(min_samples_split=6), *(model for model, _ in models.values())]
    peer, *times = seconds(*(lambda model=model: model.fit(data.X, data.Y) for model in fits))
    for (name, (_, goal)), time in zip(models.items(), times, strict=True):
        report(f"{name}, {n:,} × {m}", time, peer, goal if has_goal else None)


def plateau(n=50_000):
    """Ratings from 1 to 5, where most splits gain nothing."""
    data = el.simulate.single_output(n, 3)
    fits = [lambda Y=Y: el.EAT().fit(data.X, Y) for Y in (data.Y.round().clip(1, 5), data.Y)]
    report(f"capped outputs beside smooth ones, {n:,} × 3", *seconds(*fits, repeats=2), None)


def start_up():
    with tempfile.TemporaryDirectory() as empty_cache:
        env = os.environ | {"NUMBA_CACHE_DIR": empty_cache}
        imports = min(in_new_process("import pandas, numba, sklearn")[0] for _ in range(3))
        report("first fit ever, beside the imports", in_new_process(FIRST_FIT, env)[0], imports, 7)
        later = min(in_new_process(FIRST_FIT, env)[0] for _ in range(3))
        report("first fit in a later process", later, imports, 2)


def memory():
    for n in (10_000, 100_000):
        data = el.simulate.single_output(n, 3)
        tracemalloc.start()
        el.EAT().fit(data.X, data.Y)
        peak = tracemalloc.get_traced_memory()[1]
        print(f"peak memory of EAT().fit, {n:,} × 3: {peak / n:.0f} bytes a row")
        tracemalloc.stop()


if __name__ == "__main__":
    for size in ((10_000, 3), (10_000, 6), (100_000, 3)):
        growth(*size)
    for size in ((1_000, 3), (10_000, 15)):
        growth(*size, has_goal=False)
    plateau()
    start_up()
    memory()
