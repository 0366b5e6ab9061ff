"""What every exercise shares."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from eatlab.data import settings
from eatlab.data.text import number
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
    """A question, and how to judge an answer to it."""

    question: str
    hints: list[str]
    solution: str
    answer: Any

    def check(self, answer: Any) -> Feedback:
        if answer is None or (isinstance(answer, str) and not answer.strip()):
            return Feedback(False, "Type an answer first.")
        try:
            return self._judge(answer)
        except ValueError as error:
            return Feedback(False, str(error))

    def _judge(self, answer: Any) -> Feedback:
        raise NotImplementedError


class GivenAnswer(Task):
    def __init__(
        self,
        question: str,
        answer: Any,
        hints: Iterable[str],
        solution: str,
        mistakes: Mapping[Any, str],
        tolerance: float,
    ) -> None:
        self.question, self.answer, self.mistakes = question, answer, mistakes
        self.hints = [hints] if isinstance(hints, str) else list(hints)
        self.tolerance = (
            0
            if settings.is_whole(answer)
            else settings.share("tolerance", tolerance, allow_zero=True)
        )
        self.solution = f"{number(answer, 4)}. {solution}".strip()

    def _judge(self, answer: Any) -> Feedback:
        if isinstance(self.answer, Real):
            feedback = diagnose(
                as_number(answer), float(self.answer), list(self.mistakes.items()), self.tolerance
            )
        else:
            known = {str(key).casefold(): f"Not yet. {why}" for key, why in self.mistakes.items()}
            typed = str(answer).strip().casefold()
            feedback = Feedback(typed == str(self.answer).casefold(), known.get(typed, "Not yet."))
        return Feedback(True, f"Right: {self.solution}") if feedback else feedback


class TreeTask(Task):
    """The answer comes from a fitted tree. The seed picks the variant."""

    # What the student sees: a scene, or else the tree's graph.
    scene: Scene | None = None

    def __init__(self, tree: EAT, seed: int) -> None:
        self.units, self.growth, self.tree = tree.fitted_units(), tree.growth_, tree
        self.rng = settings.generator(seed)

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
