"""Take the pictures of docs/gallery.md in a real JupyterLab: python -m tests.browser.gallery

Each picture there is followed by the line of code that shows it, after the page's first block.
"""

import io
import re
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import lab

DOCS = Path(__file__).parents[2] / "docs"


def examples():
    """The code that the page starts with, and each picture's file with its own code."""
    text = (DOCS / "gallery.md").read_text("utf-8")
    setup = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    return setup, re.findall(r"\]\((images/\S+)\)\s+```python\n(.*?)```", text, re.DOTALL)


if __name__ == "__main__":
    setup, pictures = examples()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        lab.write_notebook(Path(name) / "gallery.ipynb", [""])
        with lab.serving(Path(name)) as address:
            browser = lab.launch(playwright)
            notebook = lab.Notebook(browser, address("gallery.ipynb"), width=1360)
            for file, code in pictures:
                view = notebook.run(setup + code)
                notebook.page.wait_for_timeout(2000)
                Image.open(io.BytesIO(view.screenshot())).convert("RGB").quantize(
                    128, dither=0
                ).save(DOCS / file, optimize=True)
