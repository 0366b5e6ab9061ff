"""Every lesson runs from top to bottom, and its prose is true of its cells."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from eatlab import lessons
from tests.browser.lab import free_port

CLAIMS = {
    "01-first-frontier": """
assert (len(X), tree.n_leaves_, tree.node(3).n, tree.node(1).threshold) == (47, 3, 6, 440)
assert (tree.node(4).b.item(), tree.node(4).y.item()) == (223, 843_027)
assert round(scores.score["Kyoto"], 2) == 2.82 and scores.slacks.loc["Kyoto"].iloc[0] > 0
assert (scores.score == 1).sum() == 3 and scores.weakly_efficient["Tokyo"]
summary = el.compare(models).summary
assert list(summary["efficient"][1:]) == [9, 5]
assert abs(summary["mean"]["EAT"] - summary["mean"]["DEA"]) < 0.1
""",
    "02-pisa-study": """
assert sorted(small.frontier_levels()["S_PISA"]) == [428, 478, 551]
assert list(frame.attrs["dropped"]) == ["ESP"] and len(X) == 71
assert list(importance.index[[0, 3]]) == ["AAE", "GDP_PPP"] and (importance >= 85).sum() == 5
assert trials["num_stop"][trials["rmse"].idxmin()] == 3 and tree.num_stop == 7
agreement = seven.correlations["radial_output"]
assert agreement["russell_output"] > 0.9
assert agreement[["radial_input", "russell_input"]].max() < 0.7
assert on_frontier[13] == {"FDH": 61, "DEA": 33, "EAT": 18}
assert abs(forest.oob_curve_[50] / forest.oob_error_ - 1) < 0.1
assert forest.oob_curve_[1] > 1.1 * forest.oob_error_
""",
    "03-spreadsheet-to-report": """
assert list(frame.attrs["dropped"]) == ["Total"] and len(frame) - len(complete) == 2
assert [finding.kind for finding in el.check(X, Y)] == ["unequal_outputs"]
assert X["Staff"].equals(el.datasets.load("libraries").frame["n_fulltime_staff"][X.index])
from eatlab.cli import main
words = "score messy-libraries.csv --model dea --measure radial_input --drop-incomplete -o a.xlsx"
assert main(words.split()) == 0
""",
}
NO_PROBLEMS = """
import gc
views = [item for item in gc.get_objects() if isinstance(item, el.widgets.View)]
assert not [view.problem for view in views if view.problem]
"""


def run(name, folder, before="", after=""):
    lessons.copy_lessons(folder)
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    notebook.cells = [
        nbformat.v4.new_code_cell(before),
        *notebook.cells,
        nbformat.v4.new_code_cell(after),
    ]
    return NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()


@pytest.mark.parametrize("name", CLAIMS)
def test_lesson(name, tmp_path, request):
    if "pisa" in name:
        request.getfixturevalue("pisa")
    notebook = run(name, tmp_path, after=CLAIMS[name] + NO_PROBLEMS)
    outputs = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any(
        "image/png" in data and "application/vnd.jupyter.widget-view+json" in data
        for data in outputs
    )


def test_every_lesson_is_tested(root):
    assert {path.stem for path in (root / "tutorials").glob("*.ipynb")} == set(CLAIMS)


def test_the_pisa_lesson_says_plainly_when_it_has_no_data(tmp_path, monkeypatch):
    monkeypatch.setenv("EATLAB_DATA", str(tmp_path / "empty"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    nowhere = f"import eatlab; eatlab.datasets.PISA_URL = 'http://127.0.0.1:{free_port()}/'"
    with pytest.raises(CellExecutionError, match="The PISA data could not be downloaded"):
        run("02-pisa-study", tmp_path, before=nowhere)
