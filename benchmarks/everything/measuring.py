"""One job's time and memory, on every shape of data and at every size."""

import os
import re
import signal
import statistics
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

from benchmarks.everything import jobs, tables

SIZES = (70, 1000, 10_000, 100_000)


def resident_mb(kind):
    return int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


class TooSlow(BaseException):
    """Not an Exception, which a widget would catch and show."""


def give_up(*_):
    raise TooSlow


def measure(job, data, limit):
    """The median seconds of up to three turns, and the most memory that they added, in MB."""
    signal.alarm(2 * limit)
    function, times = job.prepare(data), []
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_mb("VmRSS")
    while len(times) < 3 and sum(times) < 0.5:
        signal.alarm(limit)
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        apart = result.megabytes if isinstance(result, jobs.Peak) else 0
        del result
    return statistics.median(times), apart or resident_mb("VmHWM") - before


def run(name, limit):
    """By shape and size: seconds and MB. A shape stops at the size that would pass the limit."""
    job, results = jobs.JOBS[name], {}
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with suppress(ValueError):
            job.prepare(tables.make("sorted rows", 70))()
        for shape in tables.SHAPES:
            results[shape] = cells = {}
            for size in (size for size in SIZES if size <= job.largest):
                try:
                    cells[size] = measure(job, tables.make(shape, size), limit)
                except TooSlow:
                    break
                except ValueError as refusal:
                    cells[size] = str(refusal)
                    continue
                finally:
                    signal.alarm(0)
                if 8 * cells[size][0] > limit:
                    break
    return results
