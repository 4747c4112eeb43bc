"""Experts that are small random forests, whose oldest tree is regrown from the latest rows.

A tree that is grown at once learns from far fewer rows than a Hoeffding tree does, and its size is
bounded. Between two growths it only counts the rows that pass through it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from driftlab._utils.arrays import Floats, Ints
from driftlab.jit.decorators import allocating, helper, inlined
from driftlab.jit.java_random import below, seeded
from driftlab.jit.lanes import DOUBLES, at_most, broadcast, load, set_bits, store
from driftlab.jit.reductions import sum_of
from driftlab.learners.mixture.window import CAPACITY, Window, held, is_due, place_of

HORIZONS = (500, CAPACITY)
PERIODS = (32, 128)  # rows between two growths
TREES = 10  # for each horizon
EXPERTS = HORIZONS

MOST_NODES = 767
MOST_JUDGED = 250  # rows of a node by which its test is chosen
LEAST_SPLIT = 6
THRESHOLDS = DOUBLES

LEAF = 0  # in place of a left child, which the root never is
NODE = np.dtype([("feature", np.int32), ("left", np.int32), ("threshold", np.float64)])


class Forests(NamedTuple):
    nodes: np.ndarray  # trees x nodes. A right child follows its left one.
    counts: np.ndarray  # trees x nodes x classes
    sizes: Ints
    grown: Ints  # for each horizon, how many trees ever
    random: Ints
    leaves: Ints  # scratch space: where a row ends in each tree


def new_forests(classes: int, seed: int) -> Forests:
    trees = len(HORIZONS) * TREES
    return Forests(
        np.zeros((trees, MOST_NODES), NODE),
        np.zeros((trees, MOST_NODES, classes), np.int32),
        np.ones(trees, np.int64),
        np.zeros(len(HORIZONS), np.int64),
        np.array([seeded(seed)]),
        np.zeros(trees, np.int64),
    )


@helper
def descend(forests: Forests, window: Window, row: Floats) -> None:
    for tree in range(len(forests.nodes)):
        nodes, at = forests.nodes[tree], 0
        while nodes[at].left != LEAF:
            j, threshold = nodes[at].feature, nodes[at].threshold
            at = nodes[at].left + _goes_right(row[j], threshold, window.value_counts[j])
        forests.leaves[tree] = at


@helper
def consult(forests: Forests, opinions: Floats) -> None:
    """On the row that last descended. A leaf of few rows has less say."""
    for tree, leaf in enumerate(forests.leaves):
        counts = forests.counts[tree, leaf]
        share = 1 / (sum_of(counts, len(counts)) + 1)
        for label in range(len(counts)):
            opinions[tree // TREES, label] += counts[label] * share


@allocating
def learn(forests: Forests, window: Window, label: int) -> None:
    """From the row that last descended, which is already in the window."""
    for tree, leaf in enumerate(forests.leaves):
        forests.counts[tree, leaf, label] += 1
    for n in range(len(HORIZONS)):
        if is_due(window, PERIODS[n]):
            _grow(forests, window, n * TREES + forests.grown[n] % TREES, HORIZONS[n])
            forests.grown[n] += 1


@inlined
def _goes_right(value: float, threshold: float, values: int) -> bool:
    return value != threshold if values else value > threshold


@allocating
def _grow(forests: Forests, window: Window, tree: int, horizon: int) -> None:
    """Breadth first, from rows drawn with replacement. Each node's lie together in `places`."""
    nodes, counts, random = forests.nodes[tree], forests.counts[tree], forests.random
    reach, features = min(horizon, held(window)), len(window.columns)
    places, spare = np.empty(reach, np.uint32), np.empty(reach, np.uint32)
    for i in range(len(places)):
        random[0], age = below(random[0], reach)
        places[i] = place_of(window, age)
    starts, ends = np.zeros(MOST_NODES, np.int64), np.full(MOST_NODES, len(places))
    order, tried = np.arange(features), min(math.ceil(2 * math.sqrt(features)), features)
    thresholds, bins = np.empty(THRESHOLDS), np.empty((counts.shape[1], 2 * THRESHOLDS))
    index_of, labels = np.empty(counts.shape[1], np.int64), np.empty(MOST_JUDGED, np.uint32)
    at, size = -1, 1
    while at + 1 < size:
        at += 1
        own, node, present = places[starts[at] : ends[at]], nodes[at], 0
        counts[at] = 0
        node.feature, node.left, node.threshold = 0, LEAF, 0.0
        for place in own:
            counts[at, window.labels[place]] += 1
        for label in range(counts.shape[1]):
            index_of[label], present = present, present + (counts[at, label] > 0)
        if present < 2 or len(own) < LEAST_SPLIT or size + 2 > MOST_NODES:
            continue
        judged, best = own[:MOST_JUDGED], 1e-9  # they are in the order of their draws
        for i in range(len(judged)):
            labels[i] = index_of[window.labels[judged[i]]]
        for n in range(tried):
            random[0], other = below(random[0], features - n)
            order[n], order[n + other] = order[n + other], order[n]
            j = order[n]
            gain, threshold = _best_test(
                window.columns[j], window.value_counts[j], judged, labels, present, thresholds, bins
            )
            if gain > best:
                best, node.feature, node.threshold, node.left = gain, j, threshold, size
        if node.left != LEAF:
            j = node.feature
            lefts = _divide(own, spare, window.columns[j], node.threshold, window.value_counts[j])
            starts[size], ends[size + 1] = starts[at], ends[at]
            ends[size] = starts[size + 1] = starts[at] + lefts
            size += 2
    forests.sizes[tree] = size


