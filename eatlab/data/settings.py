"""Checks of the settings that users pass."""

from __future__ import annotations

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from eatlab.data.text import quoted, suggestion


def is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    if not is_whole(value) or value < least or (most is not None and value > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {quoted(value)}.")
    return int(value)


def limit(name: str, value: Any, least: int) -> int | None:
    """A whole number, or None for no limit."""
    return None if value is None else whole_number(name, value, least)


def workers(n_jobs: Any) -> int | None:
    if n_jobs is not None and (not is_whole(n_jobs) or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be a number of workers, -1 for all cores, or None, not {quoted(n_jobs)}."
        )
    return n_jobs


def share(name: str, value: Any, *, allow_zero: bool = False) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not 0 <= value <= 1 or (value == 0 and not allow_zero):
        span = "from 0 to 1" if allow_zero else "above 0 and at most 1"
        raise ValueError(f"{name} must be a number {span}, not {quoted(value)}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {quoted(value)}.")
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name}={quoted(value)} is not known. {suggestion(value, choices)}")
    return value


def choices(name: str, values: Any, known: Collection[str]) -> tuple[str, ...]:
    """One choice, or several."""
    values = [values] if isinstance(values, str) else values
    return tuple(choice(name, value, known) for value in values)


def generator(random_state: Any) -> np.random.Generator:
    """The source of randomness for a seed, for None, or for either kind of numpy generator."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31 - 1))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        whole_number("random_state", random_state, 0)
    return np.random.default_rng(random_state)
