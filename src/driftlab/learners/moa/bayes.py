"""A leaf's naive Bayes votes, computed from its observers."""

import math

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.jit.decay import LARGEST_EXPONENT, exact_exp_neg, fast_exp_neg
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.lanes import F64_LANES, broadcast, masked_load, maximum, reduce_sum
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.forest import (
    HIGH,
    MEAN,
    NONE,
    PEAK,
    USES_LOGS,
    WIDTH,
    Forest,
    subspace_feature,
    subspace_size,
)
from driftlab.learners.moa.observers import density, refresh_densities, value_count

# Values for `exact_from`: votes of at least this fraction of the largest are computed exactly, and
# smaller ones may be estimates.
EXACT_FOR_SUMS = 1e-9  # an estimate's error is then far below a sum's last bit
EXACT_FOR_LABEL = 1 - 1e-8

# Above this, with the peaks in range, no part of the largest vote's product can have underflowed.
_MIN_ESTIMATE = 1e-130
_MIN_FACTORS = 24  # with fewer factors, the exact product is faster than the estimate


@helper
def bayes_votes(forest: Forest, leaf: int, row: Floats, exact_from: float) -> None:
    """Fill `forest.votes`. The product may underflow to 0, as it does in MOA."""
    node, counts = forest.nodes[leaf], forest.counts[leaf]
    if forest.vote_stats[forest.voter[0], USES_LOGS] and node.observed:
        _log_space_votes(forest, leaf, row)
        return
    total, cutoff = sum_of(counts, node.length), -math.inf
    worth_estimating = (
        exact_from == EXACT_FOR_LABEL or subspace_size(forest) * node.length >= _MIN_FACTORS
    )
    if worth_estimating and forest.mostly_numeric and node.observed:
        largest, second = _estimate_votes(forest, leaf, row, total)
        if largest > _MIN_ESTIMATE:
            cutoff = largest * exact_from
            if exact_from == EXACT_FOR_LABEL and second < cutoff:
                return
    all_numeric, at = not forest.value_starts[-1], np.uint64(0)
    if all_numeric and node.observed:
        _fill_exponentials(forest, leaf, row, cutoff)
    for label in range(node.length):
        if forest.votes[label] < cutoff:
            continue
        vote, index = counts[label] / total, forest.observer_of[leaf, label]
        if index == NONE:
            vote = 0.0 if node.observed else vote
        elif all_numeric:
            vote, at = _multiply_densities(forest, leaf, index, row, vote, at)
        else:
            vote = _multiply_likelihoods(forest, leaf, index, row, vote)
        forest.votes[label] = vote


@helper
def products_fail(forest: Forest, leaf: int, row: Floats) -> bool:
    """Whether the row's votes underflow or overflow."""
    node = forest.nodes[leaf]
    if not node.observed:
        return False
    bayes_votes(forest, leaf, row, EXACT_FOR_LABEL)
    if 0 < sum_of(forest.votes, node.length) < math.inf:
        return False
    _log_space_votes(forest, leaf, row)
    # A feature that has never varied makes a true 0, which is no underflow.
    return sum_of(forest.votes, node.length) > 0


@helper
def _estimate_votes(forest: Forest, leaf: int, row: Floats, total: float) -> tuple[float, float]:
    """Estimate the votes to about 12 digits, with one exponential for each class.

    Returns the two largest votes, or zeros if they cannot be estimated.
    """
    votes, exponents, starts = forest.votes, forest.exponents, forest.value_starts
    length = forest.nodes[leaf].length
    for label in range(length):
        index, vote, exponent = forest.observer_of[leaf, label], 0.0, math.inf
        if index != NONE:
            refresh_densities(forest, leaf, index)
            observer, moments = forest.observers[index], forest.moments[index]
            if not observer.peak:
                return 0.0, 0.0
            exponent = _exponent(row, moments[MEAN], moments[WIDTH])
            vote = forest.counts[leaf, label] / total * observer.peak
            for n in range(subspace_size(forest) if starts[-1] else 0):
                j = subspace_feature(forest, leaf, n)
                if starts[j] < starts[j + 1]:
                    count = value_count(forest, index, j, int(row[j]))
                    vote *= _laplace(count, observer.weight, moments[HIGH, j])
        votes[label] = vote if exponent < LARGEST_EXPONENT else 0.0
        exponents[label] = exponent if exponent < LARGEST_EXPONENT else 0.0
    fast_exp_neg(exponents, length)
    largest = second = 0.0
    for label in range(length):
        vote = votes[label] = votes[label] * exponents[label]
        largest, second = max(largest, vote), max(second, min(largest, vote))
    return largest, second