@helper
def _best_test(
    column: Floats,
    values: int,
    places: np.ndarray,
    labels: np.ndarray,
    classes: int,
    thresholds: Floats,
    bins: Floats,
) -> tuple[float, float]:
    """The fall in Gini impurity, and the threshold, which is one of the first rows' values."""
    rows = len(places)
    for n in range(THRESHOLDS):
        thresholds[n] = column[places[n]] if n < rows else math.inf
    offers = load(thresholds, 0)
    thresholds[:] = math.nan  # stays where two offers are equal
    for n in range(min(rows, THRESHOLDS)):
        thresholds[_rank(column[places[n]], offers)] = column[places[n]]
    for label in range(classes):
        for at in range(2 * THRESHOLDS):
            bins[label, at] = 0
    for i in range(rows):
        value = column[places[i]]
        at = _rank(value, offers)
        if values and at < THRESHOLDS and thresholds[at] != value:
            at = THRESHOLDS
        bins[labels[i], np.uint64(at)] += 1
    whole = 0.0
    lefts = left_squares = right_squares = broadcast(0.0)
    for label in range(classes):
        own, total = bins[label], 0.0
        for at in range(THRESHOLDS + 1):
            total += own[at]
            own[at] = own[at] if values else total
        left = load(own, 0)
        right = broadcast(total) - left
        lefts, whole = lefts + left, whole + total * total
        left_squares, right_squares = left_squares + left * left, right_squares + right * right
    # A side without rows gives NaN, which is never the best.
    store(bins[0], 0, left_squares / lefts + right_squares / (broadcast(float(rows)) - lefts))
    best, chosen = 0.0, 0
    for at in range(THRESHOLDS):
        if bins[0, at] > best:
            best, chosen = bins[0, at], at
    return best - whole / rows, thresholds[chosen]


@inlined
def _rank(value: float, offers: Any) -> int:
    """How many of them are smaller."""
    return THRESHOLDS - set_bits(at_most(broadcast(value), offers))


@helper
def _divide(
    places: np.ndarray, spare: np.ndarray, column: Floats, threshold: float, values: int
) -> int:
    """Put those that go left first, each side in its order. Returns how many they are."""
    lefts = rights = 0
    for place in places:
        places[np.uint64(lefts)] = spare[np.uint64(rights)] = place
        right = _goes_right(float(column[place]), threshold, values)
        lefts, rights = lefts + (not right), rights + right
    for n in range(rights):
        places[lefts + n] = spare[n]
    return lefts
