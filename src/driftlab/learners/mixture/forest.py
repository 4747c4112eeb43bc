"""Experts that are small random forests, whose oldest tree is regrown from the latest rows.

A tree grown in batch needs far fewer rows than a Hoeffding tree, and its size is bounded. Until it
is regrown, a tree only updates the class counts in its leaves.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.java_random import below, seeded
from driftlab.jit.lanes import F64_LANES, broadcast, less_equal_mask, load, popcount, store
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.window import CAPACITY, Window, is_due, slot_at_age, window_size

HORIZONS = (500, CAPACITY)
PERIODS = (32, 128)  # for each horizon, the rows between two regrown trees
TREES = 10  # for each horizon
EXPERTS = HORIZONS

MAX_NODES = 767
MAX_SPLIT_SAMPLE = 250  # the most rows of a node that are used to choose its split
MIN_ROWS_TO_SPLIT = 6
THRESHOLDS = F64_LANES

LEAF = 0  # the `left` of a leaf; node 0 is the root, so never a child
NODE = np.dtype([("feature", np.int32), ("left", np.int32), ("threshold", np.float64)])


class Forests(NamedTuple):
    nodes: np.ndarray  # trees x nodes. A right child follows its left one.
    counts: np.ndarray  # trees x nodes x classes
    sizes: Ints
    trees_grown: Ints  # for each horizon, the trees grown so far
    random: Ints
    leaves: Ints  # scratch space: where a row ends in each tree


def new_forests(classes: int, seed: int) -> Forests:
    trees = len(HORIZONS) * TREES
    return Forests(
        np.zeros((trees, MAX_NODES), NODE),
        np.zeros((trees, MAX_NODES, classes), np.int32),
        np.ones(trees, np.int64),
        np.zeros(len(HORIZONS), np.int64),
        np.array([seeded(seed)]),
        np.zeros(trees, np.int64),
    )


@helper
def find_leaves(forests: Forests, window: Window, row: Floats) -> None:
    for tree in range(len(forests.nodes)):
        nodes, at = forests.nodes[tree], 0
        while nodes[at].left != LEAF:
            j, threshold = nodes[at].feature, nodes[at].threshold
            at = nodes[at].left + goes_right(row[j], threshold, window.value_counts[j])
        forests.leaves[tree] = at


@helper
def predict(forests: Forests, votes: Floats) -> None:
    """Add the votes for the row last passed to `find_leaves`. Small leaves get less weight."""
    for tree, leaf in enumerate(forests.leaves):
        counts = forests.counts[tree, leaf]
        weight = 1 / (sum_of(counts, len(counts)) + 1)
        for label in range(len(counts)):
            votes[tree // TREES, label] += counts[label] * weight


@allocating
def learn(forests: Forests, window: Window, label: int) -> None:
    """Learn the row last passed to `find_leaves`, which must already be in the window."""
    for tree, leaf in enumerate(forests.leaves):
        forests.counts[tree, leaf, label] += 1
    for n in range(len(HORIZONS)):
        if is_due(window, PERIODS[n]):
            _grow(forests, window, n * TREES + forests.trees_grown[n] % TREES, HORIZONS[n])
            forests.trees_grown[n] += 1


@inlined
def goes_right(value: float, threshold: float, value_count: int) -> bool:
    return value != threshold if value_count else value > threshold


@allocating
def _grow(forests: Forests, window: Window, tree: int, horizon: int) -> None:
    """Grow a tree breadth first on a bootstrap sample. A node's rows are adjacent in `slots`."""
    nodes, counts, random = forests.nodes[tree], forests.counts[tree], forests.random
    sample_size, features = min(horizon, window_size(window)), len(window.columns)
    slots, scratch = np.empty(sample_size, np.uint32), np.empty(sample_size, np.uint32)
    for i in range(len(slots)):
        random[0], age = below(random[0], sample_size)
        slots[i] = slot_at_age(window, age)
    starts, ends = np.zeros(MAX_NODES, np.int64), np.full(MAX_NODES, len(slots))
    order, subspace_size = np.arange(features), min(math.ceil(2 * math.sqrt(features)), features)
    thresholds, bins = np.empty(THRESHOLDS), np.empty((counts.shape[1], 2 * THRESHOLDS))
    index_of, labels = np.empty(counts.shape[1], np.int64), np.empty(MAX_SPLIT_SAMPLE, np.uint32)
    at, size = -1, 1
    while at + 1 < size:
        at += 1
        node_slots, node, class_count = slots[starts[at] : ends[at]], nodes[at], 0
        counts[at] = 0
        node.feature, node.left, node.threshold = 0, LEAF, 0.0
        for slot in node_slots:
            counts[at, window.labels[slot]] += 1
        for label in range(counts.shape[1]):
            index_of[label], class_count = class_count, class_count + (counts[at, label] > 0)
        if class_count < 2 or len(node_slots) < MIN_ROWS_TO_SPLIT or size + 2 > MAX_NODES:
            continue
        sample, best = node_slots[:MAX_SPLIT_SAMPLE], 1e-9  # already in random order
        for i in range(len(sample)):
            labels[i] = index_of[window.labels[sample[i]]]
        for n in range(subspace_size):
            random[0], other = below(random[0], features - n)
            order[n], order[n + other] = order[n + other], order[n]
            j = order[n]
            gain, threshold = _best_split(
                window.columns[j],
                window.value_counts[j],
                sample,
                labels,
                class_count,
                thresholds,
                bins,
            )
            if gain > best:
                best, node.feature, node.threshold, node.left = gain, j, threshold, size
        if node.left != LEAF:
            j = node.feature
            left_count = _partition(
                node_slots, scratch, window.columns[j], node.threshold, window.value_counts[j]
            )
            starts[size], ends[size + 1] = starts[at], ends[at]
            ends[size] = starts[size + 1] = starts[at] + left_count
            size += 2
    forests.sizes[tree] = size


