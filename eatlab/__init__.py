"""Teach and explore efficiency analysis: frontier trees, FDH and DEA.

>>> import eatlab as el
>>> data = el.datasets.load("schools")
>>> scores = el.EAT().fit(data.X, data.Y).efficiency()
>>> bool((scores.score >= 1).all())
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eatlab import datasets, plots, simulate, widgets
    from eatlab.data.missing import drop_incomplete
    from eatlab.data.reading import read_table
    from eatlab.efficiency.measures.custom import measure
    from eatlab.efficiency.observed import DEA, FDH
    from eatlab.efficiency.scores import Scores
    from eatlab.reports.checks import check
    from eatlab.reports.comparison import compare
    from eatlab.reports.export import export
    from eatlab.reports.saving import load, save
    from eatlab.trees.boosting import EATBoost
    from eatlab.trees.eat import CEAT, EAT
    from eatlab.trees.forest import RFEAT
    from eatlab.trees.tuning import tune
    from eatlab.widgets.data_explorer import explore

__version__ = "0.1.0"
__all__ = [
    "CEAT",
    "DEA",
    "EAT",
    "FDH",
    "RFEAT",
    "EATBoost",
    "Scores",
    "check",
    "compare",
    "datasets",
    "drop_incomplete",
    "explore",
    "export",
    "load",
    "measure",
    "plots",
    "read_table",
    "save",
    "simulate",
    "tune",
    "widgets",
]

# Each name loads its module on first use, so that a student waits only for what a lesson needs.
_HOMES = {
    "CEAT": "trees.eat",
    "DEA": "efficiency.observed",
    "EAT": "trees.eat",
    "EATBoost": "trees.boosting",
    "FDH": "efficiency.observed",
    "RFEAT": "trees.forest",
    "Scores": "efficiency.scores",
    "compare": "reports.comparison",
    "measure": "efficiency.measures.custom",
    "tune": "trees.tuning",
    "check": "reports.checks",
    "drop_incomplete": "data.missing",
    "explore": "widgets.data_explorer",
    "export": "reports.export",
    "load": "reports.saving",
    "read_table": "data.reading",
    "save": "reports.saving",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"eatlab.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"eatlab.{name}")
    raise AttributeError(f"module 'eatlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
