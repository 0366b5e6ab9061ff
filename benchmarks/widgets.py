"""What a step costs, in the kernel and in the browser. Run: python -m benchmarks.widgets"""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import eatlab as el
from tests.browser import lab

# From a slider's input event until the plot has been painted again.
TIME_STEPS = """async view => {
  const slider = view.querySelector(".eatlab-slider input"), times = [];
  for (let step = 1; step <= 25; step++) {
    const painted = new Promise(done => view.addEventListener("painted", done, {once: true}));
    const start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    await painted;
    times.push(performance.now() - start);
    await new Promise(done => setTimeout(done, 150));
  }
  return times;
}"""


def kernel_times(view):
    """The first steps, which split the largest nodes, and then steps all along the sequence."""
    times = []
    for step in [*range(1, 16), *np.linspace(16, view.n_steps, 15).astype(int)]:
        start = time.perf_counter()
        view.step = step
        times.append(1e3 * (time.perf_counter() - start))
        assert not view.problem, view.problem
    view.close()
    return times


def show(job, times):
    print(f"{job:<52}median {np.median(times):6.1f} ms   worst {max(times):6.1f} ms", flush=True)


def in_the_kernel(n):
    for m in (1, 2, 6):
        data = el.simulate.single_output(n, 3 if m == 2 else m)
        tree = el.EAT().fit(data.X.iloc[:, :m], data.Y)
        for kind in (
            el.widgets.SplitStepper,
            el.widgets.FrontierAnimation,
            el.widgets.TreeExplorer,
        ):
            show(f"kernel, {kind.__name__}, {n:,} × {m}", kernel_times(kind(tree)))


def in_the_browser(sizes):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        lab.write_notebook(Path(folder, "steps.ipynb"), [""])
        with lab.serving(Path(folder)) as address:
            notebook = lab.Notebook(
                lab.launch(playwright, lab.find_chromium()), address("steps.ipynb")
            )
            for n in sizes:
                for kind in ("SplitStepper", "FrontierAnimation", "TreeExplorer"):
                    view = notebook.run(
                        f"import eatlab as el; d = el.simulate.single_output({n}, 1)\n"
                        f"el.widgets.{kind}(el.EAT().fit(d.X, d.Y), step=0)"
                    )
                    notebook.page.wait_for_timeout(1500)
                    show(f"slider to paint, {kind}, {n:,} × 1", view.evaluate(TIME_STEPS))
            runs = []
            for _ in range(100):
                start = time.perf_counter()
                notebook.run("d = el.datasets.load('schools'); el.EAT().fit(d.X, d.Y).explore()")
                runs.append(1e3 * (time.perf_counter() - start))
            show("running a cell with an explorer, runs 2 to 11", runs[1:11])
            show("running a cell with an explorer, runs 91 to 100", runs[-10:])


if __name__ == "__main__":
    for size in (1_000, 20_000):
        in_the_kernel(size)
    in_the_browser((1_000, 100_000))