@helper
def _best_split(
    column: Floats,
    value_count: int,
    slots: np.ndarray,
    labels: np.ndarray,
    classes: int,
    thresholds: Floats,
    bins: Floats,
) -> tuple[float, float]:
    """A feature's best Gini gain and its threshold, chosen among the first rows' values."""
    rows = len(slots)
    for n in range(THRESHOLDS):
        thresholds[n] = column[slots[n]] if n < rows else math.inf
    candidates = load(thresholds, 0)
    thresholds[:] = math.nan  # NaN remains where two candidates are equal
    for n in range(min(rows, THRESHOLDS)):
        thresholds[_rank(column[slots[n]], candidates)] = column[slots[n]]
    for label in range(classes):
        for at in range(2 * THRESHOLDS):
            bins[label, at] = 0
    for i in range(rows):
        value = column[slots[i]]
        at = _rank(value, candidates)
        if value_count and at < THRESHOLDS and thresholds[at] != value:
            at = THRESHOLDS
        bins[labels[i], np.uint64(at)] += 1
    parent_squares = 0.0
    lefts = left_squares = right_squares = broadcast(0.0)
    for label in range(classes):
        histogram, total = bins[label], 0.0
        for at in range(THRESHOLDS + 1):
            total += histogram[at]
            histogram[at] = histogram[at] if value_count else total
        left = load(histogram, 0)
        right = broadcast(total) - left
        lefts, parent_squares = lefts + left, parent_squares + total * total
        left_squares, right_squares = left_squares + left * left, right_squares + right * right
    # A side without rows gives NaN, which is never the best.
    store(bins[0], 0, left_squares / lefts + right_squares / (broadcast(float(rows)) - lefts))
    best, chosen = 0.0, 0
    for at in range(THRESHOLDS):
        if bins[0, at] > best:
            best, chosen = bins[0, at], at
    return best - parent_squares / rows, thresholds[chosen]


@inlined
def _rank(value: float, candidates: Any) -> int:
    """The number of candidate thresholds that are smaller than `value`."""
    return THRESHOLDS - popcount(less_equal_mask(broadcast(value), candidates))


@helper
def _partition(
    slots: np.ndarray, scratch: np.ndarray, column: Floats, threshold: float, value_count: int
) -> int:
    """Stably move the rows that go left to the front. Returns their number."""
    lefts = rights = 0
    for slot in slots:
        slots[np.uint64(lefts)] = scratch[np.uint64(rights)] = slot
        right = goes_right(float(column[slot]), threshold, value_count)
        lefts, rights = lefts + (not right), rights + right
    for n in range(rights):
        slots[lefts + n] = scratch[n]
    return lefts
