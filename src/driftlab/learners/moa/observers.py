"""A leaf's statistics for each class: Gaussians for numeric features, counts for nominal ones."""

import math

from driftlab._utils.arrays import Floats
from driftlab.jit.decorators import approximate, helper, inlined
from driftlab.learners.moa.forest import (
    CHANGED,
    FRESH,
    HIGH,
    LOW,
    MEAN,
    NEW,
    NONE,
    PEAK,
    SCATTER,
    WIDTH,
    Forest,
    pop,
    subspace_feature,
    subspace_size,
)
from driftlab.learners.moa.many_values import add_count, count_of

_PEAK_RANGE = 1e150  # the limit on a product of peaks, and on each partial product
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@helper
def observe(forest: Forest, leaf: int, row: Floats, label: int, weight: float) -> None:
    forest.nodes[leaf].observed = 1
    first = forest.observer_of[leaf, label] == NONE
    if first:
        forest.observer_of[leaf, label] = pop(forest.free_observers)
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
        moment_weight = weight if forest.rules.weighted_moments else 1.0
        for j in range(len(row)):
            step = moment_weight * (row[j] - means[j])
            means[j] += step / total
            scatters[j] += step * (row[j] - means[j])
        for j in range(len(row)):
            lows[j], highs[j] = min(lows[j], row[j]), max(highs[j], row[j])
    if forest.value_starts[-1]:
        starts, slots = forest.count_starts, forest.value_starts
        for n in range(subspace_size(forest)):
            j = subspace_feature(forest, leaf, n)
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


@inlined
def deviation(scatter: float, weight: float) -> float:
    return math.sqrt(scatter / (weight - 1)) if weight > 1 else 0.0


@inlined
def peak_and_width(sigma: float) -> tuple[float, float]:
    """The constants of the density peak * exp(-diff^2 / width). The variance has no floor."""
    return 1 / (_ROOT_TWO_PI * sigma), 2 * sigma * sigma


@inlined
def density(diff: float, peak: float, width: float) -> float:
    if width > 0:
        return peak * math.exp(-(diff * diff / width))
    return 1.0 if diff == 0 else 0.0


@inlined
def refresh_densities(forest: Forest, leaf: int, index: int) -> None:
    if forest.observers[index].stale:
        _derive_densities(forest, leaf, index)


@helper
def _derive_densities(forest: Forest, leaf: int, index: int) -> None:
    """Recompute an observer's peaks and widths.

    A feature that is nominal or outside the leaf's subspace gets an infinite width.
    """
    observer, moments, starts = forest.observers[index], forest.moments[index], forest.value_starts
    scatters, peaks, widths = moments[SCATTER], moments[PEAK], moments[WIDTH]
    if observer.stale == NEW:
        widths[:] = math.inf
        for n in range(subspace_size(forest)):
            j = subspace_feature(forest, leaf, n)
            widths[j] = math.inf if starts[j] < starts[j + 1] else 0.0
    observer.stale, weight = FRESH, observer.weight
    for j in range(len(peaks)):
        peaks[j], width = peak_and_width(deviation(scatters[j], weight))
        widths[j] = widths[j] if widths[j] == math.inf else width
    observer.peak = _joint_peak(peaks, widths) if forest.mostly_numeric else 0.0


@approximate
def _joint_peak(peaks: Floats, widths: Floats) -> float:
    large = small = 1.0
    for j in range(len(peaks)):
        peak = peaks[j] if 0 < widths[j] < math.inf else 1.0
        large *= peak if peak > 1 else 1.0
        small *= peak if peak < 1 else 1.0
    return large * small if large < _PEAK_RANGE and small > 1 / _PEAK_RANGE else 0.0
