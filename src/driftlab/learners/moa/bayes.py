"""The naive Bayes votes that follow from what a leaf has observed."""

import math

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.jit.decay import LARGEST_EXPONENT, exact_decay, rough_decay
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import DOUBLES, broadcast, greater, load_up_to, sum_of_lanes
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.forest import (
    ASKED,
    HIGH,
    LOST,
    MEAN,
    NONE,
    PEAK,
    WIDTH,
    Forest,
    heeded,
    heeded_feature,
)
from driftlab.learners.moa.observers import density, refresh, value_count

TALLY_STEP = 7  # telling why a vote is 0 takes time, so only a sample is asked

# The share of the largest vote from which on a vote must be exact, for each use of the votes.
FOR_SUMS = 1e-9  # an estimate's error then lies far below the last bit of a sum
FOR_LABEL = 1 - 1e-8

# Above this, with the peaks in range, no part of the largest vote's product can have underflowed.
_LEAST_ESTIMATE = 1e-130
_LEAST_FACTORS = 24  # fewer are multiplied out sooner than they are estimated


@helper
def bayes_votes(forest: Forest, leaf: int, row: Floats, exact_from: float) -> None:
    """Fill `forest.votes`. The product is a plain one: its underflow to 0 is MOA's behaviour."""
    node, counts, tally = forest.nodes[leaf], forest.counts[leaf], forest.vote_tally
    if forest.rules.log_votes and node.observed:
        _vote_by_logarithms(forest, leaf, row)
        return
    total, all_votes, floor = sum_of(counts, node.length), 0.0, -math.inf
    tally[ASKED] += 1
    pays = exact_from == FOR_LABEL or heeded(forest) * node.length >= _LEAST_FACTORS
    if pays and forest.mostly_numeric and node.observed:
        largest, second = _estimate_votes(forest, leaf, row, total)
        if largest > _LEAST_ESTIMATE:
            floor = largest * exact_from
            if exact_from == FOR_LABEL and second < floor:
                return
    all_numeric, at = not forest.value_starts[-1], np.uint64(0)
    if all_numeric and node.observed:
        _fill_decays(forest, leaf, row, floor)
    for label in range(node.length):
        if forest.votes[label] < floor:
            continue
        vote, index = counts[label] / total, forest.observer_of[leaf, label]
        if index == NONE:
            vote = 0.0 if node.observed else vote
        elif all_numeric:
            vote, at = _times_densities(forest, leaf, index, row, vote, at)
        else:
            vote = _times_likelihoods(forest, leaf, index, row, vote)
        forest.votes[label] = vote
        all_votes += vote
    if not 0 < all_votes < math.inf and node.observed and tally[ASKED] % TALLY_STEP == 0:
        # A feature that has never varied makes a true 0, which is no underflow.
        for label in range(node.length):
            if _log_vote(forest, leaf, label, row) > -math.inf:
                tally[LOST] += TALLY_STEP
                break


@helper
def _estimate_votes(forest: Forest, leaf: int, row: Floats, total: float) -> tuple[float, float]:
    """With one exponential for each class, to about 12 digits. Returns the two largest, or 0."""
    votes, exponents, starts = forest.votes, forest.exponents, forest.value_starts
    length = forest.nodes[leaf].length
    for label in range(length):
        index, vote, exponent = forest.observer_of[leaf, label], 0.0, math.inf
        if index != NONE:
            refresh(forest, leaf, index)
            observer, moments = forest.observers[index], forest.moments[index]
            if not observer.peak:
                return 0.0, 0.0
            exponent = _exponent(row, moments[MEAN], moments[WIDTH])
            vote = forest.counts[leaf, label] / total * observer.peak
            for n in range(heeded(forest) if starts[-1] else 0):
                j = heeded_feature(forest, leaf, n)
                if starts[j] < starts[j + 1]:
                    count = value_count(forest, index, j, int(row[j]))
                    vote *= _smoothed(count, observer.weight, moments[HIGH, j])
        votes[label] = vote if exponent < LARGEST_EXPONENT else 0.0
        exponents[label] = exponent if exponent < LARGEST_EXPONENT else 0.0
    rough_decay(exponents, length)
    largest = second = 0.0
    for label in range(length):
        vote = votes[label] = votes[label] * exponents[label]
        largest, second = max(largest, vote), max(second, min(largest, vote))
    return largest, second


