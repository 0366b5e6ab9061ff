"""Each view in real JupyterLab, with real clicks, keys and drags."""

import pytest
from playwright.sync_api import expect

import eatlab as el

expect.set_options(timeout=20_000)


def button(view, name):
    return view.get_by_role("button", name=name, exact=True).first


def test_step_open_a_node_and_play(notebook):
    view = notebook.run("w = tree.explore(); w")
    view.locator('[data-node="4"]').click()
    expect(view.locator(".eatlab-card")).to_contain_text("unit Hiroshima")
    assert notebook.value("w.animation.node_id") == 4

    button(view, "Reset").click()
    expect(view.locator("output").first).to_contain_text("Split 0 of 28")
    button(view, "Play").click()
    expect(view.locator("output").first).to_contain_text("Split 2 of")
    button(view, "Pause").click()
    view.get_by_label("DEA").check()
    expect(view.locator(".eatlab-plot .legend")).to_contain_text("DEA")

    view.locator('[data-node="1"]').click()
    button(view.locator(".eatlab-card"), "n_fulltime_staff").click()
    expect(view).to_contain_text("n_fulltime_staff < 440 removes the most error")
    assert notebook.value("w.step") == 1


def test_the_tree_by_keyboard_with_folding_and_download(notebook):
    view = notebook.run(
        "w = widgets.TreeGraph(el.EAT(2, max_leaves=30).fit(schools.X, schools.Y)); w"
    )
    view.get_by_role("tree").focus()
    for key in ("ArrowDown", "ArrowRight", "b", "ArrowLeft", "Enter"):
        notebook.page.keyboard.press(key)
    expect(view.locator('[data-node="2"]')).to_have_attribute("aria-expanded", "false")
    assert notebook.value("w.node_id") == 2
    assert notebook.page.locator(".jp-Cell").count() == 1
    view.locator('[data-fold="2"]').click()
    expect(view.locator('[data-node="4"]')).to_be_visible()
    boxes = view.locator(".node .box").evaluate_all(
        "boxes => boxes.map(box => box.getBoundingClientRect())"
    )
    for k, a in enumerate(boxes):
        assert not any(
            a["left"] < b["right"] and b["left"] < a["right"] and a["top"] == b["top"]
            for b in boxes[:k]
        )
    button(view, "Fit").click()
    assert view.get_by_role("tree").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")
    with notebook.page.expect_download() as download:
        button(view, "SVG").click()
    assert "#2  n = " in download.value.path().read_text("utf-8")


def test_dragging_the_threshold(notebook):
    view = notebook.run("w = widgets.SplitStepper(tree); w")
    canvas = view.locator("canvas").first
    notebook.drag(notebook.at(canvas, 440, 2e6), notebook.at(canvas, 745, 2e6))
    expect(view).to_contain_text("Threshold 749")
    expect(view).to_contain_text("more than the best. Here the left level is 1,842,425")
    view.get_by_label("Threshold").press("ArrowRight")
    assert notebook.value("w.threshold") == 1457


def test_clicking_units_and_boxes_and_zooming(notebook):
    view = notebook.run(
        "w = widgets.FrontierAnimation(el.EAT().fit(frame[['n_fulltime_staff', 'n_books']], Y)); w"
    )
    canvas = view.locator("canvas")
    notebook.page.mouse.click(*notebook.at(canvas, 1400, 5e6))
    assert notebook.value("w.node_id == int(w.tree.apply([[1400, 5e6]]).iloc[0]) > 1")
    place = notebook.value("frame.loc['Osaka', ['n_fulltime_staff', 'n_books']].tolist()")
    notebook.page.mouse.click(*notebook.at(canvas, *place))
    expect(view.get_by_label("Unit")).to_have_value("Osaka")
    before = notebook.at(canvas, 300, 9e6)
    notebook.drag(notebook.at(canvas, 40, 2e6), notebook.at(canvas, 400, 1e7))
    notebook.page.wait_for_timeout(200)
    assert notebook.at(canvas, 300, 9e6)[0] > before[0] + 200


def test_choosing_a_size_on_the_pruning_path(notebook):
    view = notebook.run("w = tree.explore(tab='pruning'); w")
    view.locator(".bqplot .dot").last.click(force=True)
    expect(view.locator("output").first).to_contain_text("29 leaves")


def test_the_score_explorer(notebook):
    view = notebook.run("w = tree.efficiency().explore(); w")
    view.get_by_placeholder("Search").fill("osak")
    button(view, "Osaka").click()
    expect(view).to_contain_text("Osaka scores 2.19")
    view.get_by_label("Model").select_option("FDH")
    view.get_by_role("tab", name="Program").click()
    expect(view.locator("tr.chosen math").first).to_contain_text("Aichi")
    view.get_by_label("Measure").select_option("radial_input")
    view.get_by_role("tab", name="Code").click()
    expect(view.locator("pre")).to_contain_text("cp.Minimize(theta)")


