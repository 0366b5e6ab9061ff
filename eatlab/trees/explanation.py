"""One step of growth, in a sentence."""

from __future__ import annotations

from eatlab.data.text import counted, number
from eatlab.trees.candidates import Curve
from eatlab.trees.eat import EAT
from eatlab.trees.kernel import TIE
from eatlab.trees.node import rule


def explain_root(tree: EAT) -> str:
    units = tree.sample_
    levels = ", ".join(map(number, tree.growth_.router.level[0]))
    ending = "Step forward to split it." if tree.growth_.n_leaves > 1 else "It cannot be split."
    return (
        f"The tree starts as one leaf with all {counted(len(units), 'unit')}, and the frontier is "
        f"flat at the largest output, {levels}. {ending}"
    )


def explain_split(tree: EAT, step: int, curve: Curve, output: int) -> str:
    """Which leaf, why that one, which rule, and how much error goes. `curve` is the winner's."""
    growth, left = tree.growth_, 2 * step - 1
    node = growth.parent[left]
    error, gain = growth.error[node], growth.error[node] - growth.error[left : left + 2].sum()
    if step == 1:
        why = "the only leaf"
    elif tree.growth == "depth-first":
        why = "the leftmost leaf that can still be split"
    else:
        why = "the leaf that promised the most"
    outcome = (
        f"removes the most error ({number(gain, 3, compact=True)}, or {gain / error:.0%} of "
        "the node's)"
        if gain > TIE * error
        else "is the first of its splits, none of which removes any error"
    )
    level = explain_level(tree, curve, curve.nearest(growth.router.threshold[node]), output)
    return f"Node #{node + 1} is {why}, and {rule(growth, tree.sample_, left)} {outcome}; {level}."


def explain_level(tree: EAT, curve: Curve, cut: int, output: int) -> str:
    units, level = tree.sample_, number(curve.level[cut, output])
    name = f" of {units.outputs.columns[output]}" if units.outputs.width > 1 else ""
    if curve.leaf[cut, output] < 0:
        return (
            f"the left level{name} is {level}, set by unit {units.index[curve.unit[cut, output]]}"
        )
    return (
        f"the left level{name} is held up at {level} by the neighbouring leaf "
        f"#{curve.leaf[cut, output] + 1}, since more input can never mean less output"
    )
