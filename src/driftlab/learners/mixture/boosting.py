"""The long memory: gradient-boosted trees on a bounded random sample of the past.

The oldest tree is regrown on what the others get wrong, so the work is spread over the stream.
The trees are oblivious: all the nodes of a level share one test, so a leaf is found without a jump.
"""

import math
from typing import NamedTuple

import numpy as np

from driftlab._utils.arrays import Flags, Floats, Ints, Labels
from driftlab.jit.decorators import allocating, helper
from driftlab.jit.java_random import below, seeded, uniform
from driftlab.jit.reductions import copy_into, sum_of
from driftlab.learners.mixture.forest import goes_right
from driftlab.learners.mixture.linear import softmax
from driftlab.learners.mixture.window import CAPACITY, Window, is_due
from driftlab.streams.schema import Schema

EXPERTS = (0, 0)  # the trees alone, and with an offset for each nominal value

MAX_ROWS, MAX_CELLS = 32_768, 2**21  # of the reservoir
TREES, DEPTH, THRESHOLDS = 64, 6, 16
MIN_PERIOD, PERIOD = 64, 256  # the rows between two regrown trees
BATCH_ROWS, BATCH_SCORES = 4096, 65_536  # the most that one tree is grown on
LEARNING_RATE, L2 = 0.15, 20.0
OFFSET_L2, MAX_CURVATURE = 5.0, 1000.0


class Boosting(NamedTuple):
    columns: Floats  # the reservoir, in random order: features x slots
    labels: Labels
    features: Ints  # trees x levels
    thresholds: Floats  # trees x levels
    values: Floats  # trees x leaves x classes
    intercepts: Floats
    offsets: Floats  # nominal values x classes
    curvatures: Floats  # the log loss's second derivative by each offset, summed over the rows
    trees_grown: Ints  # one element
    random: Ints
    probabilities: Floats  # scratch space: experts x classes


