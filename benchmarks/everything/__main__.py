"""Time everything. Run: uv run --group benchmarks python -m benchmarks.everything [name ...]

Each job has a process of its own, on one core. It needs Linux, for its memory figures.
"""

import argparse
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.everything import measuring
from benchmarks.everything.jobs import JOBS, NEARLY_LINEAR
from benchmarks.everything.measuring import SIZES
from eatlab.data.text import number


def shown(seconds):
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def row(name, results, peer):
    """The middle shape's time at each size, with the worst one's, and the worst growth."""
    cells = [name]
    timed = {s: {n: c for n, c in r.items() if not isinstance(c, str)} for s, r in results.items()}
    for size in SIZES:
        times = sorted(
            found[size][0] if size in found else float("inf")
            for shape, found in timed.items()
            if size in found or size not in results[shape]
        )
        middle, worst = (times[(len(times) - 1) // 2], times[-1]) if times else (float("inf"),) * 2
        cells.append(
            ""
            if middle == float("inf")
            else f"{shown(middle)} ({'…' if worst == float('inf') else shown(worst)})"
        )
    growth = [
        found[10 * n][0] / found[n][0] for found in timed.values() for n in found if 10 * n in found
    ]
    cells.append(f"{max(growth):.0f}" if growth else "")
    cells.append(
        f"{max((c[1] for found in timed.values() for c in found.values()), default=0):.0f}"
    )
    ratios = [
        peer[s][n][0] / cell[0]
        for s, found in timed.items()
        for n, cell in found.items()
        if not isinstance(peer.get(s, {}).get(n, ""), str)
    ]
    cells.append(f"{number(min(ratios), 2)} to {number(max(ratios), 2)}" if ratios else "")
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of job names; all jobs by default")
    parser.add_argument("--limit", type=int, default=40, help="seconds for one turn")
    parser.add_argument("--workers", type=int, default=1, help="jobs to run side by side")
    parser.add_argument("--json", type=Path, help="where to keep every single figure")
    options = parser.parse_args()
    names = [name for name in JOBS if any(part in name for part in options.names or [""])]
    print(
        "| Job | 70 | 1,000 | 10,000 | 100,000 | Growth | MB | Times the peer's speed |\n|"
        + "---|" * 8
    )
    everything, spawn = {}, multiprocessing.get_context("spawn")
    limits = [options.limit * (25 if name in NEARLY_LINEAR else 1) for name in names]
    with ProcessPoolExecutor(options.workers, spawn, max_tasks_per_child=1) as processes:
        for name, results in zip(names, processes.map(measuring.run, names, limits), strict=True):
            everything[name] = results
            print(row(name, results, everything.get(JOBS[name].peer, {})), flush=True)
            if options.json:
                options.json.write_text(json.dumps(everything))