def test_the_sandbox(notebook):
    view = notebook.run("w = widgets.Sandbox(); w")
    canvas, start = view.locator("canvas"), notebook.value("w.points.iloc[3].tolist()")
    notebook.drag(notebook.at(canvas, *start), notebook.at(canvas, 3, 9.5))
    assert notebook.value("w.points.iloc[3].tolist()") == pytest.approx([3, 9.5], abs=0.05)
    notebook.page.mouse.click(*notebook.at(canvas, 9, 1))
    assert notebook.value("len(w.points)") == 31
    button(view, "Delete").click()
    assert notebook.value("len(w.points)") == 30
    for _ in range(3):
        button(view, "Undo").click()
    expect(button(view, "Undo")).to_be_disabled()
    assert notebook.value("w.points.iloc[3].tolist()") == start


def test_adding_trees_and_opening_one(notebook):
    view = notebook.run("w = el.RFEAT().fit(X, Y).explore(n_trees=1); w")
    button(view, "Forward").click()
    button(view, "Open tree 2").click()
    expect(view.get_by_role("tree")).to_be_visible()
    expect(view).to_contain_text("Tree 2, grown on a bootstrap sample")


def test_an_exercise(notebook):
    view = notebook.run("w = widgets.Exercise(el.EAT(max_leaves=2).fit(X, Y), 'level'); w")
    assert "set by unit" not in view.inner_html()
    view.get_by_label("Answer").fill("3,398,821")
    view.get_by_label("Answer").press("Enter")
    expect(view).to_contain_text("That is the parent's level")
    view.get_by_label("Answer").fill("1276775")
    button(view, "Check").click()
    expect(view).to_contain_text("Right.")


def test_uploading_a_file_with_markup_in_its_names(notebook, tmp_path):
    name = "<i>x</i> $a$ é"
    (tmp_path / "mine.csv").write_text(f"unit;{name};y\n<b>A</b>;1,5;2\nB;2;5\nC;3;4\n", "cp1252")
    view = notebook.run("w = el.explore(); w")
    with notebook.page.expect_file_chooser() as chooser:
        view.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(view.locator("pre")).to_contain_text(f"X = frame[['{name}']]")
    expect(view.locator(".eatlab-card")).to_contain_text("<b>A</b>, B, C")
    view.get_by_label("Model").first.select_option(label="DEA")
    expect(view.locator("pre").last).to_contain_text("el.DEA()")
    expect(view.locator("table").first).to_contain_text(name)
    assert not view.locator("mjx-container, td i:not(.range i)").count()


@pytest.mark.parametrize(
    "code",
    [
        "tree.explore(tab='split')",
        "el.EAT().fit(schools.X, schools.Y).explore()",
        "tree.efficiency().explore()",
        "widgets.Sandbox()",
        "el.EATBoost(9).fit(X, Y).explore()",
    ],
)
def test_views_fit_a_laptop_and_a_narrow_pane(notebook, code):
    view = notebook.run(code)
    expect(view.locator("canvas").first).to_be_visible()
    assert view.bounding_box()["height"] <= 650
    notebook.command("application:toggle-left-area")
    notebook.page.set_viewport_size({"width": 560, "height": 1000})
    notebook.page.wait_for_timeout(500)
    is_inside = view.evaluate(
        "view => view.clientWidth < 500 && view.scrollWidth <= view.clientWidth + 1"
    )
    notebook.page.set_viewport_size({"width": 1280, "height": 1000})
    notebook.command("filebrowser:activate")
    assert is_inside


def test_running_a_cell_again_frees_its_last_view(notebook):
    count = (
        "sum(isinstance(w, Widget) and w.comm is not None for w in __import__('gc').get_objects())"
    )
    counts = []
    for _ in range(3):
        notebook.run("tree.explore()")
        counts.append(notebook.value(count))
    assert counts[0] == counts[2] > 0


def test_the_exported_page_works_offline(browser, libraries, tmp_path):
    X, Y = (table.rename({"Hiroshima": "</script><b>H"}) for table in libraries)
    path = el.EAT().fit(X, Y).explore().to_html(tmp_path / "tree.html")
    page, events = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.goto(path.as_uri())
    page.locator('[data-node="4"]').click()
    expect(page.locator("#card")).to_contain_text("unit </script><b>H")
    button(page, "Reset").click()
    expect(page.locator("#sentence")).to_contain_text("starts as one leaf")
    button(page, "Play").click()
    expect(page.locator("#transport")).to_contain_text("Split 2 of")
    assert events == [path.as_uri()]


def test_plots_follow_the_theme(notebook):
    canvas = notebook.run("widgets.FrontierAnimation(tree)").locator("canvas").element_handle()
    # The strip at the left holds only the axis title.
    brightest = """canvas => Math.max(
      ...canvas.getContext("2d").getImageData(0, 0, 14, 300).data.filter((_, k) => k % 4 === 0))"""
    for theme, test in (("Dark", "> 200"), ("Light", "< 100")):
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        notebook.page.wait_for_function(f"{brightest} {test}", arg=canvas)