@inlined
def _exponent(row: Floats, means: Floats, widths: Floats) -> float:
    total = zero = broadcast(0.0)
    for start in range(0, len(row), DOUBLES):
        gaps = load_up_to(row, start, len(row), 0.0) - load_up_to(means, start, len(row), 0.0)
        terms = gaps * (gaps / load_up_to(widths, start, len(row), 1.0))
        total = total + greater(terms, zero)  # NaN, from no gap and no width, counts as 0
    return sum_of_lanes(total)


@helper
def _vote_by_logarithms(forest: Forest, leaf: int, row: Floats) -> None:
    """The same votes, scaled so that the largest is 1."""
    votes, length, largest = forest.votes, forest.nodes[leaf].length, -math.inf
    for label in range(length):
        votes[label] = _log_vote(forest, leaf, label, row)
        largest = max(largest, votes[label])
    for label in range(length):
        votes[label] = math.exp(votes[label] - largest) if largest > -math.inf else 0.0


@helper
def _log_vote(forest: Forest, leaf: int, label: int, row: Floats) -> float:
    index, starts = forest.observer_of[leaf, label], forest.value_starts
    if index == NONE:
        return -math.inf
    refresh(forest, leaf, index)
    moments = forest.moments[index]
    vote = math.log(forest.counts[leaf, label])
    for n in range(heeded(forest)):
        j = heeded_feature(forest, leaf, n)
        gap, width = row[j] - moments[MEAN, j], moments[WIDTH, j]
        if starts[j] < starts[j + 1]:
            count, weight = (
                value_count(forest, index, j, int(row[j])),
                forest.observers[index].weight,
            )
            vote += math.log(_smoothed(count, weight, moments[HIGH, j]))
        elif width > 0:
            vote += math.log(moments[PEAK, j]) - gap * gap / width
        elif gap != 0:
            return -math.inf
    return vote


@inlined
def _fill_decays(forest: Forest, leaf: int, row: Floats, floor: float) -> None:
    """The exponentials of all the densities that `_times_densities` will need, in its order."""
    at = np.uint64(0)
    for label in range(forest.nodes[leaf].length):
        index = forest.observer_of[leaf, label]
        if index != NONE and not forest.votes[label] < floor:
            refresh(forest, leaf, index)
            means, widths = forest.moments[index, MEAN], forest.moments[index, WIDTH]
            for n in range(heeded(forest)):
                j = np.uint64(heeded_feature(forest, leaf, n))
                gap = row[j] - means[j]
                forest.exponents[at] = gap * gap / widths[j]
                at += np.uint64(widths[j] > 0)
    exact_decay(forest.exponents, forest.decays, int(np.int64(at)))


@inlined
def _times_densities(
    forest: Forest, leaf: int, index: int, row: Floats, vote: float, at: np.uint64
) -> tuple[float, np.uint64]:
    """`at` is where this observer's decays start. The next one's start is returned too."""
    moments = forest.moments[index]
    for n in range(heeded(forest)):
        j = np.uint64(heeded_feature(forest, leaf, n))
        if moments[WIDTH, j] > 0:
            vote, at = vote * (moments[PEAK, j] * forest.decays[at]), at + np.uint64(1)
        elif row[j] != moments[MEAN, j]:
            vote *= 0.0
    return vote, at


@inlined
def _times_likelihoods(forest: Forest, leaf: int, index: int, row: Floats, vote: float) -> float:
    refresh(forest, leaf, index)
    moments, starts = forest.moments[index], forest.value_starts
    peaks, widths, weight = moments[PEAK], moments[WIDTH], forest.observers[index].weight
    counts, count_starts = forest.value_counts[index], forest.count_starts
    for n in range(heeded(forest)):
        j = heeded_feature(forest, leaf, n)
        if count_starts[j] < count_starts[j + 1]:
            vote *= _smoothed(counts[count_starts[j] + int(row[j])], weight, moments[HIGH, j])
        elif starts[j] < starts[j + 1]:
            vote *= _smoothed(value_count(forest, index, j, int(row[j])), weight, moments[HIGH, j])
        else:
            vote *= density(row[j] - moments[MEAN, j], peaks[j], widths[j])
        if vote == 0:
            break
    return vote


@inlined
def _smoothed(count: float, weight: float, highest: float) -> float:
    """Smoothing counts the values up to the highest that this class has shown."""
    return (count + 1) / (weight + (highest + 1))
