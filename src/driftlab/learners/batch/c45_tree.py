"""A C4.5 tree in arrays, and the way of a row through it."""

from typing import NamedTuple

import numpy as np

from driftlab.arrays import Floats, Ints, Labels
from driftlab.jit.decorators import helper, inlined

NODE = np.dtype(
    [
        ("branches", np.int64),  # 0 for a leaf
        ("first_child", np.int64),  # the children are consecutive
        ("feature", np.int64),
        ("threshold", np.float64),  # NaN for a nominal test, which has a branch for each value
        # While fitting: the node's part of the training rows.
        ("start", np.int64),
        ("stop", np.int64),
    ]
)


class Tree(NamedTuple):
    nodes: np.ndarray
    counts: Floats  # nodes x classes


@inlined
def child_for(tree: Tree, index: int, row: Floats) -> int:
    node = tree.nodes[index]
    value = row[node.feature]
    return node.first_child + (
        int(value) if np.isnan(node.threshold) else int(value > node.threshold)
    )


@helper
def count_classes(tree: Tree, index: int, order: Ints, labels: Labels) -> None:
    tree.counts[index, :] = 0
    for row in order[tree.nodes[index].start : tree.nodes[index].stop]:
        tree.counts[index, labels[row]] += 1


@helper
def hand_down(tree: Tree, index: int, order: Ints, destinations: Ints, spare: Ints) -> None:
    """Sort a node's part of `order` stably by each row's child, which gives the children theirs."""
    node, nodes = tree.nodes[index], tree.nodes
    children = range(node.first_child, node.first_child + node.branches)
    for child in children:
        nodes[child].stop = 0
    for at in range(node.start, node.stop):
        spare[at] = order[at]
        nodes[destinations[order[at]]].stop += 1
    start = node.start
    for child in children:
        size = nodes[child].stop
        nodes[child].start = nodes[child].stop = start
        start += size
    for row in spare[node.start : node.stop]:
        order[nodes[destinations[row]].stop] = row
        nodes[destinations[row]].stop += 1