def new_boosting(schema: Schema, seed: int) -> Boosting:
    features, classes, values = len(schema.features), len(schema.classes), sum(schema.value_counts)
    slots = min(max(MAX_CELLS // features, CAPACITY), MAX_ROWS)
    return Boosting(
        np.zeros((features, slots)),
        np.zeros(slots, np.int32),
        np.zeros((TREES, DEPTH), np.int64),
        np.zeros((TREES, DEPTH)),
        np.zeros((TREES, 2**DEPTH, classes)),
        np.zeros(classes),
        np.zeros((values, classes)),
        np.zeros((values, classes)),
        np.zeros(1, np.int64),
        np.array([seeded(seed)]),
        np.zeros((len(EXPERTS), classes)),
    )


@helper
def predict(boosting: Boosting, value_counts: Ints, seen_classes: Flags, row: Floats) -> None:
    """Fill `boosting.probabilities`."""
    plain, adjusted = boosting.probabilities[0], boosting.probabilities[1]
    copy_into(plain, boosting.intercepts, len(plain))
    for tree in range(min(boosting.trees_grown[0], TREES)):
        leaf = 0
        for level in range(DEPTH):
            j = boosting.features[tree, level]
            leaf = 2 * leaf + goes_right(row[j], boosting.thresholds[tree, level], value_counts[j])
        for label in range(len(plain)):
            plain[label] += boosting.values[tree, leaf, label]
    copy_into(adjusted, plain, len(plain))
    start = 0
    for j in range(len(row)):
        for label in range(len(plain) if value_counts[j] else 0):
            adjusted[label] += boosting.offsets[start + int(row[j]), label]
        start += value_counts[j]
    for expert in range(len(EXPERTS)):
        softmax(boosting.probabilities[expert], seen_classes)


@allocating
def learn(boosting: Boosting, window: Window, seen_classes: Flags, row: Floats, label: int) -> None:
    """Learn the row last passed to `predict`, which must already be in the window."""
    _update_offsets(boosting, window.value_counts, row, label)
    seen, slots = window.seen[0], len(boosting.labels)
    # Half of the rows still enter a reservoir that is long full, so a dead concept fades at last.
    boosting.random[0], slot = below(boosting.random[0], min(seen, 2 * slots))
    if slot < slots:
        moved = seen - 1 if seen <= slots else slot  # while there is room, no row is dropped
        boosting.labels[moved], boosting.labels[slot] = boosting.labels[slot], label
        for j in range(len(row)):
            boosting.columns[j, moved], boosting.columns[j, slot] = (
                boosting.columns[j, slot],
                row[j],
            )
    if seen % MIN_PERIOD == 0 and is_due(window, PERIOD):
        _grow(boosting, window.value_counts, seen_classes, min(seen, slots))


@helper
def _update_offsets(boosting: Boosting, value_counts: Ints, row: Floats, label: int) -> None:
    """An online Newton step. Each nominal feature damps it, as they all correct the same error."""
    start, damping = 0, OFFSET_L2
    for j in range(len(row)):
        damping += value_counts[j] > 0
    for j in range(len(row)):
        for other in range(len(boosting.intercepts) if value_counts[j] else 0):
            at, p = start + int(row[j]), boosting.probabilities[1, other]
            curvature = min(boosting.curvatures[at, other] + p * (1 - p), MAX_CURVATURE)
            boosting.curvatures[at, other] = curvature
            boosting.offsets[at, other] += ((other == label) - p) / (curvature + damping)
        start += value_counts[j]


@allocating
def _grow(boosting: Boosting, value_counts: Ints, seen_classes: Flags, size: int) -> None:
    """Regrow the oldest tree on the next batch of the reservoir."""
    grown, classes = boosting.trees_grown[0], len(seen_classes)
    batches = int(
        max((size - 1) // BATCH_ROWS, size * sum_of(seen_classes, classes) // BATCH_SCORES)
    )
    batches = min(batches + 1, size)
    start, stop = size * (grown % batches) // batches, size * (grown % batches + 1) // batches
    tree, rows = grown % TREES, stop - start
    labels, leaves = boosting.labels[start:stop], np.zeros(rows, np.uint8)
    probabilities, sums = np.zeros((rows, classes)), np.zeros((2 + 2**DEPTH, classes))
    counts, direction = sums[-1], sums[-2]
    for slot in range(size):
        counts[boosting.labels[slot]] += 1
    for label in range(classes):
        boosting.intercepts[label] = math.log(counts[label] + 1)
        if seen_classes[label]:
            boosting.random[0], direction[label] = uniform(boosting.random[0])
    for other in range(min(grown, TREES)):
        if other != tree:
            for level in range(DEPTH):
                _descend(boosting, value_counts, other, level, start, leaves)
            _add_values(boosting.values[other], leaves, probabilities)
    # The tests are chosen on one random projection of the gradients, whatever the classes' number.
    derivatives = np.zeros((rows, 2))
    for i in range(rows):
        for label in range(classes):
            probabilities[i, label] += boosting.intercepts[label]
        softmax(probabilities[i], seen_classes)
        for label in range(classes):
            p = probabilities[i, label]
            derivatives[i, 0] += ((label == labels[i]) - p) * direction[label]
            derivatives[i, 1] += p * (1 - p)
    _choose_tests(boosting, value_counts, tree, start, derivatives, leaves)
    values = boosting.values[tree]
    values[:] = 0
    for i in range(rows):
        for label in range(classes):
            p = probabilities[i, label]
            values[leaves[i], label] += (label == labels[i]) - p
            sums[leaves[i], label] += p * (1 - p)
    for leaf in range(len(values)):
        for label in range(classes):
            values[leaf, label] *= LEARNING_RATE / (sums[leaf, label] + L2)
    boosting.trees_grown[0] += 1


@allocating
def _choose_tests(
    boosting: Boosting,
    value_counts: Ints,
    tree: int,
    start: int,
    derivatives: Floats,
    leaves: np.ndarray,
) -> None:
    """Give each level the test with the greatest gain, and leave each row's leaf in `leaves`."""
    random, rows, width = boosting.random, len(leaves), len(value_counts)
    wanted, count = min(16 + width // 4, width), 0
    features, thresholds = np.zeros(wanted, np.int64), np.zeros((wanted, THRESHOLDS))
    bins, gains = np.zeros(wanted * rows, np.uint8), np.zeros(THRESHOLDS)
    histogram = np.zeros((2**DEPTH, THRESHOLDS + 1))
    for j in range(width):
        random[0], draw = below(random[0], width - j)
        if draw < wanted - count:
            column = boosting.columns[j, start : start + rows]
            _bin(column, value_counts[j], random, thresholds[count], bins[count * rows :])
            features[count], count = j, count + 1
    leaves[:] = 0
    for level in range(DEPTH):
        best, nodes = -1.0, histogram[: 2 << level]
        for n in range(wanted):
            j = features[n]
            _find_gains(value_counts[j], bins[n * rows :], leaves, derivatives, nodes, gains)
            for at in range(THRESHOLDS):
                # The margin keeps rounding from choosing between equal tests.
                if gains[at] > best + 1e-9 and (
                    not at or thresholds[n, at - 1] < thresholds[n, at]
                ):
                    best, boosting.features[tree, level] = gains[at], j
                    boosting.thresholds[tree, level] = thresholds[n, at]
        _descend(boosting, value_counts, tree, level, start, leaves)


@helper
def _bin(
    column: Floats, value_count: int, random: Ints, thresholds: Floats, bins: np.ndarray
) -> None:
    """Draw sorted thresholds, and find the first one at which each row goes left."""
    for at in range(THRESHOLDS):
        random[0], drawn = below(random[0], len(column))
        to = at
        while to and thresholds[to - 1] > column[drawn]:
            thresholds[to], to = thresholds[to - 1], to - 1
        thresholds[to] = column[drawn]
    for i in range(len(column)):
        bins[i] = THRESHOLDS
    for at in range(THRESHOLDS - 1, -1, -1):
        threshold = thresholds[at]
        for i in range(len(column)):
            bins[i] = bins[i] if goes_right(column[i], threshold, value_count) else np.uint8(at)


@helper
def _find_gains(
    value_count: int,
    bins: np.ndarray,
    nodes: np.ndarray,
    derivatives: Floats,
    histogram: Floats,
    gains: Floats,
) -> None:
    """Each threshold's gain, summed over a level's nodes. A node has two rows of `histogram`."""
    histogram[:], gains[:] = 0, 0
    for i in range(len(nodes)):
        histogram[2 * nodes[i], bins[i]] += derivatives[i, 0]
        histogram[2 * nodes[i] + 1, bins[i]] += derivatives[i, 1]
    for node in range(0, len(histogram), 2):
        gradients, curvatures = histogram[node], histogram[node + 1]
        gradient, curvature = sum_of(gradients, THRESHOLDS + 1), sum_of(curvatures, THRESHOLDS + 1)
        left = weight = 0.0
        for at in range(THRESHOLDS):
            left = gradients[at] + (0.0 if value_count else left)
            weight = curvatures[at] + (0.0 if value_count else weight)
            right = gradient - left
            gains[at] += left * left / (weight + L2) + right * right / (curvature - weight + L2)


@helper
def _descend(
    boosting: Boosting, value_counts: Ints, tree: int, level: int, start: int, leaves: np.ndarray
) -> None:
    """Move a batch's rows one level down."""
    j, threshold = boosting.features[tree, level], boosting.thresholds[tree, level]
    column, value_count, factor = boosting.columns[j, start:], value_counts[j], 2 if level else 0
    for i in range(len(leaves)):
        leaves[i] = factor * leaves[i] + goes_right(column[i], threshold, value_count)


@helper
def _add_values(values: Floats, leaves: np.ndarray, scores: Floats) -> None:
    for i in range(len(leaves)):
        for label in range(values.shape[1]):
            scores[i, label] += values[leaves[i], label]
