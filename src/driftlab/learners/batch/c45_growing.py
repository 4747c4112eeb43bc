"""Growing a C4.5 tree by gain ratio, as release 8 and Weka's J48 do."""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.reductions import argmax
from driftlab.learners.batch.c45_tree import (
    C45Tree,
    Indices,
    assign_branches,
    count_classes,
    partition,
)

MIN_CASES = 2  # a split needs two branches with at least this many rows
EPSILON = 1e-6  # differences below this are ties


class TrainingData(NamedTuple):
    rows: Floats
    labels: Indices
    values: Ints  # each feature's number of values; 0 if it is numeric
    # For each numeric feature, the row indices, sorted by that feature within each node's range.
    # If there is no numeric feature, this holds a single unsorted order.
    orders: Indices
    sorted_columns: Floats  # each numeric feature's values in all rows, sorted
    n_log_n: Floats  # n log2 n, for each count
    table: Ints  # scratch space: branches x classes


@allocating
def grow(tree: C45Tree, training: TrainingData) -> int:
    """Grow the unpruned tree. Returns the number of nodes."""
    rows, orders, nodes = training.rows, training.orders, tree.nodes
    branches, scratch = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    splits = np.empty((len(training.values), 3))
    nodes[0].start, nodes[0].stop = 0, len(rows)
    index, node_count = 0, 1
    while index < node_count:
        node = nodes[index]
        node.branches = 0
        count_classes(tree, index, orders[0], training.labels)
        feature = _best_split(tree, index, training, splits)
        if feature >= 0:
            node.feature, node.threshold = feature, splits[feature, 2]
            node.first_child, node.branches = node_count, training.values[feature] or 2
            node_count += node.branches
            assign_branches(tree, index, orders[0], rows, branches)
            for j in range(len(orders)):
                partition(tree, index, orders[j], branches, scratch)
        index += 1
    return node_count


@helper
def _best_split(tree: C45Tree, index: int, training: TrainingData, splits: Floats) -> int:
    """The feature to split on, or -1. Fills `splits` with each gain, gain ratio and threshold."""
    node, counts, values = tree.nodes[index], tree.counts[index], training.values
    size = node.stop - node.start
    if size < 2 * MIN_CASES or counts[argmax(counts, len(counts))] == size:
        return -1
    information = training.n_log_n[size]
    for count in counts:
        information -= training.n_log_n[int(count)]
    # Features with very many values would raise the mean gain unfairly.
    many_values, all_have_many = 0.3 * len(training.rows), True
    for count in values:
        all_have_many &= count >= many_values
    total, valid, numeric = 0.0, 0, 0
    for j in range(len(values)):
        if values[j]:
            node_rows = training.orders[0, node.start : node.stop]
            split = _nominal_split(training, j, node_rows, information)
        else:
            node_rows = training.orders[numeric, node.start : node.stop]
            sorted_values, numeric = training.sorted_columns[numeric], numeric + 1
            split = _numeric_split(training, j, node_rows, sorted_values, counts, information)
        splits[j, 0], splits[j, 1], splits[j, 2] = split
        if split[0] >= 0 and (all_have_many or values[j] < many_values):
            total, valid = total + split[0], valid + 1
    best, best_score = -1, 0.0
    for j in range(len(values) if valid else 0):
        if splits[j, 0] >= max(total / valid - 1e-3, 0) and splits[j, 1] > best_score + EPSILON:
            best, best_score = j, splits[j, 1]
    return best


@helper
def _nominal_split(
    training: TrainingData, j: int, node_rows: Indices, information: float
) -> tuple[float, float, float]:
    """A nominal feature's gain, gain ratio and threshold. The gain is -1 if it cannot split."""
    table, n_log_n = training.table[: training.values[j]], training.n_log_n
    table[:] = 0
    for row in node_rows:
        table[np.uint32(training.rows[row, np.uint64(j)]), training.labels[row]] += 1
    gain, split_information, large_branches = information, n_log_n[len(node_rows)], 0
    for value in range(len(table)):
        size = 0
        for count in table[value]:
            size += count
            gain += n_log_n[count]
        gain -= n_log_n[size]
        split_information -= n_log_n[size]
        large_branches += size >= MIN_CASES
    if large_branches < 2:
        return -1.0, 0.0, np.nan
    gain = gain if gain > EPSILON else 0.0
    return gain / len(node_rows), gain / split_information, np.nan


@helper
def _numeric_split(
    training: TrainingData,
    j: int,
    node_rows: Indices,
    sorted_values: Floats,
    counts: Floats,
    information: float,
) -> tuple[float, float, float]:
    """The gain, gain ratio and threshold of a numeric feature's best split; gain -1 if none."""
    rows, n_log_n, left, size = training.rows, training.n_log_n, training.table[0], len(node_rows)
    min_branch_size = min(max(0.1 * size / len(counts), MIN_CASES), 25) - EPSILON
    left[:] = 0
    cuts, best, best_score = 0, 0, 0.0
    previous = np.inf
    for at, row in enumerate(node_rows):
        value = rows[row, np.uint64(j)]
        if previous < value and min(at, size - at) >= min_branch_size:
            cuts += 1
            gain = information - n_log_n[at] - n_log_n[size - at]
            for label in range(len(counts)):
                gain += n_log_n[left[label]] + n_log_n[int(counts[label]) - left[label]]
            if gain / size > best_score + EPSILON:
                best, best_score = at, gain / size
        left[training.labels[row]] += 1
        previous = value
    gain = best_score - math.log2(max(cuts, 1)) / size  # the MDL penalty for choosing among cuts
    if gain <= EPSILON:
        return -1.0, 0.0, 0.0
    split_information = (n_log_n[size] - n_log_n[best] - n_log_n[size - best]) / size
    below, above = rows[node_rows[best - 1], j], rows[node_rows[best], j]
    middle = (below + above) / 2
    threshold = _largest_up_to(sorted_values, middle) if middle < above else below
    return gain, gain / split_information, threshold


@helper
def _largest_up_to(sorted_values: Floats, limit: float) -> float:
    low, high = 0, len(sorted_values)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if sorted_values[middle] <= limit else (low, middle)
    return sorted_values[low]
