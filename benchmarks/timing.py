"""Timing for the benchmarks. A result is a ratio of two times from one run, on one core."""

import subprocess
import sys
import time

from threadpoolctl import threadpool_limits


def seconds(*jobs, repeats=5):
    """The best time of each job. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    with threadpool_limits(1):
        for _ in range(repeats):
            for k, job in enumerate(jobs):
                start = time.perf_counter()
                job()
                best[k] = min(best[k], time.perf_counter() - start)
    return best


def in_new_process(code, env=None):
    """The wall time of a Python program, and what it prints."""
    start = time.perf_counter()
    run = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return time.perf_counter() - start, run.stdout


# Linux keeps ru_maxrss across exec, so a child would report its parent's peak.
PRINT_PEAK_MB = """
import re
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def report(job, ours, theirs, goal, *, faster=False):
    """One line: both times, their ratio, and whether it meets the goal."""
    ratio = theirs / ours if faster else ours / theirs
    verdict = "" if goal is None else "ok" if (ratio >= goal) == faster else "MISSED"
    aim = "" if goal is None else f"goal {'≥' if faster else '≤'} {goal:g}"
    times = f"{ours * 1e3:10.1f} ms {theirs * 1e3:10.1f} ms"
    print(f"{job:<52}{times} {ratio:7.2f}×  {aim:<11}{verdict}", flush=True)
