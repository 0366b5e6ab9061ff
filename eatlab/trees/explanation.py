"""One step of growth, and the levels of a frontier tree, in words."""

from __future__ import annotations

from eatlab.data.sample import Sample
from eatlab.data.text import counted, number
from eatlab.trees.candidates import Curve
from eatlab.trees.kernel import TIE
from eatlab.trees.node import rule
from eatlab.trees.tree import Tree


def explain_root(tree: Tree) -> str:
    ending = "Step forward to split it." if tree.growth_.n_leaves > 1 else "It cannot be split."
    units = counted(len(tree.sample_), "unit")
    return f"The tree starts as one leaf with all {units}, and {tree.explain_root()}. {ending}"


def explain_split(tree: Tree, step: int, curve: Curve, output: int) -> str:
    """Which leaf, why that one, which rule, and how much error goes. `curve` is the winner's."""
    growth, left = tree.growth_, 2 * step - 1
    node = growth.parent[left]
    error, gain = growth.error[node], growth.error[node] - growth.error[left : left + 2].sum()
    if step == 1:
        why = "the only leaf"
    elif not tree.is_best_first:
        why = "the leftmost leaf that can still be split"
    else:
        why = "the leaf that promised the most"
    outcome = (
        f"removes the most error ({number(gain, 3, compact=True)}, or {gain / error:.0%} of "
        "the node's)"
        if gain > TIE * error
        else "is the first of its splits, none of which removes any error"
    )
    level = tree.explain_levels(curve, curve.nearest(growth.router.threshold[node]), output)
    return f"Node #{node + 1} is {why}, and {rule(growth, tree.sample_, left)} {outcome}; {level}."


def frontier_level(units: Sample, curve: Curve, cut: int, output: int) -> str:
    level = number(curve.level[cut, output])
    name = f" of {units.outputs.columns[output]}" if units.outputs.width > 1 else ""
    if curve.leaf[cut, output] < 0:
        return (
            f"the left level{name} is {level}, set by unit {units.index[curve.unit[cut, output]]}"
        )
    return (
        f"the left level{name} is held up at {level} by the neighbouring leaf "
        f"#{curve.leaf[cut, output] + 1}, since more input can never mean less output"
    )


def frontier_sources(tree: Tree, node: int) -> list[str]:
    """For each output: one of the node's units, its parent, or another leaf."""
    growth, units, sources = tree.growth_, tree.sample_, []
    rows, parent = growth.rows(node), int(growth.parent[node])
    for output, values in enumerate(units.outputs.values[rows].T):
        if values.max() == growth.router.level[node, output]:
            sources.append(f"unit {number(units.index[rows[values.argmax()]])}")
        elif node % 2 == 0:
            sources.append(f"its parent, node {parent + 1}")
        else:
            curve = tree.search(parent).curve(int(growth.router.input[parent]))
            leaf = curve.leaf[curve.nearest(growth.router.threshold[parent]), output]
            sources.append(f"node {leaf + 1}, which has less input")
    return sources
