"""What a leaf observes of each class, and the naive Bayes vote that follows from it."""

import math

from driftlab.arrays import Floats
from driftlab.jit.decorators import helper, inlined
from driftlab.jit.reductions import sum_of
from driftlab.learners.moa.forest import (
    HIGH,
    LOW,
    MEAN,
    NONE,
    PEAK,
    SCATTER,
    WIDTH,
    Forest,
    take,
)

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
        observer.weight = weight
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
    if len(counts):
        starts = forest.value_starts
        for j in range(len(row)):
            if starts[j] < starts[j + 1]:
                counts[starts[j] + int(row[j])] += weight


@helper
def bayes_votes(forest: Forest, leaf: int, row: Floats) -> None:
    """Fill `forest.votes`. The product is a plain one: its underflow to 0 is MOA's behaviour."""
    node, counts = forest.nodes[leaf], forest.counts[leaf]
    total = sum_of(counts, node.length)
    for label in range(node.length):
        vote = counts[label] / total
        if node.observed:
            observer = forest.observer_of[leaf, label]
            vote = 0.0 if observer == NONE else _times_likelihoods(forest, observer, row, vote)
        forest.votes[label] = vote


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
def _times_likelihoods(forest: Forest, index: int, row: Floats, vote: float) -> float:
    observer, moments, starts = forest.observers[index], forest.moments[index], forest.value_starts
    weight, peaks, widths = observer.weight, moments[PEAK], moments[WIDTH]
    if observer.stale:
        observer.stale = 0
        scatters = moments[SCATTER]
        for j in range(len(row)):
            peaks[j], widths[j] = peak_and_width(deviation(scatters[j], weight))
    for j in range(len(row)):
        if starts[j] < starts[j + 1]:
            # Smoothing counts the values up to the highest that this class has shown.
            count = forest.value_counts[index, starts[j] + int(row[j])]
            vote *= (count + 1) / (weight + (moments[HIGH, j] + 1))
        else:
            vote *= density(row[j] - moments[MEAN, j], peaks[j], widths[j])
        if vote == 0:
            break
    return vote
