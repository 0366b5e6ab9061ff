"""What a new process costs, beside its imports. Run: python -m benchmarks.startup"""

import os
import subprocess
import sys
import tempfile
import time

import eatlab as el
from benchmarks.timing import report

FIRST = "import eatlab as el; d = el.datasets.load('schools'); el.{}().fit(d.X, d.Y).efficiency()"


def seconds(*arguments, repeats=3, env=None):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], env=env, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    imports = seconds("-c", "import pandas, numba, sklearn, cvxpy")
    with tempfile.TemporaryDirectory() as folder:
        data = el.datasets.load("schools")
        data.X.add_prefix("(I)").join(data.Y.add_prefix("(O)")).to_csv(file := f"{folder}/a.csv")
        for model in ("EAT", "DEA"):
            env, code = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/{model}"}, FIRST.format(model)
            report(f"{model}, compiling", seconds("-c", code, repeats=1, env=env), imports, 7)
            report(f"{model}, in a later process", seconds("-c", code, env=env), imports, 2)
            words = "-m", "eatlab", "score", file, "--model", model.lower()
            report(f"{model}, by the command", seconds(*words, env=env), imports, None)
