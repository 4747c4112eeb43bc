"""What a leaf observes of each class, and the naive Bayes vote that follows from it."""

import math

from driftlab.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.forest import (
    ASKED,
    HIGH,
    LOST,
    LOW,
    MEAN,
    NONE,
    PEAK,
    SCATTER,
    WIDTH,
    Forest,
    heeded,
    heeded_feature,
    take,
)
from driftlab.learners.moa.many_values import add_count, count_of

TALLY_STEP = 7  # telling why a vote is 0 takes time, so only a sample is asked

_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@helper
def observe(forest: Forest, leaf: int, row: Floats, label: int, weight: float) -> None:
    forest.nodes[leaf].observed = 1
    first = forest.observer_of[leaf, label] == NONE
    if first:
        forest.observer_of[leaf, label] = take(forest.free_observers)
    index = forest.observer_of[leaf, label]
    observer, moments, counts = (
        forest.observers[index],
        forest.moments[index],
        forest.value_counts[index],
    )
    means, scatters, lows, highs = moments[MEAN], moments[SCATTER], moments[LOW], moments[HIGH]
    observer.stale = 1
    if first:
        observer.weight, observer.first_entry = weight, NONE
        counts[:] = 0
        for j in range(len(row)):
            means[j], scatters[j], lows[j], highs[j] = row[j], 0, row[j], row[j]
    else:
        total = observer.weight = observer.weight + weight
        pull = weight if forest.rules.weighted_moments else 1.0
        for j in range(len(row)):
            step = pull * (row[j] - means[j])
            means[j] += step / total
            scatters[j] += step * (row[j] - means[j])
        for j in range(len(row)):
            lows[j], highs[j] = min(lows[j], row[j]), max(highs[j], row[j])
    if forest.value_starts[-1]:
        starts, slots = forest.count_starts, forest.value_starts
        for n in range(heeded(forest)):
            j = heeded_feature(forest, leaf, n)
            if starts[j] < starts[j + 1]:
                counts[starts[j] + int(row[j])] += weight
            elif slots[j] < slots[j + 1]:
                add_count(forest, index, slots[j] + int(row[j]), weight)


@inlined
def value_count(forest: Forest, observer: int, j: int, value: int) -> float:
    start = forest.count_starts[j]
    if start < forest.count_starts[j + 1]:
        return forest.value_counts[observer, start + value]
    first = forest.observers[observer].first_entry
    return count_of(forest.entries, first, forest.value_starts[j] + value)


@helper
def bayes_votes(forest: Forest, leaf: int, row: Floats) -> None:
    """Fill `forest.votes`. The product is a plain one: its underflow to 0 is MOA's behaviour."""
    node, counts, tally = forest.nodes[leaf], forest.counts[leaf], forest.vote_tally
    if forest.rules.log_votes and node.observed:
        _vote_by_logarithms(forest, leaf, row)
        return
    total, all_votes = sum_of(counts, node.length), 0.0
    for label in range(node.length):
        vote = counts[label] / total
        if node.observed:
            observer = forest.observer_of[leaf, label]
            vote = (
                0.0 if observer == NONE else _times_likelihoods(forest, leaf, observer, row, vote)
            )
        forest.votes[label] = vote
        all_votes += vote
    tally[ASKED] += 1
    if not 0 < all_votes < math.inf and node.observed and tally[ASKED] % TALLY_STEP == 0:
        # A feature that has never varied makes a true 0, which is no underflow.
        for label in range(node.length):
            if _log_vote(forest, leaf, label, row) > -math.inf:
                tally[LOST] += TALLY_STEP
                break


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
    _refresh(forest, index)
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
def deviation(scatter: float, weight: float) -> float:
    return math.sqrt(scatter / (weight - 1)) if weight > 1 else 0.0


@inlined
def peak_and_width(sigma: float) -> tuple[float, float]:
    """The two factors of a Gaussian density. There is no floor on the variance."""
    return 1 / (_ROOT_TWO_PI * sigma), 2 * sigma * sigma


@inlined
def density(gap: float, peak: float, width: float) -> float:
    if width > 0:
        return peak * math.exp(-(gap * gap / width))
    return 1.0 if gap == 0 else 0.0


@inlined
def _times_likelihoods(forest: Forest, leaf: int, index: int, row: Floats, vote: float) -> float:
    _refresh(forest, index)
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


@inlined
def _refresh(forest: Forest, index: int) -> None:
    observer, moments = forest.observers[index], forest.moments[index]
    if observer.stale:
        observer.stale = 0
        scatters, peaks, widths = moments[SCATTER], moments[PEAK], moments[WIDTH]
        weight = observer.weight
        for j in range(len(peaks)):
            peaks[j], widths[j] = peak_and_width(deviation(scatters[j], weight))
