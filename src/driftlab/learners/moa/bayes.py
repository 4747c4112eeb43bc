"""What a leaf observes of each class, and the naive Bayes vote that follows from it."""

import math

from driftlab.arrays import Floats
from driftlab.jit.decorators import approximate, helper, inlined
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.forest import (
    ASKED,
    CHANGED,
    FRESH,
    HIGH,
    LOST,
    LOW,
    MEAN,
    NEW,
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

# The share of the largest vote from which on a vote must be exact, for each use of the votes.
FOR_SUMS = 1e-9  # an estimate's error then lies far below the last bit of a sum
FOR_LABEL = 1 - 1e-8

# Within these, no part of the largest vote's product can have left the range of floats.
_PEAK_RANGE, _LEAST_ESTIMATE = 1e150, 1e-130
_LEAST_FACTORS = 24  # fewer are multiplied out sooner than they are estimated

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
    observer.stale = NEW if first else observer.stale or CHANGED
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
    for label in range(node.length):
        if forest.votes[label] < floor:
            continue
        vote = counts[label] / total
        if node.observed:
            observer = forest.observer_of[leaf, label]
            vote = (
                0.0 if observer == NONE else _times_likelihoods(forest, leaf, observer, row, vote)
            )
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
    largest, second, starts = 0.0, 0.0, forest.value_starts
    for label in range(forest.nodes[leaf].length):
        index, vote = forest.observer_of[leaf, label], 0.0
        if index != NONE:
            _refresh(forest, leaf, index)
            observer, moments = forest.observers[index], forest.moments[index]
            if not observer.peak:
                return 0.0, 0.0
            exponent = _exponent(row, moments[MEAN], moments[WIDTH])
            vote = forest.counts[leaf, label] / total * observer.peak * math.exp(-exponent)
            for n in range(heeded(forest) if starts[-1] else 0):
                j = heeded_feature(forest, leaf, n)
                if starts[j] < starts[j + 1]:
                    count = value_count(forest, index, j, int(row[j]))
                    vote *= _smoothed(count, observer.weight, moments[HIGH, j])
        forest.votes[label] = vote
        largest, second = max(largest, vote), max(second, min(largest, vote))
    return largest, second


@approximate
def _exponent(row: Floats, means: Floats, widths: Floats) -> float:
    total = 0.0
    for j in range(len(row)):
        gap = row[j] - means[j]
        term = gap * gap / widths[j]
        total += term if widths[j] > 0 else (math.inf if gap else 0.0)
    return total


@approximate
def _joint_peak(peaks: Floats, widths: Floats) -> float:
    rises = falls = 1.0
    for j in range(len(peaks)):
        peak = peaks[j] if 0 < widths[j] < math.inf else 1.0
        rises *= peak if peak > 1 else 1.0
        falls *= peak if peak < 1 else 1.0
    return rises * falls if rises < _PEAK_RANGE and falls > 1 / _PEAK_RANGE else 0.0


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
    _refresh(forest, leaf, index)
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
    _refresh(forest, leaf, index)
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
def _refresh(forest: Forest, leaf: int, index: int) -> None:
    if forest.observers[index].stale:
        _derive(forest, leaf, index)


@helper
def _derive(forest: Forest, leaf: int, index: int) -> None:
    """A feature that has no density here, being nominal or unheeded, is infinitely wide."""
    observer, moments, starts = forest.observers[index], forest.moments[index], forest.value_starts
    scatters, peaks, widths = moments[SCATTER], moments[PEAK], moments[WIDTH]
    if observer.stale == NEW:
        widths[:] = math.inf
        for n in range(heeded(forest)):
            j = heeded_feature(forest, leaf, n)
            widths[j] = math.inf if starts[j] < starts[j + 1] else 0.0
    observer.stale, weight = FRESH, observer.weight
    for j in range(len(peaks)):
        peaks[j], width = peak_and_width(deviation(scatters[j], weight))
        widths[j] = widths[j] if widths[j] == math.inf else width
    observer.peak = _joint_peak(peaks, widths) if forest.mostly_numeric else 0.0
