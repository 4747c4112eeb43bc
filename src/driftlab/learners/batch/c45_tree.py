"""A C4.5 tree stored in arrays, and the routing of rows through it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.reductions import copy_into

# Indices of rows, branches or classes. Unsigned, so that numba omits its test for negative indices.
Indices = NDArray[np.uint32]

NODE = np.dtype(
    [
        ("branches", np.int64),  # 0 for a leaf
        ("first_child", np.int64),  # the children are consecutive
        ("feature", np.int64),
        ("threshold", np.float64),  # NaN for a nominal test, which has a branch for each value
        # While fitting: the node's range in the ordered training rows.
        ("start", np.int64),
        ("stop", np.int64),
    ]
)


class C45Tree(NamedTuple):
    nodes: np.ndarray
    counts: Floats  # nodes x classes


@inlined
def child_for(tree: C45Tree, index: int, row: Floats) -> int:
    node = tree.nodes[np.uint64(index)]
    value = row[np.uint64(node.feature)]
    return node.first_child + (
        int(value) if np.isnan(node.threshold) else int(value > node.threshold)
    )


@helper
def count_classes(tree: C45Tree, index: int, order: Indices, labels: Indices) -> None:
    counts = tree.counts[index]
    counts[:] = 0
    for row in order[tree.nodes[index].start : tree.nodes[index].stop]:
        counts[labels[row]] += 1


@helper
def assign_branches(
    tree: C45Tree, index: int, order: Indices, rows: Floats, branches: Indices
) -> None:
    """Record the branch of each of a node's rows, and give each child its range of `order`."""
    node = tree.nodes[index]
    children = tree.nodes[node.first_child : node.first_child + node.branches]
    for child in children:
        child.stop = 0
    for row in order[node.start : node.stop]:
        branches[row] = child_for(tree, index, rows[row]) - node.first_child
        children[branches[row]].stop += 1
    start = node.start
    for child in children:
        child.start, child.stop = start, start + child.stop
        start = child.stop


@helper
def partition(
    tree: C45Tree, index: int, order: Indices, branches: Indices, scratch: Indices
) -> None:
    """After `assign_branches`, sort a node's range of `order` stably by each row's branch."""
    node = tree.nodes[index]
    node_rows, children = order[node.start : node.stop], tree.nodes[node.first_child :]
    if node.branches == 2:  # a branch-free loop, with its counters in registers
        left = right = np.uint64(0)
        for row in node_rows:
            node_rows[left] = scratch[right] = row
            left, right = left + np.uint64(1 - branches[row]), right + branches[row]
        copy_into(node_rows[left:], scratch, int(right))
        return
    copy_into(scratch, node_rows, len(node_rows))
    for branch in range(node.branches):
        children[branch].stop = children[branch].start
    for row in scratch[: len(node_rows)]:
        order[np.uint64(children[branches[row]].stop)] = row
        children[branches[row]].stop += 1
