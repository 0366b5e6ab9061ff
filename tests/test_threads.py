"""Iterative work keeps BLAS on one thread, and gives the user's setting back."""

import pytest
from threadpoolctl import ThreadpoolController

import eatlab as el
from eatlab._runtime import reporting_progress

DATA = el.simulate.industry(40, n_inputs=2, noise=0.05)


@pytest.fixture
def thread_counts():
    import scipy.linalg  # noqa: F401

    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=2):
        # One of cvxpy's solvers brings a BLAS that is built without threads.
        threaded = [library for library in blas.lib_controllers if library.num_threads == 2]
        if not threaded:
            pytest.skip("This BLAS has no setting for its threads.")
        yield lambda: {library.num_threads for library in threaded}


@pytest.mark.parametrize(
    "work",
    [
        lambda X, Y: el.SmoothFrontier().fit(X, Y),
        lambda X, Y: el.OrderM().fit(X.iloc[:, 0], Y, environment=X.iloc[:, 1]),
        lambda X, Y: el.bootstrap(el.DEA(), X, Y, n_resamples=20),
    ],
    ids=["smooth", "bandwidth", "bootstrap"],
)
def test_long_work_has_one_thread(work, thread_counts):
    during = {}
    with reporting_progress(lambda task, *_: during.update({task: thread_counts()})):
        work(DATA.X, DATA.Y)
    during.pop("Scoring", None)
    assert set().union(*during.values()) == {1} and thread_counts() == {2}


def test_interrupted_and_parallel_work_give_the_threads_back(thread_counts):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), reporting_progress(interrupt):
        el.SmoothFrontier().fit(DATA.X, DATA.Y)
    el.tune(el.EATBoost(), DATA.X, DATA.Y, {"learning_rate": [0.3, 0.5, 0.7]}, cv=2, n_jobs=3)
    assert thread_counts() == {2}
