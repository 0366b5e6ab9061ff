"""Time `eatlab app` on 1,000 units, in Chromium: `python -m benchmarks.app`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

import eatlab as el
from tests.browser import lab

# From the change of the menu to the frame that shows the new scores.
CHANGE = """async ([menu, index]) => {
  const started = performance.now(), page = menu.closest(".eatlab-page");
  menu.selectedIndex = index;
  menu.dispatchEvent(new Event("change", { bubbles: true }));
  while (page.hasAttribute("aria-busy")) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def cpu_seconds(process):
    return sum(sum(part.cpu_times()[:2]) for part in (process, *process.children(recursive=True)))


def time_changes(page, server):
    page.get_by_role("button", name="Results", exact=True).click()
    page.get_by_role("combobox", name="Model").select_option(label="DEA")
    menu = page.get_by_role("combobox", name="Returns to scale").element_handle()
    before, places = cpu_seconds(server), [1, 2, 3, 0] * 3
    times = [page.evaluate(CHANGE, [menu, place]) for place in places]
    each = 1000 * (cpu_seconds(server) - before) / len(places)
    median = statistics.median(times)
    print(f"A change: median {median:.0f} ms, longest {max(times):.0f} ms, {each:.0f} ms of CPU")


def main():
    data = el.simulate.single_output(1000, 3)
    frame = data.X.add_prefix("(I)").join(data.Y.add_prefix("(O)"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        frame.to_csv(file := Path(folder, "units.csv"), index=False)
        page = lab.launch(playwright).new_page()
        page.set_default_timeout(120_000)
        started = time.perf_counter()
        command = [sys.executable, "-m", "eatlab", "app", str(file), "--no-browser"]
        server = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            page.goto(server.stdout.readline().split()[-1])
            page.get_by_text("1,000 rows").wait_for()
            seconds = time.perf_counter() - started
            print(f"Opening: {seconds:.1f} s, {cpu_seconds(server):.1f} s of CPU")
            time_changes(page, server)
        finally:
            server.terminate()
            server.wait(60)


if __name__ == "__main__":
    main()
