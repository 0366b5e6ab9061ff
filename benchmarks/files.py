"""Reading beside pandas. Run: python -m benchmarks.files"""

import tempfile
from pathlib import Path

import pandas as pd

import eatlab as el
from benchmarks.timing import report, seconds


def main(folder, n=100_000):
    frame = el.simulate.single_output(n, 6).frame.round(4)
    frame.index = pd.Index([f"Büro {k}" for k in range(n)], name="unit")
    frame[["x1", "x2", "x3"]] *= 1000
    styles = {
        "plain": ({}, {}),
        "semicolons, Windows": ({"sep": ";", "decimal": ",", "encoding": "cp1252"},) * 2,
        "thousands separators": ({"float_format": "{:,.4f}".format}, {"thousands": ","}),
        "placeholders": ({"na_rep": "?"}, {"na_values": "?"}),
    }
    path = folder / "units.csv"
    for name, (writing, reading) in styles.items():
        frame.mask((frame > 9.99) & (name == "placeholders")).to_csv(path, **writing)
        times = seconds(
            lambda: el.read_table(path), lambda told=reading: pd.read_csv(path, index_col=0, **told)
        )
        report(f"read_table beside read_csv, {name}", *times, 3)

    panel = pd.MultiIndex.from_product([frame.index[: n // 10], range(2010, 2020)])
    frame.set_axis(panel.set_names(["firm", "year"])).to_csv(path)
    times = seconds(lambda: el.read_table(path), lambda: pd.read_csv(path, index_col=[0, 1]))
    report("read_table beside read_csv, a panel", *times, 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
