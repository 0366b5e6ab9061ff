"""Live views for Jupyter. Each works alone, and keeps its state in traits that can be linked."""

from eatlab.widgets.animation import FrontierAnimation
from eatlab.widgets.card import NodeCard
from eatlab.widgets.data_explorer import DataExplorer
from eatlab.widgets.ensemble import EnsembleExplorer
from eatlab.widgets.exercise import Exercise, Question
from eatlab.widgets.graph import TreeGraph
from eatlab.widgets.network import NetworkGraph
from eatlab.widgets.outliers import OutlierExplorer
from eatlab.widgets.panel import PanelExplorer
from eatlab.widgets.partial import PartialExplorer
from eatlab.widgets.pruning import PruningPath
from eatlab.widgets.ranges import IntervalExplorer, IntervalRanking
from eatlab.widgets.sandbox import Sandbox
from eatlab.widgets.score_explorer import ScoreExplorer
from eatlab.widgets.stepper import SplitStepper
from eatlab.widgets.tree_explorer import TreeExplorer
from eatlab.widgets.view import View, link
from eatlab.widgets.window import WindowExplorer

__all__ = [
    "DataExplorer",
    "EnsembleExplorer",
    "Exercise",
    "FrontierAnimation",
    "IntervalExplorer",
    "IntervalRanking",
    "NetworkGraph",
    "NodeCard",
    "OutlierExplorer",
    "PanelExplorer",
    "PartialExplorer",
    "PruningPath",
    "Question",
    "Sandbox",
    "ScoreExplorer",
    "SplitStepper",
    "TreeExplorer",
    "TreeGraph",
    "View",
    "WindowExplorer",
    "link",
]