@inlined
def _exponent(row: Floats, means: Floats, widths: Floats) -> float:
    total = zero = broadcast(0.0)
    for start in range(0, len(row), F64_LANES):
        diffs = masked_load(row, start, len(row), 0.0) - masked_load(means, start, len(row), 0.0)
        terms = diffs * (diffs / masked_load(widths, start, len(row), 1.0))
        total = total + maximum(terms, zero)  # 0 / 0 gives NaN, which counts as 0
    return reduce_sum(total)


@helper
def _log_space_votes(forest: Forest, leaf: int, row: Floats) -> None:
    """Compute the votes from logarithms, scaled so that the largest is 1."""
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
    refresh_densities(forest, leaf, index)
    moments = forest.moments[index]
    vote = math.log(forest.counts[leaf, label])
    for n in range(subspace_size(forest)):
        j = subspace_feature(forest, leaf, n)
        diff, width = row[j] - moments[MEAN, j], moments[WIDTH, j]
        if starts[j] < starts[j + 1]:
            count, weight = (
                value_count(forest, index, j, int(row[j])),
                forest.observers[index].weight,
            )
            vote += math.log(_laplace(count, weight, moments[HIGH, j]))
        elif width > 0:
            vote += math.log(moments[PEAK, j]) - diff * diff / width
        elif diff != 0:
            return -math.inf
    return vote


@inlined
def _fill_exponentials(forest: Forest, leaf: int, row: Floats, cutoff: float) -> None:
    """The exponentials of all the densities that `_multiply_densities` will need, in its order."""
    at = np.uint64(0)
    for label in range(forest.nodes[leaf].length):
        index = forest.observer_of[leaf, label]
        if index != NONE and not forest.votes[label] < cutoff:
            refresh_densities(forest, leaf, index)
            means, widths = forest.moments[index, MEAN], forest.moments[index, WIDTH]
            for n in range(subspace_size(forest)):
                j = np.uint64(subspace_feature(forest, leaf, n))
                diff = row[j] - means[j]
                forest.exponents[at] = diff * diff / widths[j]
                at += np.uint64(widths[j] > 0)
    exact_exp_neg(forest.exponents, forest.exponentials, int(np.int64(at)))


@inlined
def _multiply_densities(
    forest: Forest, leaf: int, index: int, row: Floats, vote: float, at: np.uint64
) -> tuple[float, np.uint64]:
    """Multiply `vote` by the observer's Gaussian densities, whose exponentials start at `at`.

    Returns the product, and where the next observer's exponentials start.
    """
    moments = forest.moments[index]
    for n in range(subspace_size(forest)):
        j = np.uint64(subspace_feature(forest, leaf, n))
        if moments[WIDTH, j] > 0:
            vote, at = vote * (moments[PEAK, j] * forest.exponentials[at]), at + np.uint64(1)
        elif row[j] != moments[MEAN, j]:
            vote *= 0.0
    return vote, at


@inlined
def _multiply_likelihoods(forest: Forest, leaf: int, index: int, row: Floats, vote: float) -> float:
    refresh_densities(forest, leaf, index)
    moments, starts = forest.moments[index], forest.value_starts
    peaks, widths, weight = moments[PEAK], moments[WIDTH], forest.observers[index].weight
    counts, count_starts = forest.value_counts[index], forest.count_starts
    for n in range(subspace_size(forest)):
        j = subspace_feature(forest, leaf, n)
        if count_starts[j] < count_starts[j + 1]:
            vote *= _laplace(counts[count_starts[j] + int(row[j])], weight, moments[HIGH, j])
        elif starts[j] < starts[j + 1]:
            vote *= _laplace(value_count(forest, index, j, int(row[j])), weight, moments[HIGH, j])
        else:
            vote *= density(row[j] - moments[MEAN, j], peaks[j], widths[j])
        if vote == 0:
            break
    return vote


@inlined
def _laplace(count: float, weight: float, highest: float) -> float:
    """Laplace smoothing over the values up to the highest one seen in this class."""
    return (count + 1) / (weight + (highest + 1))
