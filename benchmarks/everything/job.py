"""A job is set up on some data, and returns the function to time."""

from typing import NamedTuple

from benchmarks.everything.tables import SHAPES

SIZES = (50, 500, 5000, 50_000)
# The most units for views, for resampling, and for methods that compare all pairs.
LARGE = 5000


class Job(NamedTuple):
    """`largest` is the most units to try, and `peers` are the jobs that this one is set against."""

    prepare: object
    largest: int = SIZES[-1]
    peers: tuple[str, ...] = ()
    shapes: tuple[str, ...] = SHAPES


class Peak(NamedTuple):
    """What a job returns if it runs in a process of its own."""

    megabytes: float


def call(function, **options):
    return Job(lambda d: lambda: function(d), **options)


def after(fit, function, **options):
    """Time only what follows a fit."""

    def prepare(d):
        fitted = fit(d)
        return lambda: function(fitted, d)

    return Job(prepare, **options)


def fitting(make):
    return lambda d: make().fit(d.X, d.Y)
