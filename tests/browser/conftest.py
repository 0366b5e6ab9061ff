import os

import pytest

from tests.browser import lab

SETUP = """
import eatlab as el, pandas as pd
from eatlab import widgets
from ipywidgets import Widget
frame = el.datasets.load("libraries").frame
X, Y = frame[["n_fulltime_staff"]], frame[["n_registered_users"]]
tree, schools = el.EAT().fit(X, Y), el.datasets.load("schools")
widgets.NodeCard(tree)
"""


@pytest.fixture(scope="session")
def browser():
    executable = lab.find_chromium()
    if executable is None:
        reason = "Chromium is not on PATH, and EATLAB_CHROMIUM does not name it"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield lab.launch(playwright, executable)


@pytest.fixture(scope="session")
def shared_notebook(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    lab.write_notebook(folder / "views.ipynb", [""])
    with lab.serving(folder) as address:
        notebook = lab.Notebook(browser, address("views.ipynb"))
        notebook.run(SETUP)
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    """Fails the test on any error in the page's console or in the kernel."""
    yield shared_notebook
    shared_notebook.page.set_viewport_size({"width": 1280, "height": 1000})
    shared_notebook.check()
