"""Time everything. Run: uv run --group benchmarks python -m benchmarks.everything [name ...]

Each job has a process of its own, on one core. It needs Linux, for its memory figures.
"""

import argparse
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.everything import measuring, summary
from benchmarks.everything.measuring import JOBS

if __name__ == "__main__":
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of job names; all jobs by default")
    parser.add_argument("--limit", type=int, default=10, help="seconds for one turn")
    parser.add_argument("--workers", type=int, default=1, help="jobs to run side by side")
    parser.add_argument("--json", type=Path, help="where to keep every single figure")
    options = parser.parse_args()
    chosen = [name for name in JOBS if any(part in name for part in options.names or [""])]
    names = dict.fromkeys(name for job in chosen for name in (*JOBS[job].peers, job))
    results, spawn = {}, multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.workers, spawn, max_tasks_per_child=1) as processes:
        runs = {name: processes.submit(measuring.run, name, options.limit) for name in names}
        for name, run in runs.items():
            if failure := run.exception():
                print(f"{name} failed: {failure!r}", file=sys.stderr)
                continue
            results[name] = run.result()
            print(summary.times(name, results[name]), file=sys.stderr)
            if options.json:
                options.json.write_text(json.dumps(results))
    print(summary.tables(results))
    sys.exit(len(results) < len(names))
