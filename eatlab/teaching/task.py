"""What every exercise shares."""

from __future__ import annotations

import math
import re
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from eatlab.data import settings
from eatlab.plots.scene import Scene
from eatlab.trees.eat import EAT


class Feedback(NamedTuple):
    is_right: bool
    text: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.text


class Task:
    """A question whose answer comes from the model. The seed picks the variant."""

    question: str
    hints: list[str]
    solution: str
    answer: Any
    # What the student sees: a scene, or else the tree's graph.
    scene: Scene | None = None

    def __init__(self, tree: EAT, seed: int) -> None:
        self.units, self.growth, self.tree = tree.fitted_units(), tree.growth_, tree
        self.rng = settings.generator(seed)

    def check(self, answer: Any) -> Feedback:
        if answer is None or (isinstance(answer, str) and not answer.strip()):
            return Feedback(False, "Type an answer first.")
        try:
            return self._judge(answer)
        except ValueError as error:
            return Feedback(False, str(error))

    def _judge(self, answer: Any) -> Feedback:
        raise NotImplementedError

    def _any(self, choices: Any, what: str) -> int:
        if not len(choices):
            raise ValueError(f"This tree has no {what} to ask about. Fit it on more units.")
        return int(self.rng.choice(np.asarray(choices)))


def as_number(answer: Any) -> float:
    """A number as a student types it: 1,250.5 or 1,25 or #7."""
    if isinstance(answer, Real) and math.isfinite(answer):
        return float(answer)
    text = re.sub(r"[\s#]", "", str(answer)).replace("−", "-")
    is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    text = text.replace(",", "" if is_grouped else ".")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise ValueError(f"{str(answer)!r} is not a number. Type digits only, such as 12.5.")
    return float(text)


def diagnose(
    value: float, right: float, mistakes: list[tuple[float, str]], tolerance: float
) -> Feedback:
    """Right if the value is near the answer, and nearer to it than to any known mistake."""
    known = [
        (right, ""),
        *((wrong, why) for wrong, why in mistakes if not math.isclose(wrong, right)),
    ]
    nearest, why = min(known, key=lambda pair: abs(pair[0] - value))
    if abs(nearest - value) > tolerance * abs(nearest):
        return Feedback(False, f"Not yet: that is too {'low' if value < right else 'high'}.")
    return Feedback(not why, f"Not yet. {why}" if why else "Right.")
