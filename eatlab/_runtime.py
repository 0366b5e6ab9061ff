"""How long work runs: compiled kernels, blocks, workers and progress bars."""

from __future__ import annotations

import inspect
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

QUIET_SECONDS = 1.5
# Pairs of units held at once. This keeps memory linear in the number of units.
_BLOCK_PAIRS = 500_000


def kernel(function: Function) -> Function:
    """Compile an inner loop with numba, and keep the result on disk where that is possible."""
    import numba

    options = {"nogil": True, "error_model": "numpy"}
    # numba checks only the function's own file, and would keep old copies of the kernels it calls.
    function.__qualname__ += f"_{_fingerprint(Path(inspect.getfile(function)).parent)}"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # No folder is writable, as on a locked class server: compile in each process.
        return cast(Function, numba.njit(**options)(function))


@cache
def _fingerprint(folder: Path) -> str:
    sources = b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))
    return f"{zlib.crc32(sources):08x}"


def blocks(n_rows: int, n_columns: int, pairs: int = _BLOCK_PAIRS) -> Iterator[np.ndarray]:
    """Runs of rows, each small enough to compare with every column at once."""
    size = max(1, pairs // max(n_columns, 1))
    return (np.arange(start, min(start + size, n_rows)) for start in range(0, n_rows, size))


@contextmanager
def progress(total: int | None, task: str, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished items. A bar appears only if the work is slow."""
    started, done, bar = time.monotonic(), 0, None

    def advance(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif done != total and time.monotonic() - started > QUIET_SECONDS:
            # Made late, not with tqdm's delay: in a notebook even a hidden bar opens widgets.
            from tqdm.auto import tqdm

            bar = tqdm(total=total, initial=done, desc=task, unit=f" {unit}", leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def in_parallel(
    function: Callable[..., Result],
    jobs: Sequence[tuple],
    n_jobs: int | None,
    task: str,
    unit: str,
    prefer: str = "threads",
) -> list[Result]:
    """Call a function on each tuple of arguments, in order, on joblib's current back end.

    Threads suit the kernels, which release the interpreter's lock, and need no copy of the data.
    """
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs, prefer=prefer, return_as="generator")
    results = []
    with progress(len(jobs), task, unit) as advance:
        for result in parallel(delayed(function)(*arguments) for arguments in jobs):
            results.append(result)
            advance(1)
    return results
