"""Checks, exports and the command."""

import html
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from python_calamine import CalamineWorkbook
from sklearn.model_selection import KFold

import eatlab as el
from eatlab import cli, lessons

NAMES = ["=1+1", "<script>alert(1)</script>", r"50% & \input{x}_$", "[a]", "007", "@SUM(A1)"]


@pytest.fixture(scope="module")
def scores():
    frame = pd.DataFrame({"=x": [1.0, 2, 3, 4, 5, 6], "<b>y": [2.0, 1, 5, 4, 9, 3]}, NAMES)
    return el.EAT(2).fit(frame["=x"], frame["<b>y"]).efficiency()


def kinds(X, Y):
    return {finding.kind for finding in el.check(X, Y)}


def test_each_check_fires_on_its_fault_alone():
    data = el.simulate.single_output(200, 3)
    X, Y = data.X, data.Y
    assert kinds(X, Y) == set()
    assert "few_units" in kinds(X[:9], Y[:9])
    assert kinds(X.assign(x3=11 - X["x3"]), Y) == {"falling_input"}
    assert kinds(X.assign(x1=X["x1"].where(X.index != 5, 0)), Y) == {"zeros"}
    assert kinds(X, Y.assign(y2=1000 * Y["y1"])) == {"unequal_outputs"}
    typo = Y["y1"].mask(X.index == X.sum(axis=1).idxmin(), 70)
    assert f"Unit {X.sum(axis=1).idxmin()} sets most" in repr(el.check(X, typo))
    assert kinds(X, Y.where(Y > 3)) == {"data"}


def test_a_workbook_has_scores_first_and_no_formulas(scores, tmp_path):
    book = CalamineWorkbook.from_path(scores.to_excel(tmp_path / "out.xlsx"))
    assert book.sheet_names == ["scores", "targets", "slacks", "peers", "nodes", "settings"]
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows[1:]] == NAMES
    assert_allclose([row[1] for row in rows[1:]], scores.score)
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_csv_and_latex_keep_names_as_text(scores, tmp_path):
    table = pd.read_csv(scores.to_csv(tmp_path / "out.csv", "targets"), index_col=0)
    assert (table.index[0], table.index[-1], table.columns[0]) == ("'=1+1", "'@SUM(A1)", "'=x")
    assert_allclose(table, scores.targets)
    latex = scores.to_latex()
    assert r"50\% \& \textbackslash{}input\{x\}\_\$ & 1.0000" in latex
    assert "\n{[}a] &" in latex
    assert r"$\infty$" in el.export(scores.model, tmp_path / "nodes.tex").read_text()


def cases(schools):
    gases, rice = el.datasets.load("emissions"), el.datasets.load("rice")
    X, Y = schools.X, schools.Y
    yield (
        el.EAT(3, cv=KFold(3))
        .fit(X, Y)
        .at(4)
        .convex()
        .efficiency(X[:5] * 1.1, Y[:5], "sbm", fixed=X.columns[:1])
    )
    yield (
        el.DEA("crs")
        .fit(gases.X, gases.Y, bads=gases.bads)
        .efficiency(measure="directional", direction="mean")
    )
    yield el.FDH().fit(rice.X, rice.Y).efficiency(measure="cost", input_prices=rice.input_prices)
    yield el.RFEAT(4).fit(X, Y).efficiency(measure="additive", exact=False)


def test_the_reports_code_gives_its_scores(schools, scores, tmp_path):
    for result in (scores, *cases(schools)):
        page = result.to_html(tmp_path / "report.html").read_text("utf-8")
        assert not re.search(r"<script|<b>|src=\"(?!data:)|href=", page)
        exec("\n".join(map(html.unescape, re.findall("<pre>(.*?)</pre>", page, re.S))), names := {})
        assert_allclose(names["scores"].score, result.score)
        assert list(names["scores"].score.index) == list(result.score.index)


@pytest.fixture
def sheet(tmp_path, schools):
    schools.frame.to_csv(tmp_path / "schools.csv", sep=";", decimal=",")
    return [
        str(tmp_path / "schools.csv"),
        "--inputs",
        "teachers, parent_time",
        "--outputs",
        "maths",
    ]


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ([], el.EAT()),
        (["--model", "dea", "--rts", "crs"], el.DEA("crs")),
        (["--model", "rfeat"], el.RFEAT()),
    ],
)
def test_the_command_prints_the_librarys_scores(sheet, schools, capsys, flags, model):
    assert cli.main(["score", *sheet, *flags, "--measure", "radial_input"]) == 0
    printed = [
        float(line.split()[1]) if "optimal" in line else np.nan
        for line in capsys.readouterr().out.splitlines()[2:]
    ]
    model.fit(schools.X[["teachers", "parent_time"]], schools.Y["maths"])
    assert_allclose(printed, model.efficiency(measure="radial_input").score, atol=1e-6)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--outputs", "math"], "Did you mean 'maths'?"),
        (["--rts", "crs"], "--model fdh or dea"),
        (["-o", "{file}"], "is the input file"),
        (["-o", "out.pdf"], "no known format"),
        (["--decimal", "."], "not a number"),
    ],
)
def test_the_command_fails_in_one_line(sheet, capsys, flags, words, tmp_path):
    before = (tmp_path / "schools.csv").read_bytes()
    assert cli.main(["score", *sheet, *(flag.format(file=sheet[0]) for flag in flags)]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert words in error
    assert (tmp_path / "schools.csv").read_bytes() == before


def test_the_command_uses_marked_roles_and_lists_dropped_units(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("DMU,(I)x,(O)y,note\nA,1,2,\nB,?,3,\nC,2,1,fine\n")
    assert cli.main(["score", str(file)]) == 1
    assert "--drop-incomplete" in capsys.readouterr().err
    assert cli.main(["score", str(file), "--drop-incomplete", "-o", str(tmp_path / "b.XLSX")]) == 0
    assert "Dropped 'B'" in capsys.readouterr().err
    assert list(el.read_table(tmp_path / "b.XLSX", sheet="scores")["score"]) == [1, 2]


def test_copying_the_lessons_keeps_a_students_edits(tmp_path):
    first = lessons.copy_lessons(tmp_path / "class")
    first.write_text("mine")
    assert lessons.copy_lessons(tmp_path / "class").read_text() == "mine"
    assert first.name.startswith("01")
