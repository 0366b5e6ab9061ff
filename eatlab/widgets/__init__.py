"""Live views for Jupyter. Each works alone, and keeps its state in traits that can be linked."""

from eatlab.widgets.animation import FrontierAnimation
from eatlab.widgets.card import NodeCard
from eatlab.widgets.data_explorer import DataExplorer
from eatlab.widgets.ensemble import EnsembleExplorer
from eatlab.widgets.exercise import Exercise
from eatlab.widgets.graph import TreeGraph
from eatlab.widgets.pruning import PruningPath
from eatlab.widgets.sandbox import Sandbox
from eatlab.widgets.score_explorer import ScoreExplorer
from eatlab.widgets.stepper import SplitStepper
from eatlab.widgets.tree_explorer import TreeExplorer
from eatlab.widgets.view import View, link

__all__ = [
    "DataExplorer",
    "EnsembleExplorer",
    "Exercise",
    "FrontierAnimation",
    "NodeCard",
    "PruningPath",
    "Sandbox",
    "ScoreExplorer",
    "SplitStepper",
    "TreeExplorer",
    "TreeGraph",
    "View",
    "link",
]
