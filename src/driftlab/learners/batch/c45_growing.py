"""Growing a C4.5 tree by gain ratio, as release 8 and Weka's J48 do."""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.reductions import first_largest
from driftlab.learners.batch.c45_tree import Places, Tree, count_classes, hand_down, route

LEAST_CASES = 2  # in each of two branches
SLACK = 1e-6  # differences below this are ties


class Training(NamedTuple):
    rows: Floats
    labels: Places
    values: Ints  # each feature's number of values; 0 if it is numeric
    # For each numeric feature, the rows: within each node's part, sorted by that feature.
    # Without such a feature there is one order, which is not sorted.
    orders: Places
    sorted_columns: Floats  # of the numeric features, in all the rows
    n_log_n: Floats  # n log2 n, for each count
    table: Ints  # scratch space: branches x classes


@allocating
def grow(tree: Tree, training: Training) -> int:
    """Returns the number of nodes."""
    rows, orders, nodes = training.rows, training.orders, tree.nodes
    branches, spare = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    offers = np.empty((len(training.values), 3))
    nodes[0].start, nodes[0].stop = 0, len(rows)
    index, made = 0, 1
    while index < made:
        node = nodes[index]
        node.branches = 0
        count_classes(tree, index, orders[0], training.labels)
        feature = _choose(tree, index, training, offers)
        if feature >= 0:
            node.feature, node.threshold = feature, offers[feature, 2]
            node.first_child, node.branches = made, training.values[feature] or 2
            made += node.branches
            route(tree, index, orders[0], rows, branches)
            for j in range(len(orders)):
                hand_down(tree, index, orders[j], branches, spare)
        index += 1
    return made


@helper
def _choose(tree: Tree, index: int, training: Training, offers: Floats) -> int:
    """The feature to test, or -1. `offers` gets each one's gain, gain ratio and threshold."""
    node, counts, values = tree.nodes[index], tree.counts[index], training.values
    size = node.stop - node.start
    if size < 2 * LEAST_CASES or counts[first_largest(counts, len(counts))] == size:
        return -1
    information = training.n_log_n[size]
    for count in counts:
        information -= training.n_log_n[int(count)]
    # Features with very many values would raise the mean gain unfairly.
    many, all_have_many = 0.3 * len(training.rows), True
    for count in values:
        all_have_many &= count >= many
    total, valid, numeric = 0.0, 0, 0
    for j in range(len(values)):
        if values[j]:
            part = training.orders[0, node.start : node.stop]
            offer = _nominal_offer(training, j, part, information)
        else:
            part = training.orders[numeric, node.start : node.stop]
            ascending, numeric = training.sorted_columns[numeric], numeric + 1
            offer = _numeric_offer(training, j, part, ascending, counts, information)
        offers[j, 0], offers[j, 1], offers[j, 2] = offer
        if offer[0] >= 0 and (all_have_many or values[j] < many):
            total, valid = total + offer[0], valid + 1
    best, highest = -1, 0.0
    for j in range(len(values) if valid else 0):
        if offers[j, 0] >= max(total / valid - 1e-3, 0) and offers[j, 1] > highest + SLACK:
            best, highest = j, offers[j, 1]
    return best


@helper
def _nominal_offer(
    training: Training, j: int, part: Places, information: float
) -> tuple[float, float, float]:
    """A negative gain stands for no offer."""
    table, n_log_n = training.table[: training.values[j]], training.n_log_n
    table[:] = 0
    for row in part:
        table[np.uint32(training.rows[row, np.uint64(j)]), training.labels[row]] += 1
    gain, split_information, sizeable = information, n_log_n[len(part)], 0
    for value in range(len(table)):
        size = 0
        for count in table[value]:
            size += count
            gain += n_log_n[count]
        gain -= n_log_n[size]
        split_information -= n_log_n[size]
        sizeable += size >= LEAST_CASES
    if sizeable < 2:
        return -1.0, 0.0, np.nan
    gain = gain if gain > SLACK else 0.0
    return gain / len(part), gain / split_information, np.nan


@helper
def _numeric_offer(
    training: Training, j: int, part: Places, ascending: Floats, counts: Floats, information: float
) -> tuple[float, float, float]:
    rows, n_log_n, left, size = training.rows, training.n_log_n, training.table[0], len(part)
    least = min(max(0.1 * size / len(counts), LEAST_CASES), 25) - SLACK
    left[:] = 0
    cuts, best, highest = 0, 0, 0.0
    before = np.inf
    for at, row in enumerate(part):
        value = rows[row, np.uint64(j)]
        if before < value and min(at, size - at) >= least:
            cuts += 1
            gain = information - n_log_n[at] - n_log_n[size - at]
            for label in range(len(counts)):
                gain += n_log_n[left[label]] + n_log_n[int(counts[label]) - left[label]]
            if gain / size > highest + SLACK:
                best, highest = at, gain / size
        left[training.labels[row]] += 1
        before = value
    gain = highest - math.log2(max(cuts, 1)) / size  # the price of choosing among the cuts
    if gain <= SLACK:
        return -1.0, 0.0, 0.0
    split_information = (n_log_n[size] - n_log_n[best] - n_log_n[size - best]) / size
    below, above = rows[part[best - 1], j], rows[part[best], j]
    middle = (below + above) / 2
    threshold = _largest_up_to(ascending, middle) if middle < above else below
    return gain, gain / split_information, threshold


@helper
def _largest_up_to(ascending: Floats, limit: float) -> float:
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= limit else (low, middle)
    return ascending[low]
