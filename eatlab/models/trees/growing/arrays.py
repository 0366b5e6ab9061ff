"""The arrays that the growth kernel works on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

# The columns of `Nodes.links`. A node's rows are positions START to STOP, and its planned split
# is on INPUT before position CUT. SEARCHED is the node count when that plan was made. IS_FLAT and
# IS_SLICED are explained in plateau.py.
PARENT, LEFT, INPUT, DEPTH, SIZE, START, STOP, CUT, SEARCHED, IS_FLAT, IS_SLICED = range(11)
N_LINKS = 11


class Rows(NamedTuple):
    """`order[j]` lists the rows by input j, and a node's rows are one run of it."""

    x: np.ndarray  # (inputs, rows)
    y: np.ndarray  # (rows, outputs)
    copies: np.ndarray  # how often the sample drew each row
    order: np.ndarray
    has_ties: np.ndarray  # for each input, whether two rows may have the same value
    precedence: np.ndarray  # the inputs, in the order in which they win ties


class Nodes(NamedTuple):
    """`gains` and `cuts` hold each input's best split, where that input was tried."""

    links: np.ndarray
    threshold: np.ndarray
    error: np.ndarray
    level: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    gains: np.ndarray
    cuts: np.ndarray
    left_level: np.ndarray


class Scratch(NamedTuple):
    gain: np.ndarray  # (inputs, positions): the gain of cutting before each position, or −1
    floor: np.ndarray  # (positions, outputs): the level that neighbours demand from there on
    level: np.ndarray
    gap: np.ndarray
    neighbours: np.ndarray
    stack: np.ndarray
    moved: np.ndarray
    inputs: np.ndarray
    goes_left: np.ndarray  # by row
    slab: np.ndarray  # (rows): the position at which a row's slab starts
    rest: np.ndarray  # (positions, inputs + 1): from there on, each first threshold and the error
